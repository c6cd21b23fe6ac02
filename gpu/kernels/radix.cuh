// A radix sort never compares two keys. It deals a row into 256 piles by the lowest digit of each key, which is a byte,
// keeping the order within each pile; then by the next digit, and so on. So a row of floats is sorted in four deals however
// long it is, where merging takes another round for each doubling.
//
// A deal is three launches. radix_count counts each tile's digits; radix_offsets works out from that where each tile's part
// of each pile starts; and radix_deal moves the values there.
#pragma once
#include "digits.cuh"

constexpr int kThreads = sizeof(ELEMENT) == 4 ? 256 : 512, kEach = sizeof(ELEMENT) == 4 ? 24 : 8;
constexpr int kWarps = kThreads / 32, kTile = kThreads * kEach;

// Tile is a block's part of its row. Each warp has a stretch of it, which it reads 32 neighbours at a time.
struct Tile {
  int row, number, in_row, count;
  long long start;  // among all the rows' elements
  __device__ explicit Tile(long long length) : in_row((length + kTile - 1) / kTile) {
    row = blockIdx.x / in_row, number = blockIdx.x % in_row;
    start = row * length + number * kTile, count = min(int(length) - number * kTile, kTile);
  }

  // place is where a thread's kth element is in the tile.
  __device__ static int place(int k) { return (threadIdx.x / 32 * kEach + k) * 32 + threadIdx.x % 32; }
  __device__ bool has(int k) const { return 32 * k < count - place(0); }

  // tally is where the tile's count of a digit is kept.
  __device__ long long tally(int digit) const { return ((long long)row * kDigits + digit) * in_row + number; }

  template <class From, class To>
  __device__ void load(const From* all, To (&mine)[kEach]) const {
    all += start + place(0);
#pragma unroll
    for (int k = 0; k < kEach; k++) mine[k] = has(k) ? all[32 * k] : 0;
  }
};
