// One round of a stable merge sort: each row is made of sorted runs of `run` items, and neighbouring runs are merged.
//
// A block writes one tile of the result. It finds which part of each run ends up there, reads those two parts into shared
// memory side by side, and merges them as sort_tiles.cu does.
#include "early.cuh"
#include "merge.cuh"

// from_left returns how many of the first `done` items of a merge come from the left run. Every read of global memory
// is a long wait, so the warp's lanes try 32 places at once.
__device__ long long from_left(const Item* left, long long lefts, const Item* right, long long rights, long long done) {
  long long low = max(0LL, done - rights), high = min(done, lefts);
  while (low < high) {
    long long step = (high - low + 31) / 32, tried = low + threadIdx.x % 32 * step;
    int passed = __popc(__ballot_sync(~0u, tried < high && left[tried] < right[done - tried - 1]));
    high = min(high, low + passed * step);
    if (passed > 0) low += (passed - 1) * step + 1;
  }
  return low;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    merge_runs(long long length, long long run, const ELEMENT* elements, const Item* runs,  //
               Item* items, ELEMENT* sorted, long long* positions) {
  __shared__ Tile tile;
  __shared__ long long taken[2];  // from the left run, before the tile and by its end
  await_earlier();
  long long tiles = (length + kTile - 1) / kTile, row = blockIdx.x / tiles * length, column = blockIdx.x % tiles * kTile;
  long long pair = column & -2 * run, done = column - pair;
  long long lefts = min(run, length - pair), rights = min(run, length - pair - lefts);
  const Item *left = runs + row + pair, *right = left + lefts;
  int count = min(length - column, (long long)kTile), warp = threadIdx.x / 32;
  if (warp < 2) {
    long long found = from_left(left, lefts, right, rights, done + warp * count);
    if (threadIdx.x % 32 == 0) taken[warp] = found;
  }
  __syncthreads();

  int middle = taken[1] - taken[0];
  left += taken[0], right += done - taken[0];
  Item mine[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    int i = k * kThreads + threadIdx.x;
    if (i < count) tile[i] = *(i < middle ? left + i : right + (i - middle));
  }
  __syncthreads();
  merge(tile, 0, middle, count, min(int(threadIdx.x) * kEach, count), mine);
  put_back(tile, mine);
  for (int i = threadIdx.x; i < count; i += kThreads) deliver(tile[i], row, column + i, elements, items, sorted, positions);
}
