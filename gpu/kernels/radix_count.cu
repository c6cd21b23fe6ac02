// The first step of a deal (see radix.cuh): how often each digit comes in each tile. Integers add up to the same in any
// order, so these atomics do no harm.
#include "early.cuh"
#include "radix.cuh"

extern "C" __global__ void __launch_bounds__(kThreads)
    radix_count(long long length, long long shift, long long flip, const ELEMENT* values, int* tallies) {
  __shared__ int seen[kDigits];
  await_earlier();
  Tile tile(length);
  ELEMENT mine[kEach];
  tile.load(values, mine);
  if (threadIdx.x < kDigits) seen[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kEach; k++)
    if (tile.has(k)) atomicAdd(&seen[digit_of(key_of(mine[k], flip), shift)], 1);
  __syncthreads();
  if (threadIdx.x < kDigits) tallies[tile.tally(threadIdx.x)] = seen[threadIdx.x];
}
