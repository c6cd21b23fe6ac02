// Adds rows by index in one launch, where the index is short. sum_runs.cu is for a long one.
//
// A block makes some columns of one row of the result. It reads the whole index and lists the terms that go there; so
// nothing is sorted, and no two blocks write one place. Its threads are `lanes` across, and if that leaves several for a
// column, they share the list. The order of the additions is fixed, so every run gives the same bits.
#include "add_rows.cuh"
#include "early.cuh"
#include "in_range.cuh"
#include "ranks.cuh"

constexpr int kThreads = 256, kLongest = 4096;
constexpr int kEach = 4, kAhead = 4;  // a thread's columns, and its rows in flight

// list_terms returns how many places in the index hold `row`, and lists them. The whole block must call it.
__device__ int list_terms(const long long* index, int count, long long row, long long rows, long long record, short* list) {
  __shared__ int of_warp[kThreads / 32];
  unsigned mine = 0;  // a bit for each place that this thread has looked at
#pragma unroll 4
  for (int k = 0, j = threadIdx.x; j < count; k++, j += kThreads) mine |= (index[j] == row || index[j] == row - rows) << k;
  if (row == 0)  // one report of a bad index is enough
    for (int k = 0, j = threadIdx.x; j < count; k++, j += kThreads) mine |= (from_either_end(index[j], rows, record) == 0) << k;
  Counted listed = count_off(__popc(mine), of_warp);
  for (; mine; mine &= mine - 1) list[listed.before++] = (__ffs(mine) - 1) * kThreads + threadIdx.x;
  __syncthreads();
  return listed.all;
}

// `onto` is what the sums are added to, or null.
extern "C" __global__ void __launch_bounds__(kThreads)
    add_few_rows(long long count, long long width, long long rows, long long lanes, long long record, const T* terms,
                 const long long* index, const Real* onto, Real* out) {
  __shared__ short list[kLongest];
  __shared__ Total handed[kEach][kThreads];
  await_earlier();
  int shift = __ffs(lanes) - 1, across = lanes, ways = kThreads >> shift, way = threadIdx.x >> shift;
  int stretches = (int(width) + kEach * across - 1) / kEach >> shift, row = blockIdx.x / stretches;
  int first = blockIdx.x % stretches * kEach * across + (threadIdx.x & (across - 1)), left = width - first;
  Real start[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) start[k] = onto && way == 0 && k * across < left ? onto[row * width + first + k * across] : 0;

  int found = list_terms(index, count, row, rows, record, list);
  Total total[kEach] = {};
  for (int next = way; next < found; next += kAhead * ways) {
    Real term[kAhead][kEach] = {};
#pragma unroll
    for (int i = 0; i < kAhead && next + i * ways < found; i++) {
      const T* from = terms + list[next + i * ways] * width + first;
#pragma unroll
      for (int k = 0; k < kEach; k++)
        if (k * across < left) term[i][k] = Real(from[k * across]);
    }
#pragma unroll
    for (int i = 0; i < kAhead && next + i * ways < found; i++)
#pragma unroll
      for (int k = 0; k < kEach; k++) total[k] += term[i][k];
  }

  for (int half = ways / 2; half > 0; half /= 2) {
    if (half >= found) continue;  // those ways had no terms
#pragma unroll
    for (int k = 0; k < kEach; k++)
      if (way >= half && way < 2 * half) handed[k][threadIdx.x] = total[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kEach; k++)
      if (way < half) total[k] += handed[k][threadIdx.x + half * across];
  }
#pragma unroll
  for (int k = 0; k < kEach; k++)
    if (way == 0 && k * across < left) out[row * width + first + k * across] = Real(total[k]) + start[k];
}
