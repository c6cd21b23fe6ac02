// What the tensor-core attention kernels share: their arguments, and the arithmetic between their products. The
// compiler is given ELEMENT, a 16-bit float, and SIZE, the head size rounded up to 64 or 128.
//
// Attention is O = P·V, where P = softmax(scale · Q·Kᵀ). No kernel stores P. The forward kernel takes a tile of keys
// at a time, and keeps for each query the log of its sum of exponentials. From that the backward kernels compute any
// tile of P again, and with δ = rowsum(dO ∘ O) and dS = P ∘ (dO·Vᵀ − δ):
//   dQ = scale · dS·K     dK = scale · dSᵀ·Q     dV = Pᵀ·dO
// One kernel sums dQ over the keys and another dK and dV over the queries. That makes seven products where five would
// do, but no two blocks add to one place, so every run gives the same bits.
#pragma once
#ifndef TUNE
#define LAZY 1
#define PING 1
#define QS 2
#define DQLATE 0
#define SPLIT 1
#define EARLY 1
#endif
#include "ampere.cuh"
#include "attention_problem.cuh"

// A warp's 16 × N floats, as the tensor cores leave them. Four neighbouring lanes share rows r and r + 8, and of each
// eight columns a lane has two.
template <int N>
struct Sums {
  float x[N / 2];
  // Element i is in row first_row() + 8·half(i) and column first_column() + column(i).
  __device__ static constexpr int half(int i) { return i / 2 % 2; }
  __device__ static constexpr int column(int i) { return i / 4 * 8 + i % 2; }

  // eight returns the elements of the eight columns from that one on.
  __device__ auto& eight(int column) { return reinterpret_cast<float(&)[4]>(x[column / 2]); }

  __device__ void multiply(const float (&of_row)[2]) {
#pragma unroll
    for (int i = 0; i < N / 2; i++) x[i] *= of_row[half(i)];
  }
};
__device__ inline int first_row() { return threadIdx.x % 32 / 4; }
__device__ inline int first_column() { return threadIdx.x % 4 * 2; }

// The same matrix in 16 bits, two to a register. This is just how a product wants its left operand, 16 columns to each
// x[step], so the result of one product feeds the next without leaving the registers.
template <int N>
struct Operand {
  unsigned x[N / 16][4];
};

template <int N>
__device__ Operand<N> rounded(const Sums<N>& s) {
  Operand<N> a;
#pragma unroll
  for (int i = 0; i < N / 4; i++) a.x[i / 4][i % 4] = pack<T>(s.x[2 * i], s.x[2 * i + 1]);
  return a;
}

__device__ inline float2 unpack(unsigned pair) {
  T first, second;
  first.bits = pair, second.bits = pair >> 16;
  return {first, second};
}

__device__ inline float row_sum(float v) {
  v += __shfl_xor_sync(~0u, v, 1);
  return v + __shfl_xor_sync(~0u, v, 2);
}

__device__ inline float row_max(float v) {
  v = fmaxf(v, __shfl_xor_sync(~0u, v, 1));
  return fmaxf(v, __shfl_xor_sync(~0u, v, 2));
}

// hide_keys masks the scores of a warp's queries, from `query` on, and N keys. Most tiles need nothing.
template <int N>
__device__ void hide_keys(Sums<N>& s, const Problem& p, int query, int key) {
  if (key + N <= p.keys_seen(query)) return;
  int shown[2];
#pragma unroll
  for (int h = 0; h < 2; h++) shown[h] = p.keys_seen(query + first_row() + 8 * h) - key - first_column();
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    if (s.column(i) >= shown[s.half(i)]) s.x[i] = minus_infinity();
}

// hide_queries is that for the transposed scores. Queries past the end need no mask, as their dO is read as zero.
template <int N>
__device__ void hide_queries(Sums<N>& s, const Problem& p, int key, int query) {
  if (query >= p.first_to_see(key + 15)) return;
  int hidden = key + first_row() - p.ahead - query - first_column();
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    if (s.column(i) < hidden + 8 * s.half(i)) s.x[i] = minus_infinity();
}

// The softmax of a lane's two rows, a tile at a time. Exponentials are taken from the greatest score so far, and when
// that grows, what was summed before must shrink to match. Logarithms are to base 2, which is the hardware's.
struct Softmax {
  float most[2] = {kLowest, kLowest}, sum[2] = {}, shrink[2];
  bool grew;

