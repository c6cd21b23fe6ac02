// The argument of every attention kernel, and which queries see which keys.
#pragma once
#include "elements.cuh"

using T = ELEMENT;
constexpr int kSize = SIZE;
constexpr int kWide = 16 / sizeof(T);  // elements in the widest load
constexpr float kLowest = -3.4e38f;  // a maximum starts here and not at −∞, since ∞ − ∞ is NaN

struct Head {
  int batch, index;
};

// A [batch heads length size] tensor, whose rows are contiguous and aligned to 16 bytes.
struct Heads {
  T* data;
  long long batch_stride, head_stride, row_stride;
  __device__ T* at(Head h, int row) const { return data + h.batch * batch_stride + h.index * head_stride + row * row_stride; }
};

struct Problem {
  Heads q, k, v, out, grad, dq, dk, dv;  // grad is the gradient of out
  float *log_sums, *deltas;              // [batch heads padded]
  int batch, heads, groups, queries, keys, size;
  int sharing;  // heads / groups
  int padded;  // the queries, rounded up to whole tiles
  int ahead;   // query i sees the keys up to i + ahead: keys − queries if causal, or else keys
  float scale, scale_log2;
  int paired;  // see attention_wgmma.cuh

  __device__ int keys_seen(int query) const { return min(keys, query + ahead + 1); }
  __device__ int first_to_see(int key) const { return max(0, key - ahead); }
  __device__ Head group_of(Head h) const { return {h.batch, h.index / sharing}; }
  __device__ Head member_of(Head group, int i) const { return {group.batch, group.index * sharing + i}; }
  __device__ float* shifts() const { return log_sums + (long long)batch * heads * padded; }  // for floats: see weigh_again
  __device__ long long statistic(Head h, int query) const { return (long long)(h.batch * heads + h.index) * padded + query; }
};

__device__ inline int tiles_of(int n, int tile) { return unsigned(n + tile - 1) / tile; }
__device__ inline float minus_infinity() { return __int_as_float(0xff800000); }

// power_of_2 is one instruction, good to 2 ulp.
__device__ inline float power_of_2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
