// The cross-entropy of rows of logits against labels, and its gradient, in one launch. A row has LANES threads.
//
// A row's loss is log Σ exp(x) less the target's mean of x, and its gradient is softmax(x) less the target. The target
// is 1 - smoothing on the label, and smoothing spread over all classes. The first pass keeps a running maximum, and
// rescales its sum of exponentials whenever that grows, so a row may have any length; the second finds the row in cache.
//
// Each row counts shares[row] times, or 1/rows if shares is null. Each block leaves the total of its rows in losses, and
// grad gets the gradient times *scale. Those three may be null too.
#include "in_range.cuh"
#include "row.cuh"

constexpr int kLanes = LANES, kAhead = AHEAD;  // a thread has so many quads in flight
constexpr bool kAligned = ALIGNED;
constexpr Real kLargest = sizeof(Real) == 4 ? 3.40282346e38 : 1.7976931348623157e308;

// The hardware's own exponential is out by about as much as rounding x to 24 bits, which 16-bit logits cannot notice.
__device__ inline Real exponential(Real x) { return sizeof(T) == 2 ? __expf(x) : exp(x); }

extern "C" __global__ void __launch_bounds__(1024)
    cross_entropy_rows(long long rows, int classes, Real smoothing, long long record, const T* __restrict__ logits,
                       const long long* __restrict__ labels, const Real* __restrict__ shares,
                       const Real* __restrict__ scale, Real* __restrict__ losses, T* __restrict__ grad) {
  __shared__ Real maxima[32], sums[32], totals[32], of_block[32];
  Real loss = 0;
  for (long long first = (long long)blockIdx.x * blockDim.y; first < rows; first += (long long)gridDim.x * blockDim.y) {
    long long row = first + threadIdx.y, given = row < rows ? labels[row] : 0;
    int length = row < rows ? classes : 0;  // a row too many still takes part in the shuffles and barriers
    Real share = shares && row < rows ? shares[row] : 1 / Real(rows);
    const T* x = logits + row * classes;
    Quad<T> quads[kAhead];
    auto fetch = [&](int at) {
#pragma unroll
      for (int q = 0; q < kAhead; q++) quads[q] = read(x, at + 4 * q * kLanes, length, kAligned);
    };

    Real most = -kLargest;  // it stays finite, since ∞ - ∞ is NaN
    // Smoothing needs the logits' mean. It is measured from the first, so that a large offset costs no digits.
    Real sum = 0, total = 0, origin = smoothing > 0 && length > 0 && isfinite(Real(x[0])) ? Real(x[0]) : 0;
    for (int at = 4 * threadIdx.x; at < length; at += 4 * kAhead * kLanes) {
      fetch(at);
      Real before = most, v[4 * kAhead];
#pragma unroll
      for (int i = 0; i < 4 * kAhead; i++) {
        bool exists = at + i / 4 * 4 * kLanes + (kAligned ? 0 : i % 4) < length;
        v[i] = exists ? Real(quads[i / 4][i % 4]) : -infinity();
        if (exists) total += v[i] - origin;
        most = max(most, v[i]);
      }
      most = min(most, kLargest);
      sum *= exponential(before - most);
#pragma unroll
      for (int i = 0; i < 4 * kAhead; i++) sum += exponential(v[i] - most);
    }
    int label = in_range(given, classes, record);
    Real chosen = threadIdx.x == 0 && length > 0 ? Real(x[label]) : 0;
    Real greatest = row_max(most, kLanes, maxima);
    sum = row_sum(sum * exponential(most - greatest), kLanes, sums);
    if (smoothing > 0) total = row_sum(total, kLanes, totals);

    if (threadIdx.x == 0 && length > 0 && share != 0) {
      Real below = greatest - chosen;
      if (smoothing > 0) below = (1 - smoothing) * below + smoothing * (greatest - origin - total / classes);
      loss += share * (below + log(sum));
    }
    if (!grad) continue;
    Real factor = scale ? share * *scale : share, inverse = 1 / sum, spread = smoothing > 0 ? smoothing / classes : 0;
    for (int at = 4 * threadIdx.x; at < length; at += 4 * kAhead * kLanes) {
      if (classes > 4 * kAhead * kLanes) fetch(at);  // a short row is still in the registers
#pragma unroll
      for (int q = 0; q < kAhead; q++) {
        int place = at + 4 * q * kLanes;
#pragma unroll
        for (int k = 0; k < 4; k++) {
          Real target = k == label - place ? 1 - smoothing + spread : spread;
          quads[q][k] = T(fma(exponential(Real(quads[q][k]) - greatest), inverse, -target) * factor);
        }
        write(grad + row * classes, place, length, kAligned, share == 0 ? Quad<T>{} : quads[q]);
      }
    }
  }
  loss = row_sum(loss, kLanes * blockDim.y, of_block);
  if (losses && threadIdx.x == 0 && threadIdx.y == 0) losses[blockIdx.x] = loss;
}
