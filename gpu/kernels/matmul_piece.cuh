// Staging for a warp's tensor cores. They can read an operand either way round, so a piece keeps the order that it has in
// global memory, and moves 16 bytes at a time. The operand must be made of such aligned vectors (see matmul_pad.cu).
#pragma once
#include "matmul.cuh"

// The rows that a warp reads together must fall in different banks. wmma needs plain rows, so they are padded. But cp.async is
// far slower into rows that are out of step with the 128-byte lines, so for it each row has its own order of vectors instead.
template <int Count, int Depth, bool AlongK, bool Swizzled>
struct alignas(128) Piece {
  static constexpr int kRows = AlongK ? Count : Depth, kLength = AlongK ? Depth : Count, kVector = 16 / sizeof(T);
  static constexpr int kAcross = kLength / kVector, kStride = kLength + (Swizzled ? 0 : kVector);
  T rows[kRows][kStride];

  __device__ T& at(unsigned row, unsigned along) {
    // A read is of one vector in each of 8 rows, or for the wider types of two in each of 4.
    unsigned twist = kAcross == 4 ? row / 2 % 4 : sizeof(T) == 2 ? row % 8 : row % 4 * 2;
    return rows[row][Swizzled ? along ^ twist * kVector : along];
  }
  __device__ T& operator()(int line, int k) { return AlongK ? at(line, k) : at(k, line); }

  // fill calls copy(to, from, exists) for this thread's vectors of the piece that starts `done` steps along K.
  template <int Threads, class Copy>
  __device__ void fill(const Lines& lines, int done, int depth, Copy copy) {
    constexpr int kDown = Threads / kAcross;
    int steps = min(depth - done, Depth);
    int row = threadIdx.x / kAcross, along = threadIdx.x % kAcross * kVector;
    Index stride = AlongK ? lines.line : lines.k;
    const T* from = lines.start + done * (AlongK ? 1 : stride) + row * stride + along;
#pragma unroll
    for (int down = 0; down < kRows; down += kDown)
      copy(&at(row + down, along), from + down * stride, row + down < (AlongK ? lines.count : steps) && along < (AlongK ? steps : lines.count));
  }
};
