// The frame of the attention kernels for any card from sm_80 on. Each of a block's four warps keeps 16 rows in registers,
// while the rows of two other matrices pass through shared memory, TILE at a time.
#pragma once
#include "attention.cuh"

constexpr int kRows = 64, kThreads = 128, kTile = TILE, kSlots = SLOTS;

// A lane's registers x[step][i] of an Operand, for so many steps in a row, lie side by side in memory from column_of(step, i).
constexpr int kPiece = kFloats ? 4 : 1;
struct alignas(4 * kPiece) Piece {
  unsigned x[kPiece];
};
__device__ inline int column_of(int step, int i) { return kStep * step + (kFloats ? 4 * first_column() + i / 2 * 4 : first_column() + i / 2 * 8); }

// each_piece visits a lane's pieces of the first so many of its warp's rows, which `at` finds.
template <class At, class Visit>
__device__ void each_piece(const Problem& p, int rows, At at, Visit visit) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int row = first_row() + i % 2 * 8;
    T* start = at(row);
#pragma unroll
    for (int step = 0; step < kSize / kStep; step += kPiece)
      if (row < rows && column_of(step, i) < p.size) visit(step, i, reinterpret_cast<Piece*>(start + column_of(step, i)));
  }
}

template <class At>
__device__ Operand<kSize> read_rows(const Problem& p, int rows, At at) {
  Operand<kSize> a = {};
  each_piece(p, rows, at, [&](int step, int i, const Piece* place) {
    Piece piece = *place;
#pragma unroll
    for (int j = 0; j < kPiece; j++) a.x[step + j][i] = piece.x[j];
  });
  return a;
}

// Share is the rows of one head that a block takes.
struct Share {
  Head head;
  int first;  // the block's first row
  int row;    // the warp's

  // Blocks start in order, so the rows that a causal mask leaves most work should go first: the last queries, or the first keys.
  // They go first in a whole band of heads, or the last head's would finish long after the rest. A wider band would outgrow L2.
  __device__ Share(int heads, int rows, bool from_last) {
    constexpr unsigned kBand = 32;
    unsigned tiles = tiles_of(rows, kRows), band = blockIdx.x / tiles / kBand * kBand, within = blockIdx.x - band * tiles;
    int width = min(kBand, gridDim.x / tiles - band), tile = within / width, number = band + within % width;
    head = {number / heads, number % heads};
    first = (from_last ? tiles - 1 - tile : tile) * kRows;
    row = first + threadIdx.x / 32 * 16;
  }

  // read and write move the warp's rows of a head of so many.
  __device__ Operand<kSize> read(const Problem& p, const Heads& from, int rows) const {
    return read_rows(p, rows - row, [&](int r) { return from.at(head, row + r); });
  }
  __device__ void write(const Problem& p, const Heads& to, int rows, const Operand<kSize>& a) const {
    each_piece(p, rows - row, [&](int r) { return to.at(head, row + r); }, [&](int step, int i, Piece* place) {
      Piece piece;
#pragma unroll
      for (int j = 0; j < kPiece; j++) piece.x[j] = a.x[step + j][i];
      *place = piece;
    });
  }
};

template <int Rows = kTile>
struct alignas(16) Tile {
  T x[Rows][kSize + kWide];  // the padding puts the rows that a warp reads at once in different banks

  // part returns the i-th N rows.
  template <int N>
  __device__ const Tile<N>& part(int i) const {
    return reinterpret_cast<const Tile<N>*>(this)[i];
  }

  template <auto Copy>
  __device__ void start_loading(const Problem& p, const Heads& from, Head head, int first, int rows) {
#pragma unroll
    for (int i = 0; i < Rows; i += kThreads / 8) {  // eight threads to a row
      int row = i + threadIdx.x / 8, own = threadIdx.x % 8 * kWide;
      const T* source = from.at(head, first + row) + own;
#pragma unroll
      for (int column = 0; column < kSize; column += 8 * kWide)
        Copy(&x[row][own + column], source + column, first + row < rows && own + column < p.size);
    }
  }
};

extern __shared__ Tile<> tiles[][2];  // in each slot

// stream visits the tiles of two matrices from row `start` to row `stop` of so many. The next ones load meanwhile.
template <auto Copy = copy_async, class Visit>
__device__ void stream(const Problem& p, const Heads& a, const Heads& b, Head head, int start, int stop, int rows, Visit visit) {
  auto start_loading = [&](int slot, int first) {
    if (first < stop) {
      tiles[slot][0].start_loading<Copy>(p, a, head, first, rows);
      tiles[slot][1].start_loading<Copy>(p, b, head, first, rows);
    }
    commit_copies();
  };
  for (int slot = 0; slot < kSlots - 1; slot++) start_loading(slot, start + slot * kTile);
  for (int first = start, slot = 0, last = kSlots - 1; first < stop; first += kTile, last = slot, slot = (slot + 1u) % kSlots) {
    await_copies<kSlots - 2>();
    __syncthreads();  // every thread's part has come, and every warp is done with the last slot
    start_loading(last, first + (kSlots - 1) * kTile);
    visit(first, tiles[slot][0], tiles[slot][1]);
  }
  __syncthreads();  // the memory may be used again
}
