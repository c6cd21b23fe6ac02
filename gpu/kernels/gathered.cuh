// A matrix product whose operands are not made of aligned quads, and perhaps are stored nowhere: each element of a piece is
// gathered from an address of its own. The pieces are pipelined as in matmul_pipelined.cu.
//
// The compiler is given a block's tile, TILE_M × TILE_N, and THREADS, which divides TILE_N.
#pragma once
#include "matmul_feed.cuh"

#ifndef TILE_M
#define TILE_M 64
#define TILE_N 128
#define THREADS 128
#endif

constexpr int kResults = TILE_M * TILE_N / THREADS, kColumns = kResults >= 64 ? 8 : 4, kRows = kResults / kColumns;
constexpr int kResident = (kResults > 64 ? 256 : kResults > 32 ? 384 : 512) / THREADS;  // blocks, which sets the limit on registers
constexpr int kDown = TILE_M / kRows, kBand = 4 * kDown;  // threads down the tile; rows that hold four of each thread's
constexpr int kOwn = TILE_N / THREADS;                    // columns that a thread stores: threadIdx.x + j·THREADS
using Sums = Patch<kRows, kColumns, kBand, TILE_N / (kColumns / 4)>;

// own_patch stands a warp's lanes 4 by 8, or in as many rows as a low tile has.
__device__ inline Sums own_patch() {
  int thread = threadIdx.x;
  if (kDown < 4) return {thread % kDown * 4, thread / kDown * 4};
  constexpr int kWarpsAcross = TILE_N / kColumns / 8;
  return {(thread / 32 / kWarpsAcross * 4 + lane_of_4()) * 4, (thread / 32 % kWarpsAcross * 8 + lane_of_8()) * 4};
}

// Carrier takes a thread's kElements of a piece to shared memory, by way of its registers. An operand's each(f) calls
// f(number, step, line, address, exists) for those elements, and its next() moves on to the next piece. Its kPadding, after each step
// in shared memory, spreads a warp's stores over the banks.
template <class Operand>
struct Carrier {
  Operand& operand;
  T held[Operand::kElements];

  __device__ void fetch() {
    operand.each([&](int i, int, int, const T* from, bool exists) { held[i] = exists ? *from : 0; });
    operand.next();
  }
  template <class Stage>
  __device__ void put(Stage& to) {
    operand.each([&](int i, int step, int line, const T*, bool) { to[step][line] = held[i]; });
  }
};

// multiply sums the products of so many pieces, and calls write(row, j, sum) for every row of the thread's own columns.
template <int Depth, class A, class B, class Write>
__device__ void multiply(A left, B right, int pieces, Write write) {
  __shared__ union alignas(128) {
    struct {
      Real b[2][Depth][TILE_N + B::kPadding], a[2][Depth][TILE_M + A::kPadding];
    };
    Real band[kBand][TILE_N];
  } s;
  Carrier<A> a{left};
  Carrier<B> b{right};
  Sums patch = own_patch();
  a.fetch(), b.fetch();
  a.put(s.a[0]), b.put(s.b[0]);
  __syncthreads();
  auto factors = patch.read(s.a[0][0], s.b[0][0]);
  for (int now = 0; pieces > 0; pieces--) {
    if (pieces > 1) a.fetch(), b.fetch();
    keep_loads_early();
#pragma unroll
    for (int k = 1; k <= Depth; k++) {
      if (k == Depth) {
        now ^= 1;
        a.put(s.a[now]), b.put(s.b[now]);
        __syncthreads();
      }
      auto next = patch.read(s.a[now][k % Depth], s.b[now][k % Depth]);
      patch.add(factors);
      factors = next;
    }
  }

  // The sums change hands in shared memory, so that a warp stores 32 neighbours however the rows are aligned.
#pragma unroll
  for (int top = 0; top < TILE_M; top += kBand) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
      for (int j = 0; j < kColumns; j += 4) {
        const Real* sums = &patch.sum[top / kDown + i][j];
        store(&s.band[patch.row + i][patch.column + j * (TILE_N / kColumns)], {sums[0], sums[1], sums[2], sums[3]});
      }
    __syncthreads();
#pragma unroll 8
    for (int row = 0; row < kBand; row++)
#pragma unroll
      for (int j = 0; j < kOwn; j++) write(top + row, j, s.band[row][threadIdx.x + j * THREADS]);
  }
}
