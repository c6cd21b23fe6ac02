// In a backward pass, B is a layer's gradient, and the sums of its columns are its bias's. The producer of matmul_wgmma.cu has three
// idle warps beside it, and B passes through shared memory anyway: so they add it up, which saves reading it again.
#pragma once
#include "matmul_ring.cuh"
#include "pairs.cuh"

static_assert(!TOTALS || (kPanelsB <= 3 && !B_ALONG_K && sizeof(T) == 2));

// total_columns is the work of one of the three. All the tiles down a column of C have the same B, so its strips of 32 columns are
// dealt out among those tiles, and then among their warps.
__device__ inline void total_columns(Tiles tiles, Ring ring, int warp, float* totals) {
  int lane = threadIdx.x % 32, down = (int(tiles.p.m) + TILE_M - 1) / TILE_M;
  int row = lane / 8 + lane / 4 % 2 * 4;  // rows that are 4 apart are swizzled into different banks
  for (; tiles.more(); tiles.next()) {
    Tile t = tiles.get();
    int first = t.top < tiles.p.m ? int(t.top) / TILE_M + down * warp : TILE_N, strips[] = {first, first + 3 * down};
    float sum[2][8] = {};  // of 8 columns of each strip, over every eighth row
    for (int k = 0; k < int(t.depth); k += kDepth, ring.next()) {
      ring.full().wait(ring.lap);
#pragma unroll
      for (int s = 0; s < 2; s++) {
        if (strips[s] >= TILE_N / 32) break;
        unsigned at = ring.stage() + (kPanelsA + strips[s] / 2) * kPanel + swizzled(row, strips[s] % 2 * 64 + lane % 4 * 16);
#pragma unroll
        for (int rows = 0; rows < kDepth; rows += 8) {
          auto pairs = *static_cast<const Run<unsigned, 4>*>(__cvta_shared_to_generic(at + rows * 128));
#pragma unroll
          for (int i = 0; i < 8; i++) sum[s][i] += unpack<T>(pairs.at[i / 2], i % 2);
        }
      }
      __syncwarp();
      ring.release(ring.empty());
    }
#pragma unroll
    for (int i = 0; i < 16; i++) {
      float total = sum[i / 8][i % 8];
      for (int gap = 4; gap < 32; gap *= 2) total += __shfl_xor_sync(~0u, total, gap);
      Index column = t.left + 32 * strips[i / 8] + 8 * lane + i % 8;
      if (strips[i / 8] < TILE_N / 32 && lane < 4 && column < tiles.p.n) totals[t.matrix * tiles.p.n + column] = total;
    }
  }
}
