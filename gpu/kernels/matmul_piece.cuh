// Staging for a warp's tensor cores. They can read an operand either way round, so a piece keeps the order that it has in
// global memory, and moves 16 bytes at a time. The operand must be made of such aligned vectors (see matmul_pad.cu).
#pragma once
#include "matmul.cuh"

template <int Count, int Depth, bool AlongK>
struct alignas(32) Piece {
  static constexpr int kRows = AlongK ? Count : Depth, kLength = AlongK ? Depth : Count, kVector = 16 / sizeof(T);
  // The padding puts the rows that a warp reads together in different banks.
  static constexpr int kStride = kLength + (sizeof(T) == 2 || (sizeof(T) == 4 && !AlongK) ? 8 : 4);
  T rows[kRows][kStride];

  __device__ T& operator()(int line, int k) { return AlongK ? rows[line][k] : rows[k][line]; }

  // fill calls copy(to, from, exists) for this thread's vectors of the piece that starts `done` steps along K.
  template <int Threads, class Copy>
  __device__ void fill(const Lines& lines, int done, int depth, Copy copy) {
    constexpr int kAcross = kLength / kVector, kDown = Threads / kAcross;
    int steps = min(depth - done, Depth);
    int row = threadIdx.x / kAcross, along = threadIdx.x % kAcross * kVector;
    Index stride = AlongK ? lines.line : lines.k;
    const T* from = lines.start + done * (AlongK ? 1 : stride) + row * stride + along;
#pragma unroll
    for (int down = 0; down < kRows; down += kDown)
      copy(&rows[row + down][along], from + down * stride, row + down < (AlongK ? lines.count : steps) && along < (AlongK ? steps : lines.count));
  }
};
