// The two products of the attention kernels for any card from sm_80 on: a warp's rows, in its registers, by a tile.
#pragma once
#include "attention_stream.cuh"

#ifdef SPLIT
#include "attention_floats.cuh"
#else

// scores returns a·bᵀ. Turned matters only for floats.
template <bool Turned = false, int N>
__device__ Sums<N> scores(const Operand<kSize>& a, const Tile<N>& b) {
  Sums<N> s = {};
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int step = 0; step < kSize / 16; step++)
#pragma unroll
    for (int n = 0; n < N; n += 16) {
      unsigned m[4];
      load_matrices<false>(m, &b.x[n + lane % 16][16 * step + lane / 16 * 8]);
      mma<T>(s.eight(n), a.x[step], m[0], m[2]);
      mma<T>(s.eight(n + 8), a.x[step], m[1], m[3]);
    }
  return s;
}

// add_product adds a·b to total.
template <int N>
__device__ void add_product(Sums<kSize>& total, const Operand<N>& a, const Tile<N>& b) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int step = 0; step < N / 16; step++)
#pragma unroll
    for (int n = 0; n < kSize; n += 16) {
      unsigned m[4];
      load_matrices<true>(m, &b.x[16 * step + lane % 16][n + lane / 16 * 8]);
      mma<T>(total.eight(n), a.x[step], m[0], m[1]);
      mma<T>(total.eight(n + 8), a.x[step], m[2], m[3]);
    }
}

// result_column is where a lane's element i of such a total belongs.
__device__ inline int result_column(int i) { return first_column() + Sums<kSize>::column(i); }

#endif
