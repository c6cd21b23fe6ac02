// The positions of the few least keys of each row, in order, without sorting the rest.
//
// A block takes a row, and each thread offers the least of its own items. The block picks the best offer, and only the
// thread that made it looks again.
#include "merge.cuh"

extern "C" __global__ void __launch_bounds__(kThreads)
    select_least(long long length, long long wanted, long long flip, const ELEMENT* __restrict__ elements, long long* __restrict__ positions) {
  __shared__ Item of_warp[2][kThreads / 32];  // rounds use the halves in turn, so one barrier a round is enough
  elements += blockIdx.x * length, positions += blockIdx.x * length;
  Item offer, picked;
  for (int round = 0; round < wanted; round++) {
    if (round == 0 || picked.position() % kThreads == threadIdx.x) {
      offer = Item::last();
#pragma unroll 8
      for (int i = threadIdx.x; i < length; i += kThreads) {
        Item item = item_of(elements[i], flip, i);
        if (item < offer && (round == 0 || picked < item)) offer = item;
      }
    }
    picked = offer;
    for (int apart = 16; apart > 0; apart /= 2) {
      Item other = picked.from_lane(apart);
      if (other < picked) picked = other;
    }
    if (threadIdx.x % 32 == 0) of_warp[round % 2][threadIdx.x / 32] = picked;
    __syncthreads();
    for (Item other : of_warp[round % 2])
      if (other < picked) picked = other;
    if (threadIdx.x == 0) positions[round] = picked.position();
  }
}
