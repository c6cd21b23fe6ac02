// Staging through registers, for the rungs that use no tensor cores: a piece is fetched in quads, waits in registers while the
// one before it is multiplied, and is then put in shared memory with its lines side by side.
#pragma once
#include "matmul.cuh"
#include "quad.cuh"

// Feed is one of Threads threads' share in staging pieces of Count lines by Depth steps along K. An Aligned operand is made of
// whole, aligned quads.
template <int Count, int Depth, int Threads, bool AlongK, bool Aligned>
struct Feed {
  static constexpr int kQuads = Count * Depth / 4 / Threads, kAcross = (AlongK ? Depth : Count) / 4;

  // The padding keeps rows aligned, and spreads a warp's stores down the columns over all the banks.
  struct alignas(16) Stage {
    Real elements[Depth * (Count + 5)];
    __device__ Real* operator[](int k) { return elements + k * (Count + 4) + k / 8 * 8; }
  };

  const T* from[kQuads];
  Quad<T> held[kQuads];
  Lines lines;
  unsigned thread;

  // Quad i starts at this line and step. Neighbouring lanes take neighbours in memory.
  __device__ int along(int i) const { return (thread + i * Threads) % kAcross * 4; }
  __device__ int down(int i) const { return (thread + i * Threads) / kAcross; }
  __device__ int line(int i) const { return AlongK ? down(i) : along(i); }
  __device__ int step(int i) const { return AlongK ? along(i) : down(i); }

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

// keep_loads_early follows a fetch. Without it the assembler may save registers by moving the loads down to their use.
__device__ inline void keep_loads_early() { __syncwarp(); }

// A warp's lanes stand 4 by 8. Shared memory serves a read of quads in half the passes if each lane wants the same as the lane
// next to it, or as the next but one; so the lowest bit of a lane's number goes to one side, and the next to the other.
__device__ inline int lane_of_4() { return (threadIdx.x & 1) | (threadIdx.x >> 3 & 2); }
__device__ inline int lane_of_8() { return threadIdx.x >> 1 & 7; }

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