  // weigh turns scores into weights that are still to be divided by their sum.
  template <int N>
  __device__ void weigh(Sums<N>& s, const Problem& p) {
    float top[4] = {s.x[0], s.x[1], s.x[2], s.x[3]};  // two chains for each row, so that neither waits long
#pragma unroll
    for (int i = 4; i < N / 2; i++) top[i % 4] = fmaxf(top[i % 4], s.x[i]);
#pragma unroll
    for (int h = 0; h < 2; h++) top[h] = fmaxf(most[h], row_max(fmaxf(top[2 * h], top[2 * h + 1])) * p.scale_log2);
#if LAZY
    grew = __any_sync(~0u, top[0] > most[0] + 8 || top[1] > most[1] + 8);
#else
    grew = true;
#endif
#pragma unroll
    for (int h = 0; h < 2; h++) {
      if (!grew) top[h] = most[h];
      shrink[h] = power_of_2(most[h] - top[h]);
      most[h] = top[h], sum[h] *= shrink[h];
    }
#pragma unroll
    for (int i = 0; i < N / 2; i++) sum[s.half(i)] += s.x[i] = power_of_2(fmaf(s.x[i], p.scale_log2, -most[s.half(i)]));
  }

  // catch_up shrinks the weighted values of the tiles before the one just weighed.
  __device__ void catch_up(Sums<kSize>& out) const {
    if (grew) out.multiply(shrink);
  }

  // finish divides the result by the sums, and stores their logarithms if there is a place for them.
  __device__ void finish(Sums<kSize>& out, const Problem& p, Head head, int query) {
    float share[2];
#pragma unroll
    for (int h = 0; h < 2; h++) {
      float total = row_sum(sum[h]);
      share[h] = __fdividef(1, total);
      if (p.log_sums && first_column() == 0) p.log_sums[p.statistic(head, query + first_row() + 8 * h)] = most[h] + __log2f(total);
    }
    out.multiply(share);
  }
};

// The two numbers that the backward kernels need of each of a lane's two queries.
struct Statistics {
  float log_sum[2], delta[2] = {};

  __device__ Statistics(const Problem& p, Head head, int query) {
#pragma unroll
    for (int h = 0; h < 2; h++) log_sum[h] = p.log_sums[p.statistic(head, query + first_row() + 8 * h)];
  }

  // find_deltas also stores them, for the kernel of dK and dV.
  __device__ void find_deltas(const Operand<kSize>& out, const Operand<kSize>& grad, const Problem& p, Head head, int query) {
#pragma unroll
    for (int i = 0; i < kSize / 4; i++) {
      float2 a = unpack(out.x[i / 4][i % 4]), b = unpack(grad.x[i / 4][i % 4]);
      delta[i % 2] = fmaf(a.x, b.x, fmaf(a.y, b.y, delta[i % 2]));
    }
#pragma unroll
    for (int h = 0; h < 2; h++) {
      delta[h] = row_sum(delta[h]);
      if (first_column() == 0) p.deltas[p.statistic(head, query + first_row() + 8 * h)] = delta[h];
    }
  }
};

// A statistic of the query of element i: of its row, or in a transposed tile of its column.
struct OfRow {
  const float (&values)[2];
  __device__ float operator()(int i) const { return values[Sums<8>::half(i)]; }
};
struct OfColumn {
  const float* values;
  __device__ float operator()(int i) const {
    float2 pair = *reinterpret_cast<const float2*>(values + first_column() + i / 4 * 8);
    return i % 2 ? pair.y : pair.x;
  }
};

// weigh_again turns scores into P.
template <int N, class Of>
__device__ void weigh_again(Sums<N>& s, const Problem& p, Of log_sum) {
#pragma unroll
  for (int i = 0; i < N / 2; i++) s.x[i] = power_of_2(fmaf(s.x[i], p.scale_log2, -log_sum(i)));
}

// through_softmax turns the gradient of the weights into dS.
template <int N, class Of>
__device__ void through_softmax(Sums<N>& grad, const Sums<N>& weights, Of delta) {
#pragma unroll
  for (int i = 0; i < N / 2; i++) grad.x[i] = weights.x[i] * (grad.x[i] - delta(i));
}

// exchange gives b to the lane `apart` away for its a, if that is the upper lane of the two, and the reverse.
__device__ inline void exchange(unsigned& a, unsigned& b, int apart) {
  bool upper = threadIdx.x & apart;
  unsigned got = __shfl_xor_sync(~0u, upper ? a : b, apart);
  a = upper ? got : a, b = upper ? b : got;
}

// store_rows writes a warp's rows, from `row` on, of a head that has so many. The four lanes of a row first transpose
// their pairs of columns, so that each writes 16 bytes at once and not 4.
__device__ inline void store_rows(const Sums<kSize>& s, const Problem& p, const Heads& to, Head head, int row, int rows) {
  Operand<kSize> a = rounded(s);
#pragma unroll
  for (int h = 0; h < 2; h++) {
    int own = row + first_row() + 8 * h;
    T* start = to.at(head, own);
#pragma unroll
    for (int step = 0; step < kSize / 16; step += 2) {
      uint4 v = {a.x[step][h], a.x[step][h + 2], a.x[step + 1][h], a.x[step + 1][h + 2]};
      exchange(v.x, v.y, 1), exchange(v.z, v.w, 1);
      exchange(v.x, v.z, 2), exchange(v.y, v.w, 2);
      int column = 16 * step + 4 * first_column();
      if (own < rows && column < p.size) *reinterpret_cast<uint4*>(start + column) = v;
    }
  }
}
