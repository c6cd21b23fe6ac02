// Small and skinny products, where large tiles would leave most of the card idle.
//
// The tile is only a warp's worth, and the block's warps each take a slice of K for the whole of it. A warp stages its own
// pieces, so the block meets just once, to add up the warps' sums in a fixed order.
#include "matmul_feed.cuh"

#ifndef TILE_M
#define TILE_M 32
#define TILE_N 16
#define THREADS 256
#define DEPTH 16
#define A_ALIGNED 0
#define B_ALIGNED 0
#endif

constexpr int kWarps = THREADS / 32;
using FeedA = Feed<TILE_M, DEPTH, 32, A_ALONG_K, A_ALIGNED>;
using FeedB = Feed<TILE_N, DEPTH, 32, B_ALONG_K, B_ALIGNED>;

union Space {
  struct {
    FeedA::Stage a;
    FeedB::Stage b;
  };
  Real sums[TILE_M + 1][TILE_N];  // the last row is for TOTALS
};

extern "C" __global__ void __launch_bounds__(THREADS) matmul_sliced(ReadOnly<Problem> p, Results out) {
  extern __shared__ __align__(16) Space spaces[];  // one for each warp
  Tile t = locate<TILE_M, TILE_N>(p, blockIdx.x);
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  Space& own = spaces[warp];
  FeedA a(t.a, lane);
  FeedB b(t.b, lane);
  Patch<TILE_M / 8, TILE_N / 4, 32, 16> patch{lane_of_8() * 4, lane_of_4() * 4};

  auto fetch = [&](Index done) {
    int exist = min(t.depth - done, Index(DEPTH));
    if (done < t.depth) a.fetch(done, exist), b.fetch(done, exist);
  };
  await_earlier();
  fetch(warp * DEPTH);
  bool totalling = TOTALS && t.top == 0;
  Real total = 0;
  for (Index done = warp * DEPTH; done < t.depth; done += kWarps * DEPTH) {
    a.put(own.a), b.put(own.b);
    __syncwarp();
    fetch(done + kWarps * DEPTH);
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
      auto factors = patch.read(own.a[k], own.b[k]);
      patch.add(factors);
    }
    if (totalling && lane < TILE_N)
#pragma unroll
      for (int k = 0; k < DEPTH; k++) total += own.b[k][lane];
    __syncwarp();
  }

  patch.each([&](int row, int column, const Real* s) { store(&own.sums[row][column], {s[0], s[1], s[2], s[3]}); });
  if (totalling && lane < TILE_N) own.sums[TILE_M][lane] = total;
  __syncthreads();
  for (int i = threadIdx.x; i < (TILE_M + totalling) * TILE_N; i += THREADS) {
    int row = i / TILE_N, column = i % TILE_N;
    Real sum = 0;
#pragma unroll
    for (int w = 0; w < kWarps; w++) sum += spaces[w].sums[row][column];
    finish<1>(p, out, t, row, column, &sum);
    if (row == TILE_M && column < t.b.count) static_cast<Real*>(out.totals)[t.matrix * p.n + t.left + column] = sum;
  }
}
