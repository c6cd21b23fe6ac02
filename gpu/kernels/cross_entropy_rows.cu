// The cross-entropy of rows of logits against labels, and its gradient, in one launch.
//
// A row's loss is log Σ exp(x) less the target's mean of x, and its gradient is softmax(x) less the target. The target
// is 1 - smoothing on the label, and smoothing spread over all classes. The first pass keeps a running maximum, and
// rescales its sum of exponentials whenever that grows, so a row may have any length; the second finds the row in cache.
//
// Each row counts shares[row] times, or 1/rows if shares is null. Each block leaves the total of its rows in losses.
// grad gets the gradient times *scale. Any of those three may be null.
#include "row.cuh"

extern "C" __global__ void __launch_bounds__(1024)
    cross_entropy_rows(long long rows, int classes, bool aligned, Real smoothing, const T* __restrict__ logits,
                       const long long* __restrict__ labels, const Real* __restrict__ shares,
                       const Real* __restrict__ scale, Real* __restrict__ losses, T* __restrict__ grad) {
  __shared__ Real maxima[32], sums[32], totals[32], of_block[32];
  const int lanes = blockDim.x;
  Real loss = 0;
  for (long long first = (long long)blockIdx.x * blockDim.y; first < rows; first += (long long)gridDim.x * blockDim.y) {
    long long row = first + threadIdx.y, label = row < rows ? labels[row] : 0;
    int length = row < rows ? classes : 0;  // a row too many still takes part in the shuffles and barriers
    Real share = shares && row < rows ? shares[row] : 1 / Real(rows);
    const T* x = logits + row * classes;

    Real most = sizeof(Real) == 4 ? -3.40282346e38 : -1.7976931348623157e308;  // finite, since ∞ - ∞ is NaN
    Real sum = 0, total = 0;
#pragma unroll 4
    for (int at = 4 * threadIdx.x; at < length; at += 4 * lanes) {
      Quad<T> q = read(x, at, length, aligned);
      Real before = most;
#pragma unroll
      for (int k = 0; k < 4; k++)
        if (at + k < length) most = max(most, Real(q[k]));
      sum *= exp(before - most);
#pragma unroll
      for (int k = 0; k < 4; k++)
        if (at + k < length) sum += exp(Real(q[k]) - most), total += Real(q[k]);
    }
    Real greatest = row_max(most, lanes, maxima);
    sum = row_sum(sum * exp(most - greatest), lanes, sums);
    if (smoothing > 0) total = row_sum(total, lanes, totals);

    if (threadIdx.x == 0 && length > 0 && share != 0) {
      Real own = label >= 0 && label < classes ? greatest - Real(x[label]) : __int_as_float(0x7fc00000);
      if (smoothing > 0) own = (1 - smoothing) * own + smoothing * (greatest - total / classes);
      loss += share * (own + log(sum));
    }
    if (!grad) continue;
    Real factor = scale ? share * *scale : share, inverse = 1 / sum, spread = smoothing / classes;
#pragma unroll 4
    for (int at = 4 * threadIdx.x; at < length; at += 4 * lanes) {
      Quad<T> q = read(x, at, length, aligned);
#pragma unroll
      for (int k = 0; k < 4; k++) {
        Real target = at + k == label ? 1 - smoothing + spread : spread;
        q[k] = T(share == 0 ? 0 : (exp(Real(q[k]) - greatest) * inverse - target) * factor);
      }
      write(grad + row * classes, at, length, aligned, q);
    }
  }
  loss = row_sum(loss, blockDim.x * blockDim.y, of_block);
  if (losses && threadIdx.x == 0 && threadIdx.y == 0) losses[blockIdx.x] = loss;
}
