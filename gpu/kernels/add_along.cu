// out[row][index[row][j]] += terms[row][j], starting from `onto` or from zeros, with no atomics and no sort.
//
// A block takes a row, and keeps its totals in shared memory, as doubles so that a long run loses nothing. The terms are
// added in the order of a plain loop: warps take turns, and so do a warp's lanes that have the same place, lowest first.
// The slow work, which is loading the terms and finding those lanes, all warps do at once.
#include "in_range.cuh"
#include "ranks.cuh"

constexpr int kWarp = 32, kAhead = 4, kPlaceBits = 13;  // no more totals than that fit

extern "C" __global__ void __launch_bounds__(256)
    add_along(int length, int size, long long record, const float* __restrict__ terms, const long long* __restrict__ index,
              const float* __restrict__ onto, float* __restrict__ out) {
  extern __shared__ double totals[];
  long long row = blockIdx.x;
  int warp = threadIdx.x / kWarp;
  terms += row * length, index += row * length;
  for (int i = threadIdx.x; i < size; i += blockDim.x) totals[i] = 0;
  __syncthreads();

  for (int done = 0; done < length; done += kAhead * blockDim.x) {
    int first = done + warp * kAhead * kWarp + threadIdx.x % kWarp, place[kAhead], turn[kAhead];
    float term[kAhead];
    long long given[kAhead];
#pragma unroll
    for (int k = 0; k < kAhead; k++) {
      int j = first + k * kWarp;
      term[k] = j < length ? terms[j] : 0, given[k] = j < length ? index[j] : 0;
    }
#pragma unroll
    for (int k = 0; k < kAhead; k++) {
      place[k] = from_either_end(given[k], size, record);
      turn[k] = __popc(lanes_alike<kPlaceBits>(place[k]) & lanes_below());
      if (first + k * kWarp >= length) turn[k] = -1;
    }
    for (int w = 0; w * kWarp < blockDim.x && done + w * kAhead * kWarp < length; w++) {
      if (w == warp) {
#pragma unroll
        for (int k = 0; k < kAhead; k++) {
          do {
            if (turn[k] == 0) totals[place[k]] += term[k];
            __syncwarp();
          } while (__any_sync(~0u, --turn[k] >= 0));
        }
      }
      __syncthreads();
    }
  }
#pragma unroll 8
  for (int i = threadIdx.x; i < size; i += blockDim.x) out[row * size + i] = float(totals[i]) + (onto ? onto[row * size + i] : 0);
}
