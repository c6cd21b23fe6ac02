// The sum or standard deviation of the window that ends at each element. A thread takes the windows that end in one
// chunk. They share a core, so each costs only one more element at either end:
//
//   . . . . . . . . c c c c c c c c c c c c | c . . . . . . . .
//   older elements, gathered leftwards        the chunk, gathered rightwards
//
// In a long window, the `skipped` elements just before the chunk are not read: whole chunks' totals stand for them.
#include "rolling.cuh"

constexpr int kTile = kThreads * kChunk;
constexpr int kReach = 64;  // the most that a window holds, apart from what is skipped

// stage copies a tile, and the kReach elements before it, to shared memory.
__device__ void stage(T* tile, const T* in, long long first, long long end) {
  int low = max(-first, -(long long)kReach), high = min(end - first, (long long)kTile);
  in += first;
#pragma unroll
  for (int k = 0; k <= kChunk; k++)
    if (int i = k * kThreads + int(threadIdx.x) - kReach; i >= low && i < high) tile[i] = in[i];
}

// A negative correction asks for the sum.
__device__ T statistic(Moments m, int least, int correction) {
  double n = m.count;
  if (m.count < least || m.count <= correction) return nanf("");
  if (correction < 0) return fma(n, m.anchor, m.sum);
  double spread = fma(n, m.squares, -m.sum * m.sum), divisor = n * (n - correction);
  if (spread <= 0) return 0;
  if (sizeof(T) == 8) return sqrt(spread / divisor);
  return spread * rsqrt(spread * divisor);  // quicker, and a float's square leaves room for the product
}

extern "C" __global__ void __launch_bounds__(kThreads, 3)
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
  int place = kReach + int(locate(threadIdx.x, row, chunk) - first);
  stage(near_tile + kReach, in, first, end);
  if (skipped && end > skipped) stage(far_tile + kReach, in, first - skipped, end - skipped);
  __syncthreads();

  const T *own = near_tile + place, *before = (skipped ? far_tile : near_tile) + place;
  int reach = window - skipped, owned = row < rows ? min(length - chunk * kChunk, (long long)kChunk) : 0;
  int older = owned ? max(min(chunk * kChunk - skipped, reach - 1LL), 0LL) : 0;  // how many of them the row has
  int shared = min(reach - kChunk, older);                                       // and how many of those are in the core

  // The anchor must be in every one of the windows, so it is the first element of the core that is present.
  Moments m;
  if (skipped && owned) m = span(totals, above, row, chunks, chunk, skipped / kChunk);
  if (owned) m.add(own[0]);
  int taken = 0;
  while (m.count == 0 && taken < shared) m.add(before[-++taken]);

  T result[kChunk];
  if (m.count > 0 && reach >= kChunk) {
#pragma unroll 4
    for (int j = taken + 1; j <= shared; j++) m.add_anchored(before[-j]);
    Moments left[kChunk], right = {m.anchor};
#pragma unroll
    for (int k = kChunk - 1; k >= 0; k--) {
      left[k] = m;
      if (k > 0 && reach - k <= older) m.add_anchored(before[k - reach]);
    }
#pragma unroll
    for (int k = 0; k < kChunk; k++) {
      if (k > 0 && k < owned) right.add_anchored(own[k]);
      Moments both = {m.anchor, left[k].sum + right.sum, left[k].squares + right.squares, left[k].count + right.count};
      result[k] = statistic(both, least, correction);
    }
  } else {  // the windows are too short to share a core, or all of it is missing
#pragma unroll
    for (int k = 0; k < kChunk; k++) {
      m = {};
#pragma unroll 1
      for (int j = max(k - reach + 1, 0); j <= k && j < owned; j++) m.add(own[j]);
#pragma unroll 1
      for (int j = max(shared, 0) + 1; j <= min(reach - 1 - k, older); j++) m.add(before[-j]);
      result[k] = statistic(m, least, correction);
    }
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
