// Staging through registers, for the rungs that use no tensor cores: a piece is fetched in quads, waits in registers while the
// one before it is multiplied, and is then put in shared memory with its lines side by side.
#pragma once
#include "matmul.cuh"
#include "quad.cuh"

#ifndef A_ALIGNED  // whether the operand is made of whole, aligned quads
#define A_ALIGNED 1
#define B_ALIGNED 1
#endif

// Feed is one of Threads threads' share in staging pieces of Count lines by Depth steps along K.
template <int Count, int Depth, int Threads, bool AlongK, bool Aligned>
struct Feed {
  using Stage = Real[Depth][Count + 4];  // the padding spreads a column over the banks, and keeps rows aligned
  static constexpr int kQuads = Count * Depth / 4 / Threads;

  const T* from[kQuads];
  Quad<T> held[kQuads];
  Lines lines;
  int thread;

  // Quad i starts at this line and step. Along K, two lanes share a sector, and a warp's 32 stores fall in 32 banks.
  __device__ int line(int i) const { return AlongK ? (thread + i * Threads) / 2 % Count : (thread + i * Threads) * 4 % Count; }
  __device__ int step(int i) const { return AlongK ? thread % 2 * 4 + (thread + i * Threads) / 2 / Count * 8 : (thread + i * Threads) * 4 / Count; }

  // A line past the edge is read as line 0. Its results are never stored, and the loads need no test.
  __device__ Feed(const Lines& lines, unsigned thread) : lines(lines), thread(thread % Threads) {
#pragma unroll
    for (int i = 0; i < kQuads; i++) from[i] = &lines(line(i) < lines.count ? line(i) : 0, step(i));
  }

  // fetch reads the piece that starts `done` steps along K. Only `exist` of its steps do, and the rest are zeros.
  __device__ void fetch(Index done, int exist = Depth) {
    Index offset = done * (AlongK && Aligned ? 1 : lines.k);
#pragma unroll
    for (int i = 0; i < kQuads; i++) {
      int steps = exist == Depth ? 4 : exist - step(i);
      if (Aligned)
        held[i] = steps > 0 ? load(from[i] + offset) : Quad<T>{};
      else
        held[i] = gather(from[i] + offset, AlongK ? lines.k : lines.line, AlongK ? steps : steps > 0 ? lines.count - line(i) : 0);
    }
  }

  __device__ void put(Stage& to) {
#pragma unroll
    for (int i = 0; i < kQuads; i++) {
      Quad<Real> q = {held[i][0], held[i][1], held[i][2], held[i][3]};
      if (AlongK)
        scatter(&to[step(i)][line(i)], Count + 4, 4, q);
      else
        store(&to[step(i)][line(i)], q);
    }
  }
};

// Patch is a thread's Rows×Columns results. It is made of 4×4 parts, RowGap and ColumnGap apart, so that a warp's read of a
// stage is of neighbouring quads and has no bank conflict.
template <int Rows, int Columns, int RowGap, int ColumnGap>
struct Patch {
  struct Factors {
    Quad<Real> a[Rows / 4], b[Columns / 4];
  };
  int row, column;
  Real sum[Rows][Columns] = {};

  __device__ Factors read(const Real* a, const Real* b) const {
    Factors f;
#pragma unroll
    for (int i = 0; i < Rows / 4; i++) f.a[i] = load(a + row + i * RowGap);
#pragma unroll
    for (int j = 0; j < Columns / 4; j++) f.b[j] = load(b + column + j * ColumnGap);
    return f;
  }

  __device__ void add(Factors& f) {
#pragma unroll
    for (int i = 0; i < Rows; i++)
#pragma unroll
      for (int along = 0; along < Columns; along++) {
        int j = i % 2 ? Columns - 1 - along : along;  // to and fro, so that each multiply-add shares a register with the last
        sum[i][j] = multiply_add(f.a[i / 4][i % 4], f.b[j / 4][j % 4], sum[i][j]);
      }
  }

  // each calls f(row, column, four sums).
  template <class F>
  __device__ void each(F f) const {
#pragma unroll
    for (int i = 0; i < Rows; i++)
#pragma unroll
      for (int j = 0; j < Columns; j += 4) f(row + i / 4 * RowGap + i % 4, column + j / 4 * ColumnGap, &sum[i][j]);
  }
};
