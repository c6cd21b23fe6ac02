// Rung 5: matmul_tiled.cu with nothing left to wait for. It is the fastest in float32, of which tensor cores read only 11 bits.
//
// Patches are larger and loads are 16 bytes wide. The next piece is on its way from global memory while this one is
// multiplied, and the next step's factors are on their way from shared memory while this step's are. The operands must be
// made of aligned quads (see matmul_pad.cu).
#include "matmul_feed.cuh"

#ifndef TILE_M
#define TILE_M 128
#define TILE_N 128
#define THREADS 128
#define DEPTH 8
#endif

constexpr int kResults = TILE_M * TILE_N / THREADS, kColumns = kResults >= 64 ? 8 : 4, kRows = kResults / kColumns;
constexpr int kWarpsAcross = TILE_N / (8 * kColumns);
using FeedA = Feed<TILE_M, DEPTH, THREADS, A_ALONG_K, true>;
using FeedB = Feed<TILE_N, DEPTH, THREADS, B_ALONG_K, true>;

extern "C" __global__ void __launch_bounds__(THREADS, (kResults > 64 ? 256 : 512) / THREADS) matmul_pipelined(ReadOnly<Problem> p, Results out) {
  __shared__ FeedA::Stage as[2];
  __shared__ FeedB::Stage bs[2];
  Tile t = locate<TILE_M, TILE_N>(p, blockIdx.x);
  FeedA a(t.a, threadIdx.x);
  FeedB b(t.b, threadIdx.x);
  int warp = threadIdx.x / 32;
  Patch<kRows, kColumns, 16, 32> patch{warp / kWarpsAcross * 4 * kRows + lane_of_4() * 4, warp % kWarpsAcross * 8 * kColumns + lane_of_8() * 4};

  // The last piece may be short. It goes first, which leaves the loop only whole ones.
  Index last = (t.depth - 1) / DEPTH * DEPTH;
  a.fetch(last, t.depth - last), b.fetch(last, t.depth - last);
  a.put(as[0]), b.put(bs[0]);
  __syncthreads();
  auto factors = patch.read(as[0][0], bs[0][0]);
  int now = 0;
  for (Index done = 0; done <= last; done += DEPTH) {
    if (done < last) a.fetch(done), b.fetch(done);
    keep_loads_early();
#pragma unroll
    for (int k = 1; k <= DEPTH; k++) {
      if (k == DEPTH) {
        // One barrier is enough: the stage written here was last read before the previous one.
        now ^= 1;
        a.put(as[now]), b.put(bs[now]);
        __syncthreads();
      }
      auto next = patch.read(as[now][k % DEPTH], bs[now][k % DEPTH]);
      patch.add(factors);
      factors = next;
    }
  }
  patch.each([&](int row, int column, const Real* sums) { finish<4>(p, out, t, row, column, sums); });
}
