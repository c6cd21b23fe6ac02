// The moments of each chunk of each row: of `elements`, or if that is null, of the totals of the level below.
#include "rolling.cuh"

extern "C" __global__ void __launch_bounds__(kThreads)
    rolling_totals(long long rows, long long length, const T* __restrict__ elements, const Moments* __restrict__ below,
                   Moments* __restrict__ totals) {
  long long i = (long long)blockIdx.x * kThreads + threadIdx.x, row = i / chunks_in(length);
  if (row >= rows) return;
  long long column = (i - row * chunks_in(length)) * kChunk, first = row * length + column;
  Moments m;
  if (elements) {
    T x[kChunk];  // all the loads are in flight together
#pragma unroll
    for (int k = 0; k < kChunk; k++) x[k] = column + k < length ? elements[first + k] : T(nanf(""));
#pragma unroll
    for (int k = 0; k < kChunk; k++) m.add(x[k]);
  } else {
    for (int k = 0; k < kChunk && column + k < length; k++) m.add(below[first + k]);
  }
  totals[i] = m;
}
