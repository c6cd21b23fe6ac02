// Softmax of each row of a matrix, reading and writing it once. With LOGARITHM it gives its logarithm.
//
// The composed form reads a row three times: for its maximum, its sum and the result. Here the threads along x keep the
// row in their registers, kEach elements each, and only the maximum and the sum pass between them.
//
// With DOWN, the "rows" are the columns of matrices of the given width. That is uncoalesced, and only for small ones.
#include "early.cuh"
#include "row.cuh"

constexpr int kQuads = 4, kEach = 4 * kQuads;
constexpr bool kLogarithm = LOGARITHM, kDown = DOWN;

extern "C" __global__ void __launch_bounds__(1024)
    softmax_rows(long long rows, int length, int width, bool aligned, const T* in, T* out) {
  __shared__ Real maxima[32], sums[32];
  await_earlier();
  long long row = (long long)blockIdx.x * blockDim.y + threadIdx.y;
  long long start = kDown ? row / width * length * width + row % width : row * length;
  // Rows that are not whole quads go an element at a time, so there neighbouring threads have neighbouring elements.
  int lanes = blockDim.x, first = length % 4 ? threadIdx.x : 4 * threadIdx.x, apart = length % 4 ? lanes : 1;
  int step = kDown ? width : 1, left = row < rows ? length - first : 0;  // a row too many still joins in the barriers
  auto place = [&](int i) { return i / 4 * 4 * lanes + i % 4 * apart; };
  in += start + first * step, out += start + first * step;

  Quad<T> held[kQuads];
  if (aligned) {
#pragma unroll
    for (int q = 0; q < kQuads; q++) held[q] = read(in, place(4 * q), left, true);
  } else {
#pragma unroll
    for (int i = 0; i < kEach; i++) held[i / 4][i % 4] = place(i) < left ? in[place(i) * step] : T();
  }
  Real x[kEach], most = -infinity();
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    x[i] = place(i) < left ? Real(held[i / 4][i % 4]) : -infinity();
    most = max(most, x[i]);  // this drops a NaN, which reaches the sum anyway
  }
  most = row_max(most, lanes, maxima);
  if (isinf(most)) most = 0;  // ∞ - ∞ would be NaN

  Real sum = 0;
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    Real e = exp(x[i] -= most);
    sum += e;
    if (!kLogarithm) x[i] = e;
  }
  sum = row_sum(sum, lanes, sums);
  Real scale = kLogarithm ? log(sum) : 1 / sum;
#pragma unroll
  for (int i = 0; i < kEach; i++) held[i / 4][i % 4] = T(kLogarithm ? x[i] - scale : x[i] * scale);

  if (aligned) {
#pragma unroll
    for (int q = 0; q < kQuads; q++) write(out, place(4 * q), left, true, held[q]);
  } else {
#pragma unroll
    for (int i = 0; i < kEach; i++)
      if (place(i) < left) out[place(i) * step] = held[i / 4][i % 4];
  }
}
