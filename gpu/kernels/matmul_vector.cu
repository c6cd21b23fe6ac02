// A matrix times a vector, on either side, of any type and strides. No element of the matrix is used twice, so there is nothing to
// stage: all that matters is to keep many coalesced loads on their way.
//
// A block takes some lines of the matrix, and the threads that share a line each take a slice of K.
#include "matmul.cuh"

#ifndef TILE_M  // one of the two is 1
#define TILE_M 8
#define TILE_N 1
#endif

constexpr bool kOnLeft = TILE_N == 1, kAlongK = kOnLeft ? A_ALONG_K : B_ALONG_K;  // of the matrix
constexpr int kThreads = 256, kLines = TILE_M * TILE_N, kSlices = kThreads / kLines, kAtOnce = 8;

extern "C" __global__ void __launch_bounds__(kThreads) matmul_vector(ReadOnly<Problem> p, Results out) {
  __shared__ Real sums[kSlices][kLines + 1];
  Tile t = locate<TILE_M, TILE_N>(p, blockIdx.x);
  const Lines &matrix = kOnLeft ? t.a : t.b, &vector = kOnLeft ? t.b : t.a;
  int line = kAlongK ? threadIdx.x / kSlices : threadIdx.x % kLines, slice = kAlongK ? threadIdx.x % kSlices : threadIdx.x / kLines;

  Real sum = 0;
  for (int first = slice; line < matrix.count && first < int(t.depth); first += kAtOnce * kSlices) {
    T x[kAtOnce] = {}, y[kAtOnce] = {};
#pragma unroll
    for (int i = 0; i < kAtOnce; i++)
      if (int k = first + i * kSlices; k < int(t.depth)) x[i] = matrix(line, k), y[i] = vector(0, k);
#pragma unroll
    for (int i = 0; i < kAtOnce; i++) sum = multiply_add(x[i], y[i], sum);
  }

  sums[slice][line] = sum;
  __syncthreads();
  if (threadIdx.x >= kLines) return;
  sum = 0;
  for (int s = 0; s < kSlices; s++) sum += sums[s][threadIdx.x];
  finish<1>(p, out, t, kOnLeft ? threadIdx.x : 0, kOnLeft ? 0 : threadIdx.x, &sum);
}
