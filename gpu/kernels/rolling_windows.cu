// The sum, mean or standard deviation of the window that ends at each element. A thread takes the windows that end in one
// chunk. They share a core, so each costs only one more element at either end:
//
//   . . . . . . . . c c c c c c c c c c c c | c . . . . . . . .
//   older elements, gathered leftwards        the chunk, gathered rightwards
//
// In a long window, the `skipped` elements just before the chunk are not read: whole chunks' totals stand for them.
#include "rolling.cuh"

constexpr int kTile = kThreads * kChunk;
constexpr int kReach = kThreads;  // the most that a window holds, apart from what is skipped

// stage copies a tile's elements from low up to high to shared memory. low is at least -kReach.
__device__ void stage(T* tile, const T* in, int low, int high) {
  T x[kChunk + 1];  // all the loads are in flight together
  int start = int(threadIdx.x) - kReach;
  in += start, tile += start, low -= start, high -= start;
#pragma unroll
  for (int k = 0; k <= kChunk; k++) x[k] = k * kThreads >= low && k * kThreads < high ? in[k * kThreads] : 0;
#pragma unroll
  for (int k = 0; k <= kChunk; k++) tile[k * kThreads] = x[k];
}

// deviation takes count·squares - sum², and 1 / (count·(count - correction)).
__device__ T deviation(double spread, double share) {
  double variance = spread * share, inverse;
  if (sizeof(T) == 8) return variance <= 0 ? 0 : sqrt(variance);
  // For a float, one Newton step on the card's estimate is enough.
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(variance));
  double rough = variance * inverse;
  return fmaxf(fma(fma(-rough, rough, variance), 0.5 * inverse, rough), 0);  // of 0 this is NaN, which fmaxf drops
}

// Windows is a thread's work. own[0] is the first element of its chunk, and before[-1] the last that is not skipped.
struct Windows {
  const T *own, *before;
  int owned, older;  // how many of each the row has, and a window can hold
  int reach, least;
  int correction;  // -1 asks for the sum, and -2 for the mean
  bool only_full;

  __device__ double share_of(double n) const { return 1 / (correction < 0 ? n : n * (n - correction)); }
  __device__ T level(double n, double anchor, double sum, double share) const {
    return correction == -1 ? fma(n, anchor, sum) : fma(sum, share, anchor);
  }

  // whole tests and counts nothing, and one anchor serves all the windows, since it is in the core. A window that lacks
  // an element gets NaN. That is right if only full windows are wanted; if not, it returns false.
  template <bool Level>
  __device__ bool whole(Moments m, T (&result)[kChunk]) const {
    int count = m.count + reach;
    if (reach < kChunk || (!only_full && older < reach - 1)) return false;
    int first_full = count < least || count <= correction ? kChunk : reach - 1 - older;
    if (m.count == 0) m.anchor = own[0];
    m.add_present(own[0]);
#pragma unroll 4
    for (int j = 1; j <= reach - kChunk; j++) m.add_present(before[-j]);
    Moments left[kChunk], right = {m.anchor};
#pragma unroll
    for (int k = kChunk - 1; k >= 0; k--) {
      left[k] = m;
      if (k > 0) m.add_present(before[k - reach]);
    }
    double n = count, share = share_of(n);
#pragma unroll
    for (int k = 0; k < kChunk; k++) {
      if (k > 0) right.add_present(own[k]);
      double sum = left[k].sum + right.sum, squares = left[k].squares + right.squares;
      T value = Level ? level(n, m.anchor, sum, share) : deviation(fma(n, squares, -sum * sum), share);
      result[k] = k >= first_full && isfinite(sum) ? value : T(nanf(""));
    }
    return only_full || isfinite(m.sum + right.sum);
  }

  // any takes windows that lack elements, and windows that are too short to have a core.
  __device__ void any(Moments core, T (&result)[kChunk]) const {
    int shared = max(min(reach - kChunk, older), 0);
    for (int j = 1; j <= shared; j++) core.add(before[-j]);
#pragma unroll 1
    for (int k = 0; k < owned; k++) {
      Moments m = core;
#pragma unroll 1
      for (int j = max(k - reach + 1, 0); j <= k; j++) m.add(own[j]);
#pragma unroll 1
      for (int j = shared + 1; j <= min(reach - 1 - k, older); j++) m.add(before[-j]);
      double n = m.count, share = share_of(n);
      T value = m.count < least || m.count <= correction ? T(nanf(""))
                : correction < 0                         ? level(n, m.anchor, m.sum, share)
                                                         : deviation(fma(n, m.squares, -m.sum * m.sum), share);
#pragma unroll
      for (int i = 0; i < kChunk; i++)  // result[k] would move the array out of registers
        if (i == k) result[i] = value;
    }
  }
};

extern "C" __global__ void __launch_bounds__(kThreads, sizeof(T) == 4 ? 4 : 2)
    rolling_windows(long long rows, long long length, long long window, long long skipped, long long least,
                    long long correction, const T* __restrict__ in, const Moments* __restrict__ totals,
                    const Moments* __restrict__ above, T* __restrict__ out) {
  __shared__ T tiles[2][kReach + kTile];
  T *close_by = tiles[0] + kReach, *far_off = tiles[skipped ? 1 : 0] + kReach;

  // A block's chunks lie side by side in memory, though they may belong to many rows, and each row's last is short.
  long long chunks = chunks_in(length), chunk = (long long)blockIdx.x * kThreads, row = chunk / chunks;
  chunk -= row * chunks;
  long long first = row * length + chunk * kChunk;
  int in_first_row = min(chunks - chunk, kThreads + 1LL), in_each_row = min(chunks, kThreads + 1LL);
  int shortfall = chunks * kChunk - length, reach = window - skipped;
  auto rows_before = [&](int thread) {
    return thread < in_first_row ? 0 : in_each_row > kThreads ? 1 : 1 + (thread - in_first_row) / in_each_row;
  };
  int size = min(rows * length - first, (long long)(kTile - rows_before(kThreads) * shortfall));
  stage(close_by, in + first, -min(first, (long long)reach), size);
  if (skipped) stage(far_off, in + (first - skipped), max(min(skipped - first, (long long)kTile), -(long long)reach), size);

  int rows_on = rows_before(threadIdx.x), place = threadIdx.x * kChunk - rows_on * shortfall;
  row += rows_on, chunk += threadIdx.x - rows_on * chunks;
  int owned = place < size ? min(length - chunk * kChunk, (long long)kChunk) : 0;
  int older = max(min(chunk * kChunk - skipped, reach - 1LL), 0LL);
  Moments middle;
  if (skipped && owned) middle = span(totals, above, row, chunks, chunk, int(skipped) / kChunk);
  __syncthreads();

  T result[kChunk];
  Windows windows = {close_by + place, far_off + place, owned, older, reach, int(least), int(correction), least >= window};
  if (owned && !(correction < 0 ? windows.whole<true>(middle, result) : windows.whole<false>(middle, result)))
    windows.any(middle, result);

  // The results leave through shared memory too, so that a warp writes neighbours.
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kChunk; k++)
    if (k < owned) close_by[place + k] = result[k];
  __syncthreads();
  out += first;
#pragma unroll
  for (int k = 0; k < kChunk; k++)
    if (int i = k * kThreads + threadIdx.x; i < size) out[i] = close_by[i];
}
