// Forward substitution: solves L·X = B for a lower triangular L. L and B may have any strides.
//
// Each unknown needs all those before it, but the columns need nothing of each other. So a block takes a strip of columns from
// top to bottom, a panel of rows at a time, of which each warp has 32. A step makes 32 rows of X known to the block, and the warps
// below take their share out of B, which is a matrix product. Rows above the panel are read back from X. Rows in it are solved by
// the warp that has them, whose turn has then come.
#include "matmul_feed.cuh"

#ifndef WARPS
#define WARPS 4  // 1 only if that takes all the rows
#define ROWS 32  // the most that a warp has, which is fewer only in a small system
#endif

constexpr int kSide = 32, kWidth = 16, kThreads = 32 * WARPS, kEach = kSide * kWidth / kThreads;
using Square = T[kSide][kSide + 16 / sizeof(T)];  // of L, a column at a time; the padding spreads the columns over the banks
using Rows = T[kSide][kWidth];

// onward is p + stride. Left to itself, the compiler works out every multiple of a stride ahead of the loop, and runs out of registers.
template <class Element>
__device__ Element* onward(Element* p, Index stride) {
  asm("add.s64 %0, %0, %1;" : "+l"(p) : "l"(stride * sizeof(T)));
  __builtin_assume(__isGlobal(p));
  return p;
}

// solve finishes a warp's rows, with a column in each lane's registers. It leaves their negatives, for the other warps to add.
//
// The whole block waits for this, so a float is not divided: a product with the reciprocal in double rounds to the same.
__device__ void solve(const Square& l, Rows& rows, int count, int width, T* out, Index stride) {
  int lane = threadIdx.x % 32;
  double reciprocal = 1.0 / (lane < count ? l[lane][lane] : 1);
  T x[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; i++) x[i] = lane < width ? rows[i][lane] : 1;
#pragma unroll
  for (int j = 0; j < ROWS; j++) {
    x[j] = sizeof(T) == 4 ? x[j] * __shfl_sync(~0u, reciprocal, j) : x[j] / l[j][j];
#pragma unroll
    for (int i = j + 1; i < ROWS; i++) x[i] = multiply_add(-l[j][i], x[j], x[i]);
  }
  if (lane >= width) return;
#pragma unroll
  for (int i = 0; i < ROWS; i++, out = onward(out, stride)) {
    rows[i][lane] = -x[i];
    if (i < count) out[lane] = x[i];
  }
}

// L is the Problem's A, and B its B. X is row-major.
extern "C" __global__ void __launch_bounds__(kThreads, sizeof(T) == 4 ? 12 / WARPS : 1) substitute(ReadOnly<Problem> p, Results out) {
  __shared__ __align__(16) Square squares[WARPS];
  __shared__ __align__(16) Rows solved[2];
  unsigned strips = (p.n + kWidth - 1) / kWidth, matrix = blockIdx.x / strips;
  Index left = Index(blockIdx.x % strips) * kWidth;
  int n = WARPS > 1 ? p.m : min(int(p.m), ROWS);  // which shows the compiler that a lone warp takes one step
  int width = min(p.n - left, Index(kWidth)), lane = threadIdx.x % 32;
  const T* lower = static_cast<const T*>(p.a.start) + matrix * p.a.batch;
  const T* known = static_cast<const T*>(p.b.start) + matrix * p.b.batch + left * p.b.line;
  T* x = static_cast<T*>(out.c) + matrix * p.m * p.n + left;
  Square& l = squares[threadIdx.x / 32];

  for (int top = 0, now = 0; top < n; top += kThreads) {
    int own = top + threadIdx.x / 32 * kSide, count = n - own;
    Patch<4, 4, kSide, kWidth> patch{lane_of_8() * 4, lane_of_4() * 4};
#pragma unroll
    for (int i = 0; i < 16; i++)
      if (int row = patch.row + i / 4, column = patch.column + i % 4; row < count && column < width)
        patch.sum[i / 4][i % 4] = known[(own + row) * p.b.k + column * p.b.line];

    // What the next step needs waits in registers. A warp's lanes take neighbours in L, whichever way it lies.
    T square[ROWS], earlier[kEach];
    auto fetch = [&](int k) {
      const T* from = lower + own * p.a.line + k * p.a.k + lane * (A_ALONG_K ? p.a.k : p.a.line);
      int exist = k > own ? 0 : A_ALONG_K ? (k + lane < n ? count : 0) : (lane < count ? n - k : 0);
#pragma unroll
      for (int i = 0; i < ROWS; i++, from = onward(from, A_ALONG_K ? p.a.line : p.a.k)) square[i] = i < exist ? *from : 0;
#pragma unroll
      for (int i = 0, at = threadIdx.x; i < kEach; i++, at += kThreads)
        earlier[i] = WARPS > 1 && k < top && at % kWidth < width ? x[(k + at / kWidth) * p.n + at % kWidth] : 0;
    };
    fetch(0);
    for (int k = 0; k < min(top + kThreads, n); k += kSide, now ^= 1) {
      bool working = k <= own && count > 0;
      __syncwarp();
      if (working) {
#pragma unroll
        for (int i = 0; i < ROWS; i += 4)
          if (Quad<T> q = {square[i], square[i + 1], square[i + 2], square[i + 3]}; A_ALONG_K)
            store(&l[lane][i], q);
          else
            scatter(&l[i][lane], sizeof l[0] / sizeof(T), 4, q);
      }
      if (k < top) {
#pragma unroll
        for (int i = 0, at = threadIdx.x; i < kEach; i++, at += kThreads) solved[now][at / kWidth][at % kWidth] = -earlier[i];
      }
      if (k == own) {
        patch.each([&](int row, int column, const T* s) { store(&solved[now][row][column], {s[0], s[1], s[2], s[3]}); });
        __syncwarp();
        solve(l, solved[now], count, width, x + own * p.n, p.n);
      }
      __syncthreads();  // one is enough: the rows written in this step were last read before the previous one
      fetch(k + kSide);
      keep_loads_early();
      if (WARPS > 1 && working && k < own) {
#pragma unroll
        for (int j = 0; j < kSide; j++) {
          auto factors = patch.read(l[j], solved[now][j]);
          patch.add(factors);
        }
      }
    }
  }
}
