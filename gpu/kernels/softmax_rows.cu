// Softmax of each row of a matrix, reading and writing it once. With LOGARITHM defined it gives its logarithm.
//
// The composed form reads a row three times: for its maximum, its sum and the result. Here the threads along x keep the
// row in their registers, kQuads quads each, and only the maximum and the sum pass between them.
#include "row.cuh"

constexpr int kQuads = 4;
#ifdef LOGARITHM
constexpr bool kLogarithm = true;
#else
constexpr bool kLogarithm = false;
#endif

extern "C" __global__ void __launch_bounds__(1024)
    softmax_rows(long long rows, int length, const T* __restrict__ in, T* __restrict__ out, bool aligned) {
  __shared__ Real maxima[32], sums[32];
  long long row = (long long)blockIdx.x * blockDim.y + threadIdx.y;
  in += row * length, out += row * length;
  if (row >= rows) length = 0;  // it still takes part in the shuffles and barriers
  const Real infinity = __int_as_float(0x7f800000);

  Quad<T> loaded[kQuads];
#pragma unroll
  for (int q = 0; q < kQuads; q++) {
    int at = 4 * (q * blockDim.x + threadIdx.x);
    loaded[q] = aligned && at < length ? load(in + at) : gather(in + at, 1, length - at);
  }
  Real x[kQuads][4], most = -infinity;
#pragma unroll
  for (int q = 0; q < kQuads; q++)
#pragma unroll
    for (int k = 0; k < 4; k++) {
      x[q][k] = 4 * (q * blockDim.x + threadIdx.x) + k < length ? Real(loaded[q][k]) : -infinity;
      most = max(most, x[q][k]);  // this drops a NaN, which reaches the sum anyway
    }
  most = row_max(most, blockDim.x, maxima);
  if (isinf(most)) most = 0;  // ∞ - ∞ would be NaN

  Real sum = 0;
#pragma unroll
  for (int q = 0; q < kQuads; q++)
#pragma unroll
    for (int k = 0; k < 4; k++) {
      Real e = exp(x[q][k] -= most);
      sum += e;
      if (!kLogarithm) x[q][k] = e;
    }
  sum = row_sum(sum, blockDim.x, sums);
  Real scale = kLogarithm ? log(sum) : 1 / sum;
  auto result = [&](Real v) { return T(kLogarithm ? v - scale : v * scale); };

#pragma unroll
  for (int q = 0; q < kQuads; q++) {
    int at = 4 * (q * blockDim.x + threadIdx.x);
    Quad<T> y = {{result(x[q][0]), result(x[q][1]), result(x[q][2]), result(x[q][3])}};
    if (aligned && at < length)
      store(out + at, y);
    else
      scatter(out + at, 1, length - at, y);
  }
}
