// Rung 2: matmul_naive.cu with x and y exchanged.
//
// threadIdx.x picks the column. So a warp reads one element of A, which is sent to all its lanes, and 32 neighbours of B.
#include "matmul.cuh"

extern "C" __global__ void matmul_coalesced(ReadOnly<Problem> p, Results out) {
  Tile t = locate<32, 32>(p, blockIdx.x);
  int row = threadIdx.y, column = threadIdx.x;
  if (row >= t.a.count || column >= t.b.count) return;
  Real sum = 0;
  for (Index k = 0; k < t.depth; k++) sum = multiply_add(t.a(row, k), t.b(column, k), sum);
  finish<1>(p, out, t, row, column, &sum);
}
