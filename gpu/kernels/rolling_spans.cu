// The moments of the window that ends at each of a level's totals.
#include "rolling.cuh"

extern "C" __global__ void __launch_bounds__(kThreads)
    rolling_spans(long long rows, long long length, long long width, const Moments* __restrict__ totals,
                  const Moments* __restrict__ above, Moments* __restrict__ spans) {
  long long i = (long long)blockIdx.x * kThreads + threadIdx.x, row = i / length;
  if (row < rows) spans[i] = span(totals, above, row, length, i - row * length + 1, width);
}
