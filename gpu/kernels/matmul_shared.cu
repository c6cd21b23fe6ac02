// Rung 3: the block stages 32×32 pieces of A and B in shared memory.
//
// Each element read from global memory is then used 32 times. A multiply-add still needs two reads of shared memory.
#include "matmul.cuh"

constexpr int kTile = 32;

extern "C" __global__ void matmul_shared(ReadOnly<Problem> p, Results out) {
  __shared__ Real as[kTile][kTile], bs[kTile][kTile];
  Tile t = locate<kTile, kTile>(p, blockIdx.x);
  int row = threadIdx.y, column = threadIdx.x;
  Real sum = 0;
  for (Index done = 0; done < t.depth; done += kTile) {
    // Past an edge the piece is filled with zeros, which add nothing.
    as[row][column] = row < t.a.count && done + column < t.depth ? Real(t.a(row, done + column)) : 0;
    bs[row][column] = column < t.b.count && done + row < t.depth ? Real(t.b(column, done + row)) : 0;
    __syncthreads();  // the pieces are whole before anyone reads them
#pragma unroll
    for (int k = 0; k < kTile; k++) sum = multiply_add(as[row][k], bs[k][column], sum);
    __syncthreads();  // everyone has read them before they are overwritten
  }
  finish<1>(p, out, t, row, column, &sum);
}
