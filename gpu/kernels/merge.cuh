// What the sorting kernels share. A block sorts or merges a tile of items in shared memory.
//
// An item is a key with its position. The position breaks ties, which makes the sort stable and no two items equal. With
// NARROW defined, keys and positions fit 32 bits each, so an item is one word and half as much memory moves.
#pragma once
#include "sort_key.cuh"

#ifdef NARROW
struct Item {
  long long both;
  __device__ static Item of(long long key, long long position) { return {key * (1LL << 32) + position}; }
  __device__ static Item last() { return {0x7fffffffffffffff}; }
  __device__ long long position() const { return both & 0xffffffff; }
  __device__ bool operator<(Item other) const { return both < other.both; }
  __device__ Item from_lane(int apart) const { return {__shfl_xor_sync(~0u, both, apart)}; }
};
#else
struct alignas(16) Item {
  long long key, place;
  __device__ static Item of(long long key, long long position) { return {key, position}; }
  __device__ static Item last() { return {0x7fffffffffffffff, 0x7fffffffffffffff}; }
  __device__ long long position() const { return place; }
  __device__ bool operator<(Item other) const { return key < other.key || (key == other.key && place < other.place); }
  __device__ Item from_lane(int apart) const { return {__shfl_xor_sync(~0u, key, apart), __shfl_xor_sync(~0u, place, apart)}; }
};
#endif

// item_of makes an element's item. For descending order `flip` is all ones, and otherwise 0.
__device__ inline Item item_of(ELEMENT v, long long flip, long long position) { return Item::of(sort_key(v) ^ flip, position); }

constexpr int kThreads = 256, kEach = 8, kTile = kThreads * kEach;

// A thread has kEach neighbours. A gap after each such group puts the threads of a warp on different banks.
struct Tile {
  Item cells[kTile + kThreads];
  __device__ Item& operator[](int i) { return cells[i + i / kEach]; }
};

// merge gives a thread its share of the merge of the runs [left, right) and [right, end): kEach items, after the first
// `done`. One binary search tells it how many of those come from the left run, and so where to start in both; from there
// it merges as a CPU would. Every thread has the same work, whatever the keys.
__device__ inline void merge(Tile& tile, int left, int right, int end, int done, Item (&mine)[kEach]) {
  int low = max(0, done - (end - right)), high = min(done, right - left);
  while (low < high) {
    int middle = (low + high) / 2;
    if (tile[left + middle] < tile[right + done - middle - 1])
      low = middle + 1;
    else
      high = middle;
  }
  int a = left + low, b = right + done - low;
  auto at = [&](int i, int stop) { return i < stop ? tile[i] : Item::last(); };
  Item x = at(a, right), y = at(b, end);
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    bool from_left = x < y;
    mine[k] = from_left ? x : y;
    Item next = from_left ? at(++a, right) : at(++b, end);
    x = from_left ? next : x, y = from_left ? y : next;
  }
}

// put_back replaces the tile by the threads' items. The whole block must call it.
__device__ inline void put_back(Tile& tile, Item (&mine)[kEach]) {
  __syncthreads();  // nobody is still reading it
#pragma unroll
  for (int k = 0; k < kEach; k++) tile[threadIdx.x * kEach + k] = mine[k];
  __syncthreads();
}

// deliver writes an item of the row that starts at `row` for the next round. If there is none, it writes the item's element
// and its position, or whichever of them has somewhere to go.
__device__ inline void deliver(Item item, long long row, long long column, const ELEMENT* elements, Item* items, ELEMENT* sorted, long long* positions) {
  if (items) {
    items[row + column] = item;
    return;
  }
  if (sorted) sorted[row + column] = elements[row + item.position()];
  if (positions) positions[row + column] = item.position();
}
