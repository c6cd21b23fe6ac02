// Rung 4: each thread keeps a patch of results in registers. It takes any type and any strides.
//
// A block of 256 threads computes a 64×64 tile of C, staging a 64×16 piece of A and a 16×64 piece of B at a time. A thread's
// patch is 4×4, so 8 reads of shared memory serve 16 multiply-adds.
#include "matmul.cuh"

constexpr int kTile = 64, kDepth = 16, kPatch = 4, kThreads = 256;
constexpr int kPadded = kTile + 4;  // spreads a column of the stage over the banks, and keeps rows aligned

// stage copies the piece that starts `done` steps along K, with zeros past the edges. Neighbouring threads take neighbours
// in memory.
template <bool AlongK>
__device__ void stage(Real (&to)[kDepth][kPadded], const Lines& from, Index done, Index depth) {
#pragma unroll
  for (int first = 0; first < kTile * kDepth; first += kThreads) {
    int i = first + threadIdx.x;
    int line = AlongK ? i / kDepth : i % kTile, k = AlongK ? i % kDepth : i / kTile;
    to[k][line] = line < from.count && done + k < depth ? Real(from(line, done + k)) : 0;
  }
}

extern "C" __global__ void __launch_bounds__(kThreads) matmul_tiled(ReadOnly<Problem> p, Results out) {
  __shared__ __align__(16) Real as[kDepth][kPadded], bs[kDepth][kPadded];
  Tile t = locate<kTile, kTile>(p, blockIdx.x);
  int row = threadIdx.x / (kTile / kPatch) * kPatch, column = threadIdx.x % (kTile / kPatch) * kPatch;

  Real sum[kPatch][kPatch] = {};
  for (Index done = 0; done < t.depth; done += kDepth) {
    stage<A_ALONG_K>(as, t.a, done, t.depth);
    stage<B_ALONG_K>(bs, t.b, done, t.depth);
    __syncthreads();  // the stage is whole before anyone reads it
    if (row < t.a.count && column < t.b.count) {
#pragma unroll
      for (int k = 0; k < kDepth; k++)
#pragma unroll
        for (int i = 0; i < kPatch; i++)
#pragma unroll
          for (int j = 0; j < kPatch; j++) sum[i][j] = multiply_add(as[k][row + i], bs[k][column + j], sum[i][j]);
    }
    __syncthreads();  // everyone has read it before it is overwritten
  }

#pragma unroll
  for (int i = 0; i < kPatch; i++) finish<kPatch>(p, out, t, row + i, column, sum[i]);
}
