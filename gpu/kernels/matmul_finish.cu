// The second half of a product that was split along K to give every multiprocessor work. It adds up the shares' results, always
// in the same order, which atomics would not. A thread takes WIDTH neighbours, of C or, past its end, of the totals.
#include "matmul.cuh"

#ifndef WIDTH
#define WIDTH 4
#endif

extern "C" __global__ void matmul_finish(ReadOnly<Problem> p, Results out, const Real* shares, int splits) {
  Index at = (Index(blockIdx.x) * blockDim.x + threadIdx.x) * WIDTH, size = p.batches * p.m * p.n;
  bool totalling = TOTALS && at >= size;
  if (totalling) shares += splits * size, at -= size, size = p.n;
  allow_next();
  if (at >= size) return;
  Run<Real, WIDTH> sums = {};
#pragma unroll 8
  for (int split = 0; split < splits; split++) {
    auto share = *reinterpret_cast<const Run<Real, WIDTH>*>(shares + split * size + at);
#pragma unroll
    for (int i = 0; i < WIDTH; i++) sums.at[i] += share.at[i];
  }
  Tile t = {};
  t.top = at / p.n, t.left = at % p.n, t.a.count = 1, t.b.count = WIDTH;
  if (totalling)
    static_cast<Run<Real, WIDTH>*>(out.totals)[at / WIDTH] = sums;
  else
    finish<WIDTH>(p, out, t, 0, 0, sums.at);
}
