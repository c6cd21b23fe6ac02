// How the results of matmul_wgmma.cu leave. A lane holds pairs scattered over its warp's 16 rows, which would make poor stores.
// So the warp gathers 128 bytes of each row in a box in shared memory, and TMA sends that while the warp fills another.
#pragma once
#include "ampere.cuh"
#include "matmul_ring.cuh"

#ifndef C_ALIGNED  // whether C's rows start at multiples of 16 bytes, as TMA needs
#define C_ALIGNED 1
#define BIAS 0
#endif

// start_at_bias starts the sums at the bias. Its loads are then hidden by the wait for the first piece.
template <int Slabs, int Count>
__device__ void start_at_bias(float (&sum)[Slabs][Count], const Problem& p, int left) {
  int column = left + threadIdx.x % 4 * 2, exist = int(p.n) - column;
  const float* bias = static_cast<const float*>(p.bias) + column;
#pragma unroll
  for (int i = 0; i < Count / 2; i++) {
    int along = i / 2 * 8 + i % 2;
    float value = along < exist ? bias[along] : 0;
#pragma unroll
    for (int s = 0; s < Slabs; s++) sum[s][i / 2 * 4 + i % 2] = sum[s][i / 2 * 4 + i % 2 + 2] = value;
  }
}

// A backward activation needs a slope for each result. Those come in by the same boxes, while the tile is multiplied; so then
// there is a box for every part of the tile.
constexpr bool kBack = kActivation >= kBackReLU;
static_assert(!kBack || (C_ALIGNED && sizeof(Result) == 2));

struct Outbox {
  static constexpr int kBox = 16 * 128, kBoxes = kBack ? kSlabs * kPanelsB : 2, kBytes = kBoxes * kBox;
  static constexpr int kWidth = 128 / sizeof(Result), kHeld = kWidth / 2;  // a box's columns, and a lane's values of it
  const Problem& p;
  const Results& out;
  const TensorMap &c, &slope;
  Barrier slopes_in;
  unsigned start, box = start, lap = 0;  // box is the one to fill next

  // pairs returns the address by which this lane moves values i to i+7, in stmatrix and ldmatrix.
  __device__ unsigned pairs(int i) const { return box + swizzled(threadIdx.x % 16, 4 * i + threadIdx.x % 32 / 16 * 16); }

  __device__ void request_slopes(int matrix, int top, int left) const {
    if (!elect()) return;
    await_stores<0>();
    slopes_in.arrive_expecting(kBytes);
#pragma unroll
    for (int i = 0; i < kBoxes; i++) slope.load(start + i * kBox, slopes_in, left + i % kPanelsB * 64, top + i / kPanelsB * 64, matrix);
  }

  __device__ void read(float (&v)[kHeld]) const {
#pragma unroll
    for (int i = 0; i < kHeld; i += 8) {
      unsigned held[4];
      load_matrices<false>(held, __cvta_shared_to_generic(pairs(i)));
#pragma unroll
      for (int j = 0; j < 8; j++) v[i + j] = unpack<Result>(held[j / 2], j % 2);
    }
  }

  // fill stores a lane's values, which are in wgmma's order.
  __device__ void fill(const float (&v)[kHeld]) const {
    int lane = threadIdx.x % 32;
    if constexpr (sizeof(Result) == 2) {
#pragma unroll
      for (int i = 0; i < kHeld; i += 8)
        store_matrices(pairs(i), pack<Result>(v[i], v[i + 1]), pack<Result>(v[i + 2], v[i + 3]),
                       pack<Result>(v[i + 4], v[i + 5]), pack<Result>(v[i + 6], v[i + 7]));
    } else {
#pragma unroll
      for (int i = 0; i < kHeld; i += 2)
        asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(box + swizzled(lane / 4 + i % 4 * 4, i / 4 * 32 + lane % 4 * 8)), "f"(v[i]), "f"(v[i + 1])
                     : "memory");
    }
  }

  // post sends a box's worth of values to a place in an array.
  __device__ void post(const float (&v)[kHeld], const TensorMap& map, void* array, int matrix, int top, int left) {
    int lane = threadIdx.x % 32;
    await_stores<kBoxes - 1>();  // what was last in this box has gone
    __syncwarp();
    fill(v);
    if (C_ALIGNED) publish_shared();
    __syncwarp();
    if (C_ALIGNED) {
      if (elect()) map.store(box, left, top, matrix), commit_stores();
    } else {
      auto from = static_cast<const char*>(__cvta_shared_to_generic(box));
      Result* to = static_cast<Result*>(array) + (matrix * p.m + top) * p.n + left;
      int rows = int(p.m) - top, columns = int(p.n) - left;
#pragma unroll 8
      for (int row = 0; row < 16; row++, to += p.n)
#pragma unroll
        for (int column = lane; column < lane + kWidth; column += 32)
          if (row < rows && column < columns) to[column] = *reinterpret_cast<const Result*>(from + swizzled(row, column * sizeof(Result)));
    }
    box = box == start + kBytes - kBox ? start : box + kBox;
  }

  // send activates and sends the warp's 16 rows of each slab. What lies past an edge is dropped on the way.
  __device__ void send(const float (&sum)[kSlabs][TILE_N / 2], int matrix, int top, int left) {
    if (kBack) slopes_in.wait(lap), lap ^= 1;
#pragma unroll
    for (int s = 0; s < kSlabs; s++)
#pragma unroll
      for (int first = 0; first < TILE_N / 2; first += kHeld) {
        float results[kHeld], slopes[kHeld];
        if constexpr (kBack) read(slopes);
#pragma unroll
        for (int i = 0; i < kHeld; i++) results[i] = activate(sum[s][first + i], slopes[i]);
        post(results, c, out.c, matrix, top + 64 * s, left + 2 * first);
        if (kActivation == kGELU && out.slope) post(slopes, slope, out.slope, matrix, top + 64 * s, left + 2 * first);
      }
  }
};
