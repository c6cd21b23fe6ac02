// How the two norm kernels lay a row over registers. The compiler is told the shape, so that nothing is spent on quads
// that do not exist: a row has LANES threads, each of which holds QUADS quads, and a block has ROWS rows.
#pragma once
#include "row.cuh"

constexpr int kLanes = LANES, kQuads = QUADS, kRows = ROWS;
constexpr bool kAligned = ALIGNED;
constexpr bool kCentred = CENTRED;  // layer norm takes the mean away, and RMS norm does not

// Moments is what the forward kernel keeps of a row for the backward one.
struct alignas(2 * sizeof(Real)) Moments {
  Real mean, scale;
};

// place_of is where a thread's qth quad starts. Neighbouring threads have neighbouring quads.
__device__ inline int place_of(int q) { return 4 * (q * kLanes + threadIdx.x); }

// Part is one thread's part of a row.
template <class E>
struct Part {
  Quad<E> quad[kQuads];

  __device__ void read_from(const E* row, int length) {
#pragma unroll
    for (int q = 0; q < kQuads; q++) quad[q] = read(row, place_of(q), length, kAligned);
  }
  __device__ void write_to(E* row, int length) {
#pragma unroll
    for (int q = 0; q < kQuads; q++) write(row, place_of(q), length, kAligned, quad[q]);
  }
  __device__ E& operator[](int i) { return quad[i / 4][i % 4]; }
};

constexpr int kEach = 4 * kQuads;

// exists reports whether element i of a thread's part is inside the row.
__device__ inline bool exists(int i, int length) { return place_of(i / 4) + (kAligned ? 0 : i % 4) < length; }
