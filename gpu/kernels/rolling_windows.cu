// The sum or standard deviation of the window that ends at each element. A thread takes the windows that end in one
// chunk. They share a core, so each costs only one more element at either end:
//
//   . . . . . . . . c c c c c c c c c c c c | c . . . . . . . .
//   older elements, gathered leftwards        the chunk, gathered rightwards
//
// In a long window, the `skipped` elements just before the chunk are not read: whole chunks' totals stand for them.
#include "rolling.cuh"

constexpr int kTile = kThreads * kChunk;
constexpr int kReach = kThreads;  // the most that a window holds, apart from what is skipped

// stage copies a tile, and so many elements before it, to shared memory.
__device__ void stage(T* tile, const T* in, long long first, long long end, int before) {
  int low = max(-first, -(long long)before), high = max(min(end - first, (long long)kTile), (long long)low);
  in += first;
#pragma unroll
  for (int k = 0; k <= kChunk; k++)
    if (int i = k * kThreads + int(threadIdx.x) - kReach; i >= low && i < high) tile[i] = in[i];
}

// root is the square root, to the precision of T. For a float, one Newton step on the card's estimate is enough.
__device__ double root(double x) {
  if (sizeof(T) == 8) return sqrt(x);
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  double rough = x * inverse;
  return fma(fma(-rough, rough, x), 0.5 * inverse, rough);
}

// Windows is a thread's work. own[0] is the first element of its chunk, and before[-1] the last that is not skipped.
struct Windows {
  const T *own, *before;
  int owned, older;  // how many of each the row has, and a window can hold
  int reach, least;
  int correction;  // a negative one asks for the sum

  __device__ int shared() const { return min(reach - kChunk, older); }
  __device__ double share_of(int count) const { return 1 / (double(count) * (count - correction)); }

  __device__ T statistic(Moments m, double share) const {
    if (m.count < least || m.count <= correction) return nanf("");
    if (correction < 0) return fma(double(m.count), m.anchor, m.sum);
    double variance = fma(double(m.count), m.squares, -m.sum * m.sum) * share;
    return variance <= 0 ? 0 : T(root(variance));
  }

  // around finishes a core that has its anchor, of which so many older elements have been taken. If nothing is Missing
  // it need not test or count, which is most of the work; it returns false if that proves untrue.
  template <bool Missing>
  __device__ bool around(Moments m, int taken, T (&result)[kChunk]) const {
    auto add = [](Moments& to, T x) {
      if (!Missing || isfinite(x)) to.add_present(x);
    };
    int count = m.count - taken + reach - 1;
#pragma unroll 4
    for (int j = taken + 1; j <= shared(); j++) add(m, before[-j]);
    Moments left[kChunk], right = {m.anchor};
#pragma unroll
    for (int k = kChunk - 1; k >= 0; k--) {
      left[k] = m;
      if (k > 0 && (!Missing || reach - k <= older)) add(m, before[k - reach]);
    }
    double share = Missing ? 0 : share_of(count);
#pragma unroll
    for (int k = 0; k < kChunk; k++) {
      if (k > 0 && (!Missing || k < owned)) add(right, own[k]);
      if (Missing) count = left[k].count + right.count, share = share_of(count);
      result[k] = statistic({m.anchor, left[k].sum + right.sum, left[k].squares + right.squares, count}, share);
    }
    return isfinite(m.sum + right.sum);
  }

  __device__ void compute(Moments core, T (&result)[kChunk]) const {
    // The anchor must be in every one of the windows, so it is the first element of the core that is present.
    core.add(own[0]);
    int taken = 0;
    while (core.count == 0 && taken < shared()) core.add(before[-++taken]);
    if (core.count > 0 && reach >= kChunk) {
      if (taken > 0 || owned < kChunk || older < reach - 1 || !around<false>(core, 0, result)) around<true>(core, taken, result);
      return;
    }
    // The windows are too short to share a core, or all of it is missing.
#pragma unroll
    for (int k = 0; k < kChunk; k++) {
      Moments m;
#pragma unroll 1
      for (int j = max(k - reach + 1, 0); j <= k && j < owned; j++) m.add(own[j]);
#pragma unroll 1
      for (int j = taken + 1; j <= min(reach - 1 - k, older); j++) m.add(before[-j]);
      result[k] = statistic(m, share_of(m.count));
    }
  }
};

extern "C" __global__ void __launch_bounds__(kThreads, sizeof(T) == 4 ? 4 : 2)
    rolling_windows(long long rows, long long length, long long window, long long skipped, long long least,
                    long long correction, const T* __restrict__ in, const Moments* __restrict__ totals,
                    const Moments* __restrict__ above, T* __restrict__ out) {
  __shared__ T near_tile[kReach + kTile], far_tile[kReach + kTile];
  // A block's chunks lie side by side in memory, though they may belong to many rows.
  long long chunks = chunks_in(length), first_chunk = (long long)blockIdx.x * kThreads, first_row = first_chunk / chunks;
  first_chunk -= first_row * chunks;
  auto locate = [&](int thread, long long& row, long long& chunk) {
    row = first_row, chunk = first_chunk + thread;
    if (chunk >= chunks) {
      int rows_on = chunks > kThreads ? 1 : int(chunk) / int(chunks);
      row += rows_on, chunk -= rows_on * chunks;
    }
    return row * length + chunk * kChunk;
  };
  long long row, chunk, first = locate(0, row, chunk), end = min(locate(kThreads, row, chunk), rows * length);
  int place = kReach + int(locate(threadIdx.x, row, chunk) - first), reach = window - skipped;
  int owned = row < rows ? min(length - chunk * kChunk, (long long)kChunk) : 0;
  stage(near_tile + kReach, in, first, end, reach);
  if (skipped && end > skipped) stage(far_tile + kReach, in, first - skipped, end - skipped, reach);
  Moments middle;
  if (skipped && owned) middle = span(totals, above, row, chunks, chunk, skipped / kChunk);
  __syncthreads();

  T result[kChunk];
  if (owned) {
    int older = max(min(chunk * kChunk - skipped, reach - 1LL), 0LL);
    const T* before = (skipped ? far_tile : near_tile) + place;
    Windows{near_tile + place, before, owned, older, reach, int(least), int(correction)}.compute(middle, result);
  }

  // The results leave through shared memory too, so that a warp writes neighbours.
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kChunk; k++)
    if (k < owned) near_tile[place + k] = result[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kChunk; k++)
    if (int i = k * kThreads + threadIdx.x; i < int(end - first)) out[first + i] = near_tile[kReach + i];
}
