// The frame of the attention kernels for any card from sm_80 on. Each of a block's four warps keeps 16 rows of its own in
// registers, while the rows of two other matrices pass through shared memory a tile at a time.
#pragma once
#include "attention.cuh"

constexpr int kRows = 64, kThreads = 128;
constexpr int kTile = 4096 / kSize;  // rows: two pairs of tiles then fit in the shared memory that every card allows

// Share is the rows of one head that a block takes.
struct Share {
  Head head;
  int first;  // the block's first row
  int row;    // the warp's

  // Blocks start in order, so the rows that a causal mask leaves most work should go first: the last queries, or the first keys.
  __device__ Share(int heads, int rows, bool from_last) {
    int tiles = tiles_of(rows, kRows), tile = blockIdx.x % tiles, number = blockIdx.x / tiles;
    head = {number / heads, number % heads};
    first = (from_last ? tiles - 1 - tile : tile) * kRows;
    row = first + threadIdx.x / 32 * 16;
  }

  // each_pair visits those of a lane's pairs of elements that lie inside a head of so many rows.
  template <class Visit>
  __device__ void each_pair(const Problem& p, const Heads& of, int rows, Visit visit) const {
#pragma unroll
    for (int i = 0; i < kSize / 4; i++) {
      int own = row + first_row() + i % 2 * 8, column = first_column() + i / 2 * 8;
      if (own < rows && column < p.size) visit(i / 4, i % 4, reinterpret_cast<unsigned*>(of.at(head, own) + column));
    }
  }
  __device__ Operand<kSize> read(const Problem& p, const Heads& from, int rows) const {
    Operand<kSize> a = {};
    each_pair(p, from, rows, [&](int step, int i, const unsigned* pair) { a.x[step][i] = *pair; });
    return a;
  }
  __device__ void write(const Problem& p, const Heads& to, int rows, const Operand<kSize>& a) const {
    each_pair(p, to, rows, [&](int step, int i, unsigned* pair) { *pair = a.x[step][i]; });
  }
};

struct alignas(16) Tile {
  T x[kTile][kSize + 8];  // the padding puts the eight rows that ldmatrix reads at once in different banks

  __device__ void start_loading(const Problem& p, const Heads& from, Head head, int first, int rows) {
#pragma unroll
    for (int i = 0; i < kTile * kSize / 8; i += kThreads) {
      int row = (i + threadIdx.x) / (kSize / 8), column = threadIdx.x % (kSize / 8) * 8;
      bool inside = first + row < rows && column < p.size;
      copy_async(&x[row][column], inside ? from.at(head, first + row) + column : from.data, inside);
    }
  }
};

// stream visits the tiles of two matrices from row `start` to row `stop` of so many. The next pair loads meanwhile.
template <class Visit>
__device__ void stream(const Problem& p, const Heads& a, const Heads& b, Head head, int start, int stop, int rows, Visit visit) {
  __shared__ Tile tiles[2][2];
  auto start_loading = [&](int slot, int first) {
    tiles[slot][0].start_loading(p, a, head, first, rows);
    tiles[slot][1].start_loading(p, b, head, first, rows);
    commit_copies();
  };
  start_loading(0, start);
  for (int first = start, slot = 0; first < stop; first += kTile, slot ^= 1) {
    await_copies<0>();
    __syncthreads();  // every thread's part has come, and every warp is done with the other slot
    if (first + kTile < stop) start_loading(slot ^ 1, first + kTile);
    visit(first, tiles[slot][0], tiles[slot][1]);
  }
  __syncthreads();  // another stream may follow
}

// scores returns a·bᵀ.
__device__ inline Sums<kTile> scores(const Operand<kSize>& a, const Tile& b) {
  Sums<kTile> s = {};
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int step = 0; step < kSize / 16; step++)
#pragma unroll
    for (int n = 0; n < kTile; n += 16) {
      unsigned m[4];
      load_matrices<false>(m, &b.x[n + lane % 16][16 * step + lane / 16 * 8]);
      mma<T>(s.eight(n), a.x[step], m[0], m[2]);
      mma<T>(s.eight(n + 8), a.x[step], m[1], m[3]);
    }
  return s;
}

// add_product adds a·b to total.
__device__ inline void add_product(Sums<kSize>& total, const Operand<kTile>& a, const Tile& b) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int step = 0; step < kTile / 16; step++)
#pragma unroll
    for (int n = 0; n < kSize; n += 16) {
      unsigned m[4];
      load_matrices<true>(m, &b.x[16 * step + lane % 16][n + lane / 16 * 8]);
      mma<T>(total.eight(n), a.x[step], m[0], m[1]);
      mma<T>(total.eight(n + 8), a.x[step], m[2], m[3]);
    }
}
