// The indices of a mask's true elements, in order, along each of RANK axes.
//
// The kernel runs twice. The first launch counts each tile's. Their running sums tell the second where each tile's part
// of the list ends, and within a tile a ballot tells each thread how many come before its own.
#include "ranks.cuh"

constexpr int kThreads = 256, kWarps = kThreads / 32, kEach = 16;

struct Shape {
  long long size[RANK];
};

// Where the rank is even, two indices go in one store.
struct alignas(RANK % 2 ? 8 : 16) Indices {
  long long along[RANK];
};

__device__ Indices unravel(unsigned long long position, const Shape& shape) {
  Indices at;
#pragma unroll
  for (int axis = RANK - 1; axis > 0; axis--) {
    unsigned long long rest = position / shape.size[axis];
    at.along[axis] = position - rest * shape.size[axis], position = rest;
  }
  at.along[0] = position;
  return at;
}

// With no `ends` it writes each tile's count to `out`.
extern "C" __global__ void __launch_bounds__(kThreads)
    list_true(long long count, Shape shape, const bool* __restrict__ mask, const long long* __restrict__ ends, long long* __restrict__ out) {
  __shared__ int in_warp[kWarps];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, found = 0;
  long long first = ((long long)blockIdx.x * kWarps + warp) * 32 * kEach + lane;
  bool mine[kEach];
  unsigned ballots[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) mine[k] = first + 32 * k < count && mask[first + 32 * k];
#pragma unroll
  for (int k = 0; k < kEach; k++) found += __popc(ballots[k] = __ballot_sync(~0u, mine[k]));
  if (lane == 0) in_warp[warp] = found;
  __syncthreads();

  int from_here = 0;  // in this warp and the later ones
  for (int w = warp; w < kWarps; w++) from_here += in_warp[w];
  if (!ends) {
    if (threadIdx.x == 0) out[blockIdx.x] = from_here;
    return;
  }
  Indices* list = (Indices*)out + (ends[blockIdx.x] - from_here);
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    if (mine[k]) list[__popc(ballots[k] & lanes_below())] = unravel(first + 32 * k, shape);
    list += __popc(ballots[k]);
  }
}
