// The frame of Hopper's attention kernels. A block stays on its multiprocessor and takes tile after tile of 128 rows.
// One thread only asks the copy engine for operands, as far ahead as there is room, even into the next tile. Two
// warpgroups take 64 rows each, and while one does arithmetic the other's products keep the tensor cores busy.
#pragma once
#include "attention.cuh"
#include "wgmma.cuh"

constexpr int kRows = 128, kThreads = 384, kComputingWarps = 8;

// Rows of a head in shared memory, as the copy engine leaves them: in panels 128 bytes wide, within which the 16-byte
// pieces of row r are permuted by xor with r % 8. What lies beyond the tensor, in either direction, is zero.
template <int Rows>
struct alignas(1024) Tile {
  T panels[kSize / 64][Rows][64];

  __device__ void load(const TensorMap& map, Head head, int row, Barrier filled) {
#pragma unroll
    for (int i = 0; i < kSize / 64; i++) map.load(shared_address(panels[i]), filled, 64 * i, row, head.index, head.batch);
  }

  // operand reads a warp's 16 rows.
  __device__ Operand<kSize> operand(int row) const {
    Operand<kSize> a;
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int step = 0; step < kSize / 16; step++)
      load_matrices<false>(a.x[step], &panels[step / 4][row + lane % 16][((step % 4 * 2 + lane / 16) ^ lane % 8) * 8]);
    return a;
  }

  // For a product that sums along the rows, these describe 16 columns; for one that sums down the columns, 16 rows.
  // A descriptor counts in 16 bytes.
  __device__ unsigned long long columns(int step, int row = 0) const {
    return describe(shared_address(panels[0][row])) + step / 4 * sizeof(panels[0]) / 16 + step % 4 * 2;
  }
  __device__ unsigned long long rows(int step) const { return describe(shared_address(panels), sizeof(panels[0])) + step * 128; }
};

// Each of these two starts a warpgroup's product, which finish<Later> waits for, given how many were started after it.

// s = a·bᵀ, for 64 rows of a. Keeping a in registers for a whole loop is no faster, and CUDA 13.0's assembler has been
// seen to give those registers to another product's operand.
template <int N>
__device__ void start_scores(Sums<N>& s, const Tile<kRows>& a, int row, const Tile<N>& b) {
  wgmma_fence();
#pragma unroll
  for (int step = 0; step < kSize / 16; step++) wgmma<T, false, false>(s.x, a.columns(step, row), b.columns(step), step > 0);
  wgmma_commit();
}

// total += a·b
template <int N>
__device__ void start_adding(Sums<kSize>& total, const Operand<N>& a, const Tile<N>& b) {
  pin(total.x);
  wgmma_fence();
#pragma unroll
  for (int step = 0; step < N / 16; step++) wgmma<T, true>(total.x, a.x[step], b.rows(step), true);
  wgmma_commit();
}

template <int Later, int N>
__device__ void finish(Sums<N>& s) {
  wgmma_wait<Later>();
  pin(s.x);
}

// The barriers of a ring of buffers. Both sides number the items that pass through it, from 0.
template <unsigned Slots>
struct Ring {
  unsigned long long barriers[2][Slots];

  __device__ Barrier filled(unsigned item) { return {shared_address(&barriers[0][item % Slots])}; }
  __device__ Barrier emptied(unsigned item) { return {shared_address(&barriers[1][item % Slots])}; }
  __device__ void init() {
    for (int i = 0; i < Slots; i++) filled(i).init(1), emptied(i).init(kComputingWarps);
  }
  // reserve waits for room for an item of so many bytes, and returns the barrier on which its copies are to count.
  __device__ Barrier reserve(unsigned item, int bytes) {
    emptied(item).wait((item / Slots + 1) % 2);
    filled(item).arrive_expecting(bytes);
    return filled(item);
  }
  __device__ void await(unsigned item) { filled(item).wait(item / Slots % 2); }
  __device__ void release(unsigned item) {
    if (threadIdx.x % 32 == 0) emptied(item).arrive();
  }
};

// each_tile visits this block's share of the tiles of so many rows of so many heads. Causal tiles cost in proportion to
// their place, so they are dealt in pairs, one from each end. Neighbouring blocks work on one head, which stays in L2.
template <class Visit>
__device__ void each_tile(const Problem& p, int heads, int rows, bool paired, Visit visit) {
  unsigned tiles = tiles_of(rows, kRows), shares = paired ? (tiles + 1) / 2 : tiles;
  for (unsigned share = blockIdx.x; share < shares * heads * p.batch; share += gridDim.x) {
    unsigned head = share / shares, last = share % shares;
#pragma unroll 1
    for (unsigned tile = paired ? tiles - 1 - last : last;; tile = last) {
      visit(Head{int(head / heads), int(head % heads)}, int(tile * kRows));
      if (tile == last) break;
    }
  }
}

// specialise gives each thread its role, and the registers that the copying warpgroup does not need to the others.
// compute is told its warp's first row in a tile.
template <class Shared, class Copy, class Compute>
__device__ void specialise(Copy copy, Compute compute) {
  extern __shared__ __align__(1024) unsigned char memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  if (threadIdx.x == 0) {
    shared.init();
    publish_barriers();
  }
  __syncthreads();
  int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);  // now the compiler knows that all lanes agree
  if (warp < 4) {
    give_registers<24>();
    if (threadIdx.x == 0) copy(shared);
  } else {
    take_registers<240>();
    compute(shared, (warp - 4) * 16);
  }
}
