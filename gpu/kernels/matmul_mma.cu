// Rung 7: mma.sync behind a cp.async pipeline, for sm_80 and later. It takes Half, BFloat, double, and float as TF32.
//
// Tensor cores finish a piece far sooner than the next can come from global memory, so several are on their way at once, in a
// ring of stages. And since mma.sync says which lane holds what, the results go straight from registers to C.
#ifndef ELEMENT
#define ELEMENT BFloat
#endif
#include "ampere.cuh"
#include "matmul_piece.cuh"

#ifndef TILE_M
#define TILE_M 128
#define TILE_N 128
#define THREADS 128
#define DEPTH 32
#define STAGES 4
#endif

// The warps stand in two rows. Each keeps a patch of 16×8 fragments.
constexpr int kWarpsAcross = THREADS / 64, kRows = TILE_M / 2 / 16, kColumns = TILE_N / kWarpsAcross / 8;
constexpr int kStep = sizeof(T) == 2 ? 16 : 8;  // of K, in one mma

struct Stage {
  Piece<TILE_M, DEPTH, A_ALONG_K, true> a;
  Piece<TILE_N, DEPTH, B_ALONG_K, true> b;
};

// Register is how a lane holds an operand of that type.
__device__ inline unsigned in_register(float x) {
  unsigned rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
  return rounded;
}
__device__ inline double in_register(double x) { return x; }
using Register = decltype(in_register(Real()));

// read loads a lane's part of 16 lines by kStep, as four quarters. mma wants A's with the lines changing first, and B's, which are
// two fragments, with K changing first.
template <bool IsA, int Count, bool AlongK>
__device__ void read(Register (&to)[4], Piece<Count, DEPTH, AlongK, true>& piece, int line, int k) {
  int lane = threadIdx.x % 32;
  auto quarter = [&](int i, int down, int along) -> auto& {
    return piece(line + (IsA ? i % 2 : i / 2) * 8 + down, k + (IsA ? i / 2 : i % 2) * kStep / 2 + along);
  };
  if constexpr (sizeof(piece(0, 0)) == 2) {
    load_matrices<!AlongK>(to, AlongK ? &quarter(lane / 8, lane % 8, 0) : &quarter(lane / 8, 0, lane % 8));
  } else {
#pragma unroll
    for (int i = 0; i < 4; i++) to[i] = in_register(quarter(i, lane / 4, lane % 4));
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) matmul_mma(ReadOnly<Problem> p, Results out) {
  extern __shared__ Stage ring[];
  Tile t = locate<TILE_M, TILE_N>(p, blockIdx.x);
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int row = warp / kWarpsAcross * 16 * kRows, column = warp % kWarpsAcross * 8 * kColumns;

  // Past the end a piece is all zeros, which keeps the count of groups in flight the same.
  auto request = [&](int stage, int done) {
    ring[stage].a.fill<THREADS>(t.a, done, t.depth, copy_async);
    ring[stage].b.fill<THREADS>(t.b, done, t.depth, copy_async);
    commit_copies();
  };
#pragma unroll
  for (int stage = 0; stage < STAGES - 1; stage++) request(stage, stage * DEPTH);

  Real sum[kRows][kColumns][4] = {};
  for (int done = 0, now = 0; done < int(t.depth); done += DEPTH, now = (now + 1) % STAGES) {
    await_copies<STAGES - 2>();
    __syncthreads();  // everyone's part of this stage has come, and everyone has left the last, which is filled next
#pragma unroll
    for (int k = 0; k < DEPTH; k += kStep) {
      Register a[kRows][4], b[kColumns / 2][4];
#pragma unroll
      for (int i = 0; i < kRows; i++) read<true>(a[i], ring[now].a, row + 16 * i, k);
#pragma unroll
      for (int j = 0; j < kColumns / 2; j++) read<false>(b[j], ring[now].b, column + 16 * j, k);
#pragma unroll
      for (int i = 0; i < kRows; i++)
#pragma unroll
        for (int j = 0; j < kColumns; j++) mma<T>(sum[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
      if (k == 0) request((now + STAGES - 1) % STAGES, done + (STAGES - 1) * DEPTH);  // while the tensor cores are busy
    }
  }

#pragma unroll
  for (int i = 0; i < 2 * kRows; i++)
#pragma unroll
    for (int j = 0; j < kColumns; j++) finish<2>(p, out, t, row + 8 * i + lane / 4, column + 8 * j + lane % 4 * 2, &sum[i / 2][j][i % 2 * 2]);
}
