// The two products of attention_mma.cuh for float, as exact as float arithmetic, on tensor cores that read only the first
// 11 bits of a number (TF32). Each operand is split into those and the rest, x = high + low. Then
//   a·b = a.high·b.high + (a.high·b.low + a.low·b.high) + a.low·b.low,
// and the last term is lost in a float's rounding anyway. If the user allows TF32, SPLIT is 0 and only the first is taken.
//
// The order of a sum's terms is free, and so is that of a result's columns. So of each 32 columns a lane has eight that lie
// side by side, which it reads 16 bytes at a time: see column_of.
#pragma once
#include "attention_stream.cuh"

template <int N>
struct Split {
  unsigned high[N], low[N];

  // high is rounded to nearest, so that low, which the tensor cores cut short, is as often negative as positive. But the largest
  // floats would round up to infinity, so they are rounded down.
  __device__ void set(int i, float x) {
    constexpr float kLargest = 0x1.ffcp127f;  // that TF32 holds
#if __CUDA_ARCH__ >= 900  // two instructions, where the other way is three
    float within = x;
    if (SPLIT) asm("min.NaN.xorsign.abs.f32 %0, %1, %2;" : "=f"(within) : "f"(x), "f"(kLargest));
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(high[i]) : "f"(within));
#else
    constexpr unsigned kRead = 0xffffe000, kHalfPlace = 0x1000;
    high[i] = (__float_as_uint(x) + (fabsf(x) < kLargest ? kHalfPlace : 0)) & kRead;
#endif
    low[i] = __float_as_uint(x - __uint_as_float(high[i]));
  }
};

// The tensor cores round each sum toward zero, and over thousands of keys that would mount up. So they make only short sums,
// with the small terms apart, and ordinary additions do the rest.
template <int N>
struct Product {
  Sums<N> large = {}, small = {};

  // add takes eight terms into the eight columns from that one on.
  template <bool Turned = false>
  __device__ void add(int column, const Split<4>& a, float b0, float b1) {
    Split<2> b;
    b.set(0, b0), b.set(1, b1);
    if (SPLIT && !Turned) mma<float>(small.eight(column), a.low, b.high[0], b.high[1]);
    mma<float>(large.eight(column), a.high, b.high[0], b.high[1]);
    if (SPLIT) mma<float>(small.eight(column), a.high, b.low[0], b.low[1]);
    if (SPLIT && Turned) mma<float>(small.eight(column), a.low, b.high[0], b.high[1]);
  }
  // An infinite operand has no low part, only ∞ − ∞.
  __device__ float operator[](int i) const { return SPLIT && isfinite(large.x[i]) ? large.x[i] + small.x[i] : large.x[i]; }
};

struct alignas(16) Four {
  float x[4];
};
__device__ inline Four four(const float& first) { return reinterpret_cast<const Four&>(first); }

// scores returns a·bᵀ. If Turned, it has the very bits of the transpose of b·aᵀ.
template <bool Turned = false, int N>
__device__ Sums<N> scores(const Operand<kSize>& a, const Tile<N>& b) {
  Product<N> product;
#pragma unroll
  for (int step = 0; step < kSize / 8; step += 4)
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      Split<4> left[2];
#pragma unroll
      for (int j = 0; j < 8; j++) {
        unsigned bits = a.x[step + j / 2][i + j % 2];
        asm volatile("" : "+r"(bits));  // or the compiler would split a once, and want twice the registers for it
        left[j / 4].set(j % 4, __uint_as_float(bits));
      }
#pragma unroll
      for (int n = 0; n < N; n += 8) {
        Four right = four(b.x[n + first_row()][column_of(step, i)]);
        product.template add<Turned>(n, left[0], right.x[0], right.x[1]);
        product.template add<Turned>(n, left[1], right.x[2], right.x[3]);
      }
    }
  Sums<N> s;
#pragma unroll
  for (int i = 0; i < N / 2; i++) s.x[i] = product[i];
  return s;
}

// add_product adds a·b to total.
template <int N>
__device__ void add_product(Sums<kSize>& total, const Operand<N>& a, const Tile<N>& b) {
#pragma unroll
  for (int n = 0; n < kSize; n += 32) {
    Product<32> product;
#pragma unroll
    for (int step = 0; step < N / 8; step++) {
      Split<4> left;
#pragma unroll
      for (int i = 0; i < 4; i++) left.set(i, __uint_as_float(a.x[step][i]));
      int row = 8 * step + first_column(), column = n + 4 * first_row();
      Four upper = four(b.x[row][column]), lower = four(b.x[row + 1][column]);
#pragma unroll
      for (int i = 0; i < 4; i++) product.add(8 * i, left, upper.x[i], lower.x[i]);
    }
#pragma unroll
    for (int i = 0; i < 16; i++) total.x[n / 2 + i] += product[i];
  }
}

// result_column is where a lane's element i of such a total belongs.
__device__ inline int result_column(int i) { return column_of(i / 16 * 4, i % 2 * 2) + i / 4 % 4; }
