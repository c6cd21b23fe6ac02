// What the kernels that work along rows share. A row belongs to some neighbouring threads, its lanes: a power of two
// within a warp, or several whole warps. The compiler is given ELEMENT, the type stored, and REAL, the type computed in.
#pragma once
using Index = int;
#include "elements.cuh"
#include "quad.cuh"

using T = ELEMENT;
using Real = REAL;

__device__ inline Real infinity() { return __int_as_float(0x7f800000); }

// across_row combines one value from each lane, and gives all of them the result. Every thread of the block must call
// it, and a barrier must pass before the same cells are used again.
template <class Combine>
__device__ Real across_row(Real v, int lanes, Real (&of_warp)[32], Real identity, Combine combine) {
  for (int apart = min(lanes, 32) / 2; apart > 0; apart /= 2) v = combine(v, __shfl_xor_sync(~0u, v, apart));
  int warps = lanes / 32, thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (warps <= 1) return v;
  if (thread % 32 == 0) of_warp[thread / 32] = v;
  __syncthreads();
  int span = 1 << (32 - __clz(warps - 1)), warp = thread & (span - 1);  // a power of two; if warps is not, the block is one row
  v = warp < warps ? of_warp[(thread / 32 & -span) + warp] : identity;
  for (int apart = span / 2; apart > 0; apart /= 2) v = combine(v, __shfl_xor_sync(~0u, v, apart));
  return v;
}

__device__ inline Real row_sum(Real v, int lanes, Real (&of_warp)[32]) {
  return across_row(v, lanes, of_warp, 0, [](Real a, Real b) { return a + b; });
}

// row_max drops a NaN.
__device__ inline Real row_max(Real v, int lanes, Real (&of_warp)[32]) {
  return across_row(v, lanes, of_warp, -infinity(), [](Real a, Real b) { return max(a, b); });
}

// read gives the quad at a place in a row, with zeros past its end. Aligned rows are whole quads.
template <class E>
__device__ Quad<E> read(const E* row, int at, int length, bool aligned) {
  if (!aligned) return gather(row + at, 1, length - at);
  return at < length ? load(row + at) : Quad<E>{};
}

template <class E>
__device__ void write(E* row, int at, int length, bool aligned, Quad<E> q) {
  if (!aligned)
    scatter(row + at, 1, length - at, q);
  else if (at < length)
    store(row + at, q);
}
