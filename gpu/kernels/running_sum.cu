// Running sums that restart at the head of each row, and wherever `restarts` marks a column. The compiler is given
// ELEMENT, their type.
//
// A stretch of elements is summed up by two facts: whether it holds a restart, and its sum since the last one. Joining
// stretches is associative, so it can be done as a tree: within a thread, a warp, a block, and then over the blocks.
// A block goes through its span a tile at a time. If that is whole rows, it needs nothing from the others. Long rows take
// two launches. The first leaves each span's two facts, whose running sums (this kernel again, on a small part of the
// data) are what the second carries into each span.
//
// Nothing is atomic, so the bits are the same in every run, and one long segment costs what many short ones do.
#include "early.cuh"

using T = ELEMENT;
constexpr int kThreads = 256, kEach = 4, kTile = kThreads * kEach, kWarp = 32;

struct Stretch {
  T sum = 0;
  bool restarted = false;
};

__device__ inline float add(float a, float b) { return a + b; }
__device__ inline double add(double a, double b) { return a + b; }
__device__ inline long long add(long long a, long long b) { return (unsigned long long)a + b; }  // wraps

__device__ Stretch join(Stretch a, Stretch b) {
  return {b.restarted ? b.sum : add(a.sum, b.sum), a.restarted || b.restarted};
}

__device__ Stretch from_lane_below(Stretch s, int distance) {
  return {__shfl_up_sync(~0u, s.sum, distance), __shfl_up_sync(~0u, int(s.restarted), distance) != 0};
}

// preceding joins the stretches of the threads before this one. The whole block must call it.
__device__ Stretch preceding(Stretch mine) {
  __shared__ T warp_sum[kThreads / kWarp];
  __shared__ bool warp_restarted[kThreads / kWarp];
  int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  for (int distance = 1; distance < kWarp; distance *= 2) {
    Stretch below = from_lane_below(mine, distance);
    if (lane >= distance) mine = join(below, mine);
  }
  if (lane == kWarp - 1) warp_sum[warp] = mine.sum, warp_restarted[warp] = mine.restarted;
  __syncthreads();
  Stretch before, in_warp = from_lane_below(mine, 1);
  for (int w = 0; w < warp; w++) before = join(before, {warp_sum[w], warp_restarted[w]});
  return lane == 0 ? before : join(before, in_warp);
}

// With `span_restarted` it writes only each span's facts, the sum to `out`. `restarts` and `carries` may be null. If the
// compiler is told DOWN, the "rows" are the columns of matrices of the given width.
extern "C" __global__ void __launch_bounds__(kThreads)
    running_sum(long long count, long long length, long long width, long long span, const T* in, const bool* restarts,
                const T* carries, T* out, bool* span_restarted) {
  __shared__ __align__(16) T sums[kTile];
  await_earlier();
  auto place = [&](long long i) { return DOWN ? (i / length / width * length + i % length) * width + i / length % width : i; };
  Stretch carry;
  if (carries && blockIdx.x > 0) carry.sum = carries[blockIdx.x - 1];
  for (long long tile = blockIdx.x * span, end = min(tile + span, count); tile < end; tile += kTile) {
    long long first = tile + threadIdx.x * kEach, column = first % length;
    T x[kEach];
#pragma unroll
    for (int k = 0; k < kEach; k++) x[k] = first + k < end ? in[place(first + k)] : 0;
    Stretch upto[kEach], mine;
#pragma unroll
    for (int k = 0; k < kEach; k++) {
      if (first + k < end) mine = join(mine, {x[k], column == 0 || (restarts && restarts[column])});
      upto[k] = mine;
      if (++column == length) column = 0;
    }

    // The sums leave through shared memory, so that a warp writes neighbours.
    Stretch before = preceding(mine);
#pragma unroll
    for (int k = 0; k < kEach; k++) sums[threadIdx.x * kEach + k] = join(carry, join(before, upto[k])).sum;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kEach; k++)
      if (int i = k * kThreads + threadIdx.x; !span_restarted && tile + i < end) out[place(tile + i)] = sums[i];
    carry = {sums[kTile - 1], carry.restarted || before.restarted || mine.restarted};  // only the last thread knows of all restarts
  }
  if (span_restarted && threadIdx.x == kThreads - 1) out[blockIdx.x] = carry.sum, span_restarted[blockIdx.x] = carry.restarted;
}
