// In a backward pass, B is a layer's gradient, and the sums of its columns are its bias's. The producer of matmul_wgmma.cu has three
// idle warps beside it, and B passes through shared memory anyway: so they add it up, which saves reading it again.
#pragma once
#include "matmul_ring.cuh"
#include "pairs.cuh"

static_assert(!TOTALS || (kPanelsB <= 3 && !B_ALONG_K && sizeof(T) == 2));

// total_columns takes one panel of B. All the tiles down a column of C have that panel, and one of them adds it up.
__device__ inline void total_columns(Tiles tiles, Ring ring, int panel, float* totals) {
  int lane = threadIdx.x % 32, down = (int(tiles.p.m) + TILE_M - 1) / TILE_M;
  for (; tiles.more(); tiles.next()) {
    Tile t = tiles.get();
    bool mine = t.top == panel % down * TILE_M;
    float sum[8] = {};  // of 8 columns, over every fourth row
    for (int k = 0; k < int(t.depth); k += kDepth, ring.next()) {
      ring.full().wait(ring.lap);
      if (mine) {
        auto rows = static_cast<const char*>(__cvta_shared_to_generic(ring.stage() + (kPanelsA + panel) * kPanel));
#pragma unroll 8
        for (int row = 0; row < kDepth; row += 4) {
          auto pairs = *reinterpret_cast<const Run<unsigned, 4>*>(rows + swizzled(row + lane / 8, lane % 8 * 16));
#pragma unroll
          for (int i = 0; i < 8; i++) sum[i] += unpack<T>(pairs.at[i / 2], i % 2);
        }
        __syncwarp();
      }
      ring.release(ring.empty());
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
      sum[i] += __shfl_xor_sync(~0u, sum[i], 8);
      sum[i] += __shfl_xor_sync(~0u, sum[i], 16);
      Index column = t.left + 64 * panel + 8 * lane + i;
      if (mine && lane < 8 && column < tiles.p.n) totals[t.matrix * tiles.p.n + column] = sum[i];
    }
  }
}
