// What the tensor-core attention kernels share: their arguments, and the arithmetic between their products. The
// compiler is given ELEMENT, a float of 16 or 32 bits, and SIZE, the head size rounded up.
//
// Attention is O = P·V, where P = softmax(scale · Q·Kᵀ). No kernel stores P. The forward kernel takes a tile of keys
// at a time, and keeps for each query the log of its sum of exponentials. From that the backward kernels compute any
// tile of P again, and with δ = rowsum(dO ∘ O) and dS = P ∘ (dO·Vᵀ − δ):
//   dQ = scale · dS·K     dK = scale · dSᵀ·Q     dV = Pᵀ·dO
// One kernel sums dQ over the keys and another dK and dV over the queries. That makes seven products where five would
// do, but no two blocks add to one place, so every run gives the same bits.
#pragma once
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

// The same matrix as elements: one float to a register, or two of 16 bits. This is just how a product wants its left operand,
// kStep columns to each x[step], so the result of one product feeds the next without leaving the registers.
constexpr bool kFloats = sizeof(T) == 4;
constexpr int kStep = 2 * kWide;
template <int N>
struct Operand {
  unsigned x[N / kStep][4];
};

template <int N>
__device__ Operand<N> rounded(const Sums<N>& s) {
  Operand<N> a;
#pragma unroll
  for (int i = 0; i < N / 2; i += 2)
    if constexpr (kFloats)
      a.x[i / 4][s.half(i)] = __float_as_uint(s.x[i]), a.x[i / 4][s.half(i) + 2] = __float_as_uint(s.x[i + 1]);
    else
      a.x[i / 8][i / 2 % 4] = pack<T>(s.x[i], s.x[i + 1]);
  return a;
}

__device__ inline float row_sum(float v) {
  v += __shfl_xor_sync(~0u, v, 1);
  return v + __shfl_xor_sync(~0u, v, 2);
}

__device__ inline float row_max(float v) {
  v = fmaxf(v, __shfl_xor_sync(~0u, v, 1));
  return fmaxf(v, __shfl_xor_sync(~0u, v, 2));
}

// hide_from masks the scores of N keys, from `key` on, given how many keys each of a lane's two rows sees.
template <int N>
__device__ void hide_from(Sums<N>& s, const int (&seen)[2], int key) {
  int shown[2] = {seen[0] - key - first_column(), seen[1] - key - first_column()};
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    if (s.column(i) >= shown[s.half(i)]) s.x[i] = minus_infinity();
}

// hide_keys masks the scores of a warp's queries, from `query` on, and N keys. Most tiles need nothing.
template <int N>
__device__ void hide_keys(Sums<N>& s, const Problem& p, int query, int key) {
  if (key + N <= p.keys_seen(query)) return;
  hide_from(s, {p.keys_seen(query + first_row()), p.keys_seen(query + first_row() + 8)}, key);
}

// hide_queries is that for the transposed scores. Queries past the end need no mask, as their dO is read as zero.
template <int N>
__device__ void hide_queries(Sums<N>& s, const Problem& p, int key, int query) {
  if (query >= p.first_to_see(key + 15) && key + 15 < p.keys) return;
  int hidden[2];
#pragma unroll
  for (int h = 0; h < 2; h++) {
    int own = key + first_row() + 8 * h;
    hidden[h] = own < p.keys ? own - p.ahead - query - first_column() : N;
  }
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    if (s.column(i) < hidden[s.half(i)]) s.x[i] = minus_infinity();
}

// A number for each query, such as its δ, found by an element's number. Queries are rows, or in a transposed tile columns.
struct OfRow {
  float of[2];
  __device__ float operator()(int i) const { return of[Sums<8>::half(i)]; }

  // These take the place of the number of a warp's first row.
  __device__ static OfRow read(const float* from) { return {from[first_row()], from[first_row() + 8]}; }
  __device__ void write(float* to) const {
    if (first_column() == 0) to[first_row()] = of[0], to[first_row() + 8] = of[1];
  }
};
struct OfColumn {
  const float* values;
  __device__ float operator()(int i) const {
    float2 pair = *reinterpret_cast<const float2*>(values + first_column() + i / 4 * 8);
    return i % 2 ? pair.y : pair.x;
  }
};

// exponentiate turns scores into weights. If the shift is the log of the sum, they are P. For floats the product is rounded
// just as the shift was, so that the two cancel exactly however large they are.
template <int N, class Of>
__device__ void exponentiate(Sums<N>& s, const Problem& p, Of shift) {
#pragma unroll
  for (int i = 0; i < N / 2; i++) s.x[i] = power_of_2(kFloats ? s.x[i] * p.scale_log2 - shift(i) : fmaf(s.x[i], p.scale_log2, -shift(i)));
}

