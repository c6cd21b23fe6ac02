// Every gradient of norm_rows, in one pass over the input and the result's gradient.
//
// With n the normalised row and h = grad·weight, the input's gradient is (h - mean(h) - n·mean(h·n))·scale. The weight's
// and the bias's are sums down the columns, of grad·n and of grad. A block therefore works through many rows, each
// thread adding up its own columns in registers, and leaves one row of partial sums: no atomics, so no run differs.
//
// earlier, if not null, is added to the input's gradient: what a residual connection has brought. weight, in_grad and
// either of the partial sums may be null too.
#include "norm.cuh"

// leave adds up the columns of a block's rows, and stores them as that block's row of partials.
__device__ void leave(Part<Real>& columns, Real* partials, int length) {
  if (!partials) return;
  if constexpr (kRows > 1) {
    __shared__ Real cells[(kRows + 1) / 2][kEach][kLanes];
    for (int half = kRows / 2; half > 0; half /= 2) {
      int y = threadIdx.y;
      __syncthreads();
      if (y >= half && y < 2 * half)
#pragma unroll
        for (int i = 0; i < kEach; i++) cells[y - half][i][threadIdx.x] = columns[i];
      __syncthreads();
      if (y < half)
#pragma unroll
        for (int i = 0; i < kEach; i++) columns[i] += cells[y][i][threadIdx.x];
    }
  }
  if (threadIdx.y == 0) columns.write_to(partials + (long long)blockIdx.x * length, length);
}

// foresee asks for a row to be brought as far as the L2 cache, which takes no registers. Rows of wider
// elements keep enough bytes in flight without it, and were measured to lose by it.
__device__ void foresee(const T* row, int length) {
  for (int at = threadIdx.x * (128 / sizeof(T)); at < length; at += kLanes * (128 / sizeof(T)))
    asm volatile("prefetch.global.L2 [%0];" ::"l"(row + at));
}

extern "C" __global__ void __launch_bounds__(kLanes* kRows, kLanes <= 256 ? 2 : 1)
    norm_rows_back(long long rows, int width, const T* __restrict__ in, const T* __restrict__ grad,
                   const T* __restrict__ earlier, const Real* __restrict__ weight, const Moments* __restrict__ moments,
                   T* __restrict__ in_grad, Real* __restrict__ weight_partials, Real* __restrict__ bias_partials) {
  __shared__ Real sums[2][32], products[2][32];  // in turns, since RMS norm has only one barrier a row
  Part<Real> weight_grad = {}, bias_grad = {};
  const Real share = 1 / Real(width);
  const long long stride = (long long)gridDim.x * kRows;
  int turn = 0;
  for (long long first = (long long)blockIdx.x * kRows; first < rows; first += stride, turn ^= 1) {
    long long row = first + threadIdx.y, start = row * width;
    int length = row < rows ? width : 0;
    Part<T> x, g, result = {};
    x.read_from(in + start, length);
    g.read_from(grad + start, length);
    if (earlier) result.read_from(earlier + start, length);
    Moments m = row < rows ? moments[row] : Moments{};
    if (sizeof(T) == 2 && row + stride < rows) {
      foresee(in + start + stride * width, width);
      foresee(grad + start + stride * width, width);
      if (earlier) foresee(earlier + start + stride * width, width);
    }

    Real n[kEach], h[kEach], sum = 0, product = 0;
#pragma unroll
    for (int q = 0; q < kQuads; q++) {
      Quad<Real> w = {{1, 1, 1, 1}};
      if (weight) w = read(weight, place_of(q), length, kAligned);
#pragma unroll
      for (int i = 4 * q; i < 4 * q + 4; i++) {
        n[i] = (Real(x[i]) - m.mean) * m.scale;  // past the row's end, g is 0 and so is all that n touches
        h[i] = Real(g[i]) * w[i % 4];
        sum += h[i];
        product = fma(h[i], n[i], product);
        weight_grad[i] = fma(Real(g[i]), n[i], weight_grad[i]);
        bias_grad[i] += Real(g[i]);
      }
    }
    if (!in_grad) continue;
    sum = kCentred ? row_sum(sum, kLanes, sums[turn]) * share : 0;
    product = row_sum(product, kLanes, products[turn]) * share;
#pragma unroll
    for (int i = 0; i < kEach; i++) result[i] = T(fma(fma(-n[i], product, h[i] - sum), m.scale, Real(result[i])));
    result.write_to(in_grad + start, length);
  }
  leave(weight_grad, weight_partials, width);
  leave(bias_grad, bias_partials, width);
}
