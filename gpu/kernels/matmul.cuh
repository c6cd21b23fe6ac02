// What every rung of the matrix-product ladder shares: the problem, a block's tile of it, and the last step.
//
// The compiler is given ELEMENT, the operands' type; REAL, the type of the sums; RESULT, the type stored; and a rung's
// sizes. Each has a default, so that a rung compiles by itself.
#pragma once
#include "early.cuh"
#include "elements.cuh"
#include "read_only.cuh"

#ifndef ELEMENT
#define ELEMENT float
#endif
#ifndef REAL
#define REAL float
#endif
#ifndef RESULT
#define RESULT ELEMENT
#endif
#ifndef ACTIVATION
#define ACTIVATION kNone
#endif
#ifndef TOTALS
#define TOTALS 0
#endif
#ifndef A_ALONG_K  // whether neighbours in memory are neighbours along K: so in a row-major A, and not in a row-major B
#define A_ALONG_K 1
#define B_ALONG_K 0
#endif

using T = ELEMENT;
using Real = REAL;
using Result = RESULT;
using Index = long long;

// The last two are for a backward pass: they multiply by the slope that an activation had.
enum Activation { kNone, kReLU, kGELU, kBackReLU, kBackGELU };
constexpr Activation kActivation = Activation(ACTIVATION);

// Operand is where A or B lies. A line is a row of A or a column of B, so that the two can be treated alike.
struct Operand {
  const void* start;
  Index batch, line, k;  // strides, in elements
};

// Problem is C = activation(A·B + bias), for a batch of M×K and K×N matrices. C is row-major.
//
// K may be split into shares. Each share's product then goes to a C of its own, for matmul_finish.cu to add up.
struct Problem {
  Index batches, m, n, k, share;
  Operand a, b;
  const void* bias;   // N of Real, or null
  const void* slope;  // like C: what kGELU gave, for kBackGELU; ReLU's result, for kBackReLU
};

struct Results {
  void* c;
  void* slope;   // like C, or null: for kGELU to fill
  void* totals;  // with TOTALS, for each share: the sums of B's columns, which in a backward pass are the bias's gradient
};

// Lines is an operand as a tile sees it.
struct Lines {
  const T* start;
  Index line, k;
  int count;  // how many of the tile's lines exist
  __device__ const T& operator()(Index i, Index step) const { return start[i * line + step * k]; }
};

// Tile is one block's work: a part of one C, over one share of K.
struct Tile {
  unsigned matrix, batch;  // which C, and which A and B
  Index top, left, first, depth;
  Lines a, b;
};

// locate returns tile number id. The grid is one line of tiles, since gridDim.y and gridDim.z stop at 65535.
// Tiles are numbered down a band of rows and then across, so that those in flight together are nearly a square, and the
// lines that they share are still in the L2 cache.
template <int Rows, int Columns>
__device__ Tile locate(const Problem& p, unsigned id) {
  constexpr unsigned kBand = Rows < 256 ? 16 : 2048 / Rows;
  unsigned down = (p.m + Rows - 1) / Rows, across = (p.n + Columns - 1) / Columns;
  Tile t;
  t.matrix = id / (down * across), id %= down * across;
  unsigned above = id / (kBand * across) * kBand, height = min(kBand, down - above);
  id -= above * across;
  t.top = Index(above + id % height) * Rows, t.left = Index(id / height) * Columns;
  t.batch = t.matrix % unsigned(p.batches), t.first = t.matrix / unsigned(p.batches) * p.share, t.depth = min(p.share, p.k - t.first);
  auto lines = [&](const Operand& x, Index from, Index count) {
    return Lines{static_cast<const T*>(x.start) + t.batch * x.batch + from * x.line + t.first * x.k, x.line, x.k, int(count)};
  };
  t.a = lines(p.a, t.top, min(p.m - t.top, Index(Rows))), t.b = lines(p.b, t.left, min(p.n - t.left, Index(Columns)));
  return t;
}

// Fusing is asked for by name, since the library is compiled with --fmad=false. Integers wrap, as Go's do.
__device__ inline float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
__device__ inline double multiply_add(double a, double b, double c) { return fma(a, b, c); }
__device__ inline long long multiply_add(unsigned long long a, long long b, long long c) { return a * b + c; }

#include "matmul_activation.cuh"

// Run is neighbours in a row, aligned so that one instruction moves them.
template <class Element, int Count>
struct alignas(Count * sizeof(Element) < 16 ? Count * sizeof(Element) : 16) Run {
  Element at[Count];
};

// finish adds the bias to Count sums of a row of a tile, activates them, and stores those that exist.
template <int Count>
__device__ void finish(const Problem& p, const Results& out, const Tile& t, int row, int column, const Real* sums) {
  int exist = row < t.a.count ? t.b.count - column : 0;
  if (exist <= 0) return;
  Index at = (t.matrix * p.m + t.top + row) * p.n + t.left + column;
  Result* c = static_cast<Result*>(out.c) + at;
  bool whole = p.n % Count == 0;
  Run<Result, Count> results;
#pragma unroll
  for (int i = 0; i < Count; i++) {
    if (i >= exist) break;
    Real slope = kActivation >= kBackReLU ? Real(static_cast<const Result*>(p.slope)[at + i]) : 0;
    results.at[i] = Result(activate(p.bias ? sums[i] + static_cast<const Real*>(p.bias)[t.left + column + i] : sums[i], slope));
    if (kActivation == kGELU && out.slope) static_cast<Result*>(out.slope)[at + i] = Result(slope);
    if (!whole) c[i] = results.at[i];
  }
  if (whole) *reinterpret_cast<Run<Result, Count>*>(c) = results;
}
