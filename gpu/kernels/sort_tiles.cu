// The first step of a stable merge sort of each row: sort its tiles in shared memory. merge_runs.cu does the rest.
//
// Each thread sorts kEach items in its registers. Then runs of kEach, 2·kEach, … are merged in pairs.
#include "early.cuh"
#include "merge.cuh"

// A block takes one tile of a long row, or several short rows, each padded to `width`, a power of two.
extern "C" __global__ void __launch_bounds__(kThreads)
    sort_tiles(long long rows, long long length, long long width, long long flip, const ELEMENT* elements,  //
               Item* items, ELEMENT* sorted, long long* positions) {
  __shared__ Tile tile;
  await_earlier();
  long long tiles = (length + kTile - 1) / kTile;
  long long first_row = blockIdx.x / tiles * (kTile / width), first_column = blockIdx.x % tiles * kTile;
  int shift = __ffs(width) - 1;
  for (int i = threadIdx.x; i < kTile; i += kThreads) {
    long long row = first_row + (i >> shift), column = first_column + (i & (width - 1));
    tile[i] = row < rows && column < length ? item_of(elements[row * length + column], flip, column) : Item::last();
  }
  __syncthreads();

  Item mine[kEach];
  int first = threadIdx.x * kEach;
#pragma unroll
  for (int k = 0; k < kEach; k++) mine[k] = tile[first + k];
  // Comparing odd and even neighbours in turn needs no index that varies, so the items stay in registers.
#pragma unroll
  for (int round = 0; round < kEach; round++)
#pragma unroll
    for (int k = round % 2; k + 1 < kEach; k += 2) {
      Item x = mine[k], y = mine[k + 1];
      bool swapped = y < x;
      mine[k] = swapped ? y : x, mine[k + 1] = swapped ? x : y;
    }
  put_back(tile, mine);

  for (int run = kEach; run < width; run *= 2) {
    int left = first & -2 * run;
    merge(tile, left, left + run, left + 2 * run, first - left, mine);
    put_back(tile, mine);
  }

  for (int i = threadIdx.x; i < kTile; i += kThreads) {
    long long row = first_row + (i >> shift), column = first_column + (i & (width - 1));
    if (row < rows && column < length) deliver(tile[i], row * length, column, elements, items, sorted, positions);
  }
}
