// The second step of a deal (see radix.cuh). A block takes one digit of one row. It replaces each tile's count by that of
// all the tiles before it, and notes the size of the whole pile.
#include "early.cuh"
#include "ranks.cuh"

extern "C" __global__ void __launch_bounds__(1024) radix_offsets(long long tiles, int* tallies, int* piles) {
  __shared__ int of_warp[32];
  await_earlier();
  int each = (int(tiles) + blockDim.x - 1) / blockDim.x, first = threadIdx.x * each, end = min(first + each, int(tiles)), mine = 0;
  tallies += blockIdx.x * tiles;
#pragma unroll 4
  for (int i = first; i < end; i++) mine += tallies[i];
  Counted c = count_off(mine, of_warp);
#pragma unroll 4
  for (int i = first; i < end; i++) {
    int own = tallies[i];
    tallies[i] = c.before, c.before += own;
  }
  if (threadIdx.x == 0) piles[blockIdx.x] = c.all;
}
