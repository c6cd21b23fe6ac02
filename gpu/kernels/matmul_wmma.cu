// Rung 6: tensor cores, through the wmma functions that every card since sm_70 has. BFloat needs sm_80.
//
// A warp multiplies 16×16 fragments as a thread of matmul_tiled.cu multiplies numbers: it keeps a patch of 2×4 of them. Which
// lane holds which element is hidden, so the results go out through shared memory.
#ifndef ELEMENT
#define ELEMENT Half
#endif
#include <cuda_bf16.h>
#include <mma.h>

#include "matmul_piece.cuh"
using namespace nvcuda::wmma;

constexpr int kTile = 128, kDepth = 32, kThreads = 256, kRows = 2, kColumns = 4;

// The toolkit has its own names for the two types, and for the two orders.
__device__ __half native(Half);
__device__ __nv_bfloat16 native(BFloat);
using Native = decltype(native(T()));
template <bool RowMajor>
struct Order {
  using Is = row_major;
};
template <>
struct Order<false> {
  using Is = col_major;
};

extern "C" __global__ void __launch_bounds__(kThreads, 2) matmul_wmma(ReadOnly<Problem> p, Results out) {
  __shared__ Piece<kTile, kDepth, A_ALONG_K, false> as;
  __shared__ Piece<kTile, kDepth, B_ALONG_K, false> bs;
  __shared__ __align__(32) float results[kThreads / 32][16][16];
  Tile t = locate<kTile, kTile>(p, blockIdx.x);
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int row = warp / 2 * 16 * kRows, column = warp % 2 * 16 * kColumns;

  fragment<accumulator, 16, 16, 16, float> sum[kRows][kColumns];
#pragma unroll
  for (int i = 0; i < kRows * kColumns; i++) fill_fragment(sum[i / kColumns][i % kColumns], 0);

  auto copy = [](T* to, const T* from, bool exists) { *reinterpret_cast<uint4*>(to) = exists ? __ldg(reinterpret_cast<const uint4*>(from)) : uint4{}; };
  for (int done = 0; done < t.depth; done += kDepth) {
    as.fill<kThreads>(t.a, done, t.depth, copy);
    bs.fill<kThreads>(t.b, done, t.depth, copy);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) {
      fragment<matrix_a, 16, 16, 16, Native, Order<A_ALONG_K>::Is> a[kRows];
      fragment<matrix_b, 16, 16, 16, Native, Order<!B_ALONG_K>::Is> b;
#pragma unroll
      for (int i = 0; i < kRows; i++) load_matrix_sync(a[i], reinterpret_cast<Native*>(&as(row + 16 * i, k)), as.kStride);
#pragma unroll
      for (int j = 0; j < kColumns; j++) {
        load_matrix_sync(b, reinterpret_cast<Native*>(&bs(column + 16 * j, k)), bs.kStride);
#pragma unroll
        for (int i = 0; i < kRows; i++) mma_sync(sum[i][j], a[i], b, sum[i][j]);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kRows; i++)
#pragma unroll
    for (int j = 0; j < kColumns; j++) {
      store_matrix_sync(results[warp][0], sum[i][j], 16, mem_row_major);
      __syncwarp();
#pragma unroll 1
      for (int r = lane / 4; r < 16; r += 8) {
        auto run = *reinterpret_cast<Run<float, 4>*>(&results[warp][r][lane % 4 * 4]);
        finish<4>(p, out, t, row + 16 * i + r, column + 16 * j + lane % 4 * 4, run.at);
      }
      __syncwarp();
    }
}
