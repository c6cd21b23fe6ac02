// Rung 1: one thread for each element of C, and a block of 32×32 threads for each 32×32 tile.
//
// threadIdx.x picks the row. So the 32 lanes of a warp read 32 different rows of A, a sector from each for 4 bytes of use.
#include "matmul.cuh"

extern "C" __global__ void matmul_naive(ReadOnly<Problem> p, Results out) {
  Tile t = locate<32, 32>(p, blockIdx.x);
  int row = threadIdx.x, column = threadIdx.y;
  if (row >= t.a.count || column >= t.b.count) return;
  Real sum = 0;
  for (Index k = 0; k < t.depth; k++) sum = multiply_add(t.a(row, k), t.b(column, k), sum);
  finish<1>(p, out, t, row, column, &sum);
}
