// The sum, mean or standard deviation of the window that ends at each element. A thread takes the windows that end in one
// chunk. They share a core, so each costs only one more element at either end:
//
//   . . . . . . . . c c c c c c c c c c c c | c . . . . . . . .
//   older elements, gathered leftwards        the chunk, gathered rightwards
//
// In a long window, the `skipped` elements just before the chunk are not read: whole chunks' totals stand for them. The
// compiler is told by SKIPS whether there are any, and by WIDE whether an index needs 64 bits: the kernel is bound by its
// instructions as much as by memory.
#include "rolling.cuh"

#if WIDE
using Index = long long;
#else
using Index = int;
#endif
constexpr bool kSkips = SKIPS;
constexpr int kTile = kThreads * kChunk;
constexpr int kReach = kThreads;  // the most that a window holds, apart from what is skipped

// stage copies to shared memory the tile that starts at `first`, and `reach` elements before it, as far as they exist.
__device__ void stage(T* tile, const T* in, Index first, int reach, Index count) {
  T x[kChunk + 1];  // all the loads are in flight together
  int start = int(threadIdx.x) - kReach;
  Index at = first + start;
  if (first >= kReach && first + kTile <= count) {
#pragma unroll
    for (int k = 0; k <= kChunk; k++) x[k] = k > 0 || start >= -reach ? (in + at)[k * kThreads] : 0;
  } else {
#pragma unroll
    for (int k = 0; k <= kChunk; k++, at += kThreads) x[k] = at >= 0 && at < count ? in[at] : 0;
  }
#pragma unroll
  for (int k = 0; k <= kChunk; k++) tile[start + k * kThreads] = x[k];
}

// foresee asks for a later block's tile to be brought to the L2 cache, so that memory is kept busy while this block computes.
// kLead is about as many blocks as a large card runs at once. Doubles were measured to gain nothing.
constexpr int kLead = 512, kLine = 128 / sizeof(T);
__device__ void foresee(const T* in, Index first, Index count) {
  Index at = first + threadIdx.x * kLine;
  if (sizeof(T) == 4 && threadIdx.x < kTile / kLine && at < count) asm volatile("prefetch.global.L2 [%0];" ::"l"(in + at));
}

// deviation takes count·squares - sum², and 1 / (count·(count - correction)). It passes a NaN on.
__device__ T deviation(double spread, double share) {
  if (sizeof(T) == 8) return spread <= 0 ? 0 : sqrt(spread * share);
  // For a float, one Newton step on the card's estimate is enough. The anchor is in the window, so the spread is too large to
  // be rounded below 0. At 0 the estimate would be infinite, and a trace that no float can show prevents that.
  double quarter = fma(spread, 0.25 * share, 1e-200), inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(quarter));
  double half = quarter * inverse;
  return half * fma(-half, inverse, 3.0);
}

// Windows is a thread's work. own[0] is the first element of its chunk, and before[-1] the last that is not skipped.
struct Windows {
  const T *own, *before;
  int owned, older;  // how many of each the row has, and a window can hold
  int reach, least;
  int correction;  // -1 asks for the sum, and -2 for the mean
  bool only_full;

  __device__ double share_of(double n) const { return 1 / (correction < 0 ? n : n * (n - correction)); }
  __device__ double level(double n, double anchor, double sum, double share) const {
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
      // 0 times an infinite sum is NaN. A test would become a branch, and the windows could then not overlap.
      result[k] = Level ? T(fma(0.0, sum, level(n, m.anchor, sum, share))) : deviation(fma(n, squares, -sum * sum), share);
    }
    if (first_full > 0)
#pragma unroll
      for (int k = 0; k < kChunk; k++)
        if (k < first_full) result[k] = nanf("");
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
                : correction < 0                         ? T(level(n, m.anchor, m.sum, share))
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
  __shared__ T tiles[1 + kSkips][kReach + kTile];
  T *close_by = tiles[0] + kReach, *far_off = tiles[kSkips] + kReach;

  // A block's chunks lie side by side in memory, though they may belong to many rows, and each row's last is short.
  Index count = rows * length, chunks = (Index(length) + kChunk - 1) / kChunk, shortfall = chunks * kChunk - Index(length);
  auto row_of = [&](Index chunk) { return WIDE ? chunk / chunks : Index(unsigned(chunk) / unsigned(chunks)); };
  auto start_of = [&](Index chunk) { return chunk * kChunk - row_of(chunk) * shortfall; };
  Index chunk = Index(blockIdx.x) * kThreads, first = start_of(chunk), skip = kSkips ? skipped : 0;
  int reach = window - skip;
  stage(close_by, in, first, reach, count);
  if (kSkips) stage(far_off, in, first - skip, reach, count);
  foresee(in, first + kLead * kTile, count);

  int size = min(start_of(chunk + kThreads), count) - first;
  chunk += threadIdx.x;
  int place = start_of(chunk) - first;
  Index row = row_of(chunk);
  chunk -= row * chunks;
  int owned = place < size ? min(Index(length) - chunk * kChunk, Index(kChunk)) : 0;
  int older = max(min(chunk * kChunk - skip, Index(reach - 1)), Index(0));
  Moments middle;
  if (kSkips && owned) middle = span(totals, above, row, chunks, chunk, int(skipped) / kChunk);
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
