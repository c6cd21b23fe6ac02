// Layer norm or RMS norm of each row of a matrix, reading and writing it once.
//
// The row stays in registers, so the variance can be taken from the centred values: the shortcut, the mean square less
// the squared mean, cancels when the mean is large. With an addend, the row is in + addend, and is stored in sum too.
// That is a transformer's residual connection, which then costs no pass of its own.
//
// addend and sum, weight, bias and moments may be null.
#include "norm.cuh"

extern "C" __global__ void __launch_bounds__(kLanes* kRows)
    norm_rows(long long rows, int length, Real epsilon, const T* __restrict__ in, const T* __restrict__ addend,
              const Real* __restrict__ weight, const Real* __restrict__ bias, T* __restrict__ sum, T* __restrict__ out,
              Moments* __restrict__ moments) {
  __shared__ Real sums[32], squares[32];
  long long row = (long long)blockIdx.x * kRows + threadIdx.y, start = row * length;
  if (row >= rows) length = 0;  // it still takes part in the shuffles and barriers

  Part<T> stored;
  stored.read_from(in + start, length);
  if (addend) {
    Part<T> other;
    other.read_from(addend + start, length);
#pragma unroll
    for (int i = 0; i < kEach; i++) stored[i] = T(Real(stored[i]) + Real(other[i]));  // rounded, as Add alone would
    stored.write_to(sum + start, length);
  }

  Real x[kEach], mean = 0, square = 0, share = 1 / Real(length);
#pragma unroll
  for (int i = 0; i < kEach; i++) mean += x[i] = stored[i];
  mean = kCentred ? row_sum(mean, kLanes, sums) / length : 0;
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    x[i] = exists(i, length) ? x[i] - mean : 0;
    square = fma(x[i], x[i], square);
  }
  Real scale = rsqrt(fma(row_sum(square, kLanes, squares), share, epsilon));
  if (moments && threadIdx.x == 0 && length > 0) moments[row] = {mean, scale};

#pragma unroll
  for (int q = 0; q < kQuads; q++) {
    Quad<Real> w = {{1, 1, 1, 1}}, b = {};
    if (weight) w = read(weight, place_of(q), length, kAligned);
    if (bias) b = read(bias, place_of(q), length, kAligned);
#pragma unroll
    for (int k = 0; k < 4; k++) stored.quad[q][k] = T(fma(x[4 * q + k] * scale, w[k], b[k]));
  }
  stored.write_to(out + start, length);
}
