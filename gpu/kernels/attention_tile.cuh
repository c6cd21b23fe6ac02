// The operands of Hopper's attention kernels in shared memory, and the products of them.
#pragma once
#include "attention.cuh"
#include "wgmma.cuh"

// Rows of a head, as the copy engine has them: in swizzled panels of 64 columns. What lies beyond the tensor, in either
// direction, is loaded as zero and not stored.
template <int Rows>
struct alignas(1024) Tile {
  T panels[kSize / 64][Rows][64];

  template <class Copy>
  __device__ void each_box(Copy copy) const {
#pragma unroll
    for (int row = 0; row < Rows; row += 64)
#pragma unroll
      for (int i = 0; i < kSize / 64; i++) copy(shared_address(panels[i][row]), 64 * i, row);
  }
  __device__ void load(const TensorMap& map, Head head, int first, Barrier filled) {
    each_box([&](unsigned box, int column, int row) { map.load(box, filled, column, first + row, head.index, head.batch); });
  }
  __device__ void store(const TensorMap& map, Head head, int first) const {
    each_box([&](unsigned box, int column, int row) { map.store(box, column, first + row, head.index, head.batch); });
  }

  // read and write move a warp's 16 rows, from that one on.
  __device__ Operand<kSize> read(int row) const {
    Operand<kSize> a;
#pragma unroll
    for (int step = 0; step < kSize / 16; step++) load_matrices<false>(a.x[step], piece(row, step));
    return a;
  }
  __device__ void write(int row, const Operand<kSize>& a) {
#pragma unroll
    for (int step = 0; step < kSize / 16; step++)
      store_matrices(shared_address(piece(row, step)), a.x[step][0], a.x[step][1], a.x[step][2], a.x[step][3]);
  }
  __device__ const char* piece(int row, int step) const {
    int byte = step % 4 * 32 + threadIdx.x / 16 % 2 * 16;
    return reinterpret_cast<const char*>(panels[step / 4][row]) + swizzled(threadIdx.x % 16, byte);
  }

  // For a product that sums along the rows, these describe 16 columns; for one that sums down the columns, 16 rows.
  __device__ unsigned long long columns(int step, int row = 0) const {
    return describe(shared_address(panels[0][row])) + step / 4 * sizeof(panels[0]) / 16 + step % 4 * 2;
  }
  __device__ unsigned long long rows(int step) const { return describe(shared_address(panels), sizeof(panels[0])) + step * 128; }
};

// The statistics of 64 queries.
struct alignas(16) Statistics {
  float x[64];

  // load is the copy engine's plain copy, of bytes that lie side by side.
  __device__ void load(const float* from, Barrier filled) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(x)), "l"(from),
                 "n"(sizeof(x)), "r"(filled.address)
                 : "memory");
  }
};

// Each of these two starts a warpgroup's product, which finish<Later> waits for, given how many were started after it.

// s = a·bᵀ, for a's 64 rows from that one on. Keeping them in registers for a whole loop is little faster, and CUDA 13.0's
// assembler has been seen to give such registers to another product's operand.
template <int M, int N>
__device__ void start_scores(Sums<N>& s, const Tile<M>& a, int row, const Tile<N>& b) {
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

// settle has a value computed by this point. The assembler moves arithmetic past a wait for a product or for a turn,
// which undoes the overlap, but not past a loop: so this waits again on a ring for an item that has come.
template <int N, class Ring>
__device__ void settle(Sums<N>& s, Ring& ring, unsigned item) {
  pin(s.x);
  ring.await(item);
}
template <int N, class Ring>
__device__ void settle(Operand<N>& a, Ring& ring, unsigned item) {
#pragma unroll
  for (int i = 0; i < N / 4; i++) asm volatile("" : "+r"(a.x[i / 4][i % 4])::"memory");
  ring.await(item);
}
