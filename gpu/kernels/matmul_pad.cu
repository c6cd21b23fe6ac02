// Wide loads, cp.async and TMA move aligned vectors of 16 bytes, and a matrix 4097 wide has none. This copies an operand of any strides to
// rows of `padded` elements, which end in zeros. It reads each element once, where the product will read it many times.
#include "matmul.cuh"

constexpr int kTogether = sizeof(T) == 2 ? 2 : 1, kSteps = 4;  // elements in a store, and stores by a thread

// A warp takes a stretch of one row. A block's warps take neighbouring rows, which share their sectors if this is a transpose.
extern "C" __global__ void matmul_pad(const T* from, Index batch_stride, Index row_stride, Index stride,  //
                                      unsigned batches, unsigned rows, unsigned length, unsigned padded, T* to) {
  constexpr unsigned kStretch = 32 * kTogether * kSteps;
  unsigned stretches = (padded + kStretch - 1) / kStretch;
  unsigned row = blockIdx.x / stretches * (blockDim.x / 32) + threadIdx.x / 32, first = blockIdx.x % stretches * kStretch + threadIdx.x % 32 * kTogether;
  allow_next();
  if (row >= batches * rows) return;
  from += row / rows * batch_stride + row % rows * row_stride, to += Index(row) * padded;
  Run<T, kTogether> runs[kSteps] = {};
#pragma unroll
  for (int i = 0; i < kSteps * kTogether; i++) {
    unsigned at = first + i / kTogether * 32 * kTogether + i % kTogether;
    if (at < length) runs[i / kTogether].at[i % kTogether] = from[at * stride];
  }
#pragma unroll
  for (int i = 0; i < kSteps; i++) {
    unsigned at = first + i * 32 * kTogether;
    if (at < padded) *reinterpret_cast<Run<T, kTogether>*>(to + at) = runs[i];
  }
}