// weigh_again turns scores into P. Added to a large shift, the log of a sum would be lost, so for floats the two are kept apart.
template <int N, class Of>
__device__ void weigh_again(Sums<N>& s, const Problem& p, Of shift, Of log_sum) {
  if constexpr (kFloats) {
#pragma unroll
    for (int i = 0; i < N / 2; i++) s.x[i] = power_of_2(s.x[i] * p.scale_log2 - shift(i) - log_sum(i));
  } else {
    exponentiate(s, p, log_sum);
  }
}

// The softmax of a lane's two rows, a tile at a time. Logarithms are to base 2, which is the hardware's.
//
// Any shift of a row's scores gives the same softmax, and their maximum is used only so that nothing overflows. So the
// shift stays as it is while the weights are of modest size. Most tiles then need no maximum and no rescaling.
struct Softmax {
  static constexpr float kModest = 4096;  // a float16 holds 16 times as much
  float shift[2] = {kLowest, kLowest}, sum[2] = {};

  // weigh turns scores into weights that are still to be divided by their sum. out has the weighted values so far.
  template <int N>
  __device__ Operand<N> weigh(const Sums<N>& scores, Sums<kSize>& out, const Problem& p, bool first) {
    float added[2];
    auto exponentials = [&] {
      Sums<N> w = scores;
      exponentiate(w, p, OfRow{shift[0], shift[1]});
#pragma unroll
      for (int i = 0; i < N / 2; i++) added[w.half(i)] = w.column(i) == 0 ? w.x[i] : added[w.half(i)] + w.x[i];
      return rounded(w);
    };
    Operand<N> weights;
    if (!first) weights = exponentials();
    if (first || __any_sync(~0u, !(added[0] + added[1] < kModest))) {
      raise_shift(scores, out, p);
      weights = exponentials();
    }
    sum[0] += added[0], sum[1] += added[1];
    return weights;
  }

  // raise_shift takes in a tile's maximum, and shrinks what was summed before to match.
  template <int N>
  __device__ void raise_shift(const Sums<N>& s, Sums<kSize>& out, const Problem& p) {
    float top[4] = {s.x[0], s.x[1], s.x[2], s.x[3]}, shrink[2];  // two chains for each row, so that neither waits long
#pragma unroll
    for (int i = 4; i < N / 2; i++) top[i % 4] = fmaxf(top[i % 4], s.x[i]);
#pragma unroll
    for (int h = 0; h < 2; h++) {
      float raised = fmaxf(shift[h], row_max(fmaxf(top[2 * h], top[2 * h + 1])) * p.scale_log2);
      shrink[h] = power_of_2(shift[h] - raised);
      shift[h] = raised, sum[h] *= shrink[h];
    }
    out.multiply(shrink);
  }

  // finish divides the result by the sums, and stores their logarithms if there is a place for them.
  __device__ void finish(Sums<kSize>& out, const Problem& p, Head head, int query) {
    float total[2] = {row_sum(sum[0]), row_sum(sum[1])}, share[2] = {__fdividef(1, total[0]), __fdividef(1, total[1])};
    if (p.log_sums && kFloats) {
      OfRow{shift[0], shift[1]}.write(p.shifts() + p.statistic(head, query));
      OfRow{__log2f(total[0]), __log2f(total[1])}.write(p.log_sums + p.statistic(head, query));
    } else if (p.log_sums) {
      OfRow{shift[0] + __log2f(total[0]), shift[1] + __log2f(total[1])}.write(p.log_sums + p.statistic(head, query));
    }
    out.multiply(share);
  }
};

// deltas returns δ for a warp's rows.
__device__ inline OfRow deltas(const Operand<kSize>& out, const Operand<kSize>& grad) {
  float sum[2] = {};
#pragma unroll
  for (int i = 0; i < kSize / kStep * 4; i++) {
    unsigned a = out.x[i / 4][i % 4], b = grad.x[i / 4][i % 4];
    if constexpr (kFloats)
      sum[i % 2] = fmaf(__uint_as_float(a), __uint_as_float(b), sum[i % 2]);
    else
      sum[i % 2] = fmaf(unpack<T>(a, 0), unpack<T>(b, 0), fmaf(unpack<T>(a, 1), unpack<T>(b, 1), sum[i % 2]));
  }
  return {row_sum(sum[0]), row_sum(sum[1])};
}

// through_softmax turns the gradient of the weights into dS.
template <int N, class Of>
__device__ void through_softmax(Sums<N>& grad, const Sums<N>& weights, Of delta) {
#pragma unroll
  for (int i = 0; i < N / 2; i++) grad.x[i] = weights.x[i] * (grad.x[i] - delta(i));
}

// scaled finishes dQ or dK.
__device__ inline Operand<kSize> scaled(Sums<kSize>& s, const Problem& p) {
  s.multiply({p.scale, p.scale});
  return rounded(s);
}
