// How a thread learns its place among others, with no atomics, so that the answer is the same in every run.
#pragma once

__device__ inline unsigned lanes_below() { return (1u << threadIdx.x % 32) - 1; }

// lanes_alike returns the lanes whose low Bits bits are the same as this one's. __match_any_sync does that too, but takes
// longer the more the values differ, and a ballot for each bit beats it. The whole warp must call it.
template <int Bits>
__device__ unsigned lanes_alike(unsigned value) {
  unsigned alike = ~0u;
#pragma unroll
  for (int b = 0; b < Bits; b++) {
    // agree = bit is set ? ballot : ~ballot. Written in C++, that tests the bit twice and takes twice the instructions.
    unsigned agree;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(agree) : "r"(value & 1u << b));
    alike &= agree;
  }
  return alike;
}

// up_to_lane adds up the numbers of this lane and those below it. The whole warp must call it.
__device__ inline int up_to_lane(int sum) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    int below = __shfl_up_sync(~0u, sum, distance);
    if (threadIdx.x % 32 >= distance) sum += below;
  }
  return sum;
}

struct Counted {
  int before, all;
};

// count_off adds up one number from each thread: those of the threads before this one, and all. The whole block, which has
// one dimension, must call it. It takes a cell for each warp, and a barrier must pass before those are used again.
__device__ inline Counted count_off(int mine, int* of_warp) {
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, in_warp = up_to_lane(mine);
  if (lane == 31) of_warp[warp] = in_warp;
  __syncthreads();
  int total = lane < blockDim.x / 32 ? of_warp[lane] : 0, in_block = up_to_lane(total);  // now a lane stands for a warp
  return {__shfl_sync(~0u, in_block - total, warp) + in_warp - mine, __shfl_sync(~0u, in_block, 31)};
}
