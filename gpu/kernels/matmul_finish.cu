// The second half of a product that was split along K to give every multiprocessor work. It adds up the shares' results, always
// in the same order, which atomics would not. They lie one after another at p.a.start, and each thread takes WIDTH neighbours.
#include "matmul.cuh"

#ifndef WIDTH
#define WIDTH 4
#endif

extern "C" __global__ void matmul_finish(Problem p) {
  Index at = (Index(blockIdx.x) * blockDim.x + threadIdx.x) * WIDTH, size = p.batches * p.m * p.n;
  if (at >= size) return;
  Real sums[WIDTH] = {};
#pragma unroll 8
  for (unsigned split = 0; split < p.splits; split++) {
    auto share = *reinterpret_cast<const Run<Real, WIDTH>*>(static_cast<const Real*>(p.a.start) + split * size + at);
#pragma unroll
    for (int i = 0; i < WIDTH; i++) sums[i] += share.at[i];
  }
  Tile t = {};
  t.top = at / p.n, t.left = at % p.n, t.a.count = 1, t.b.count = WIDTH;
  finish<WIDTH>(p, t, 0, 0, sums);
}
