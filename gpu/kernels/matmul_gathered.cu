// Float32 operands whose rows are not aligned, read where they lie. An element at a time costs a tenth more than matmul_pipelined.cu's
// quads, which for all but large products is less than copying the operands first.
#include "gathered.cuh"

#ifndef DEPTH
#define DEPTH 16
#endif

// Ragged is an operand with no gaps along its rows in memory, and fewer than 2^31 elements. Some lanes share each such row.
template <int Count, bool AlongK>
struct Ragged {
  static constexpr int kLanes = AlongK ? 8 : 32, kApart = THREADS / kLanes, kLength = AlongK ? DEPTH : Count;
  static constexpr int kElements = Count * DEPTH / THREADS, kPadding = AlongK ? 4 : 0;
  Lines lines;
  int left, done = 0;  // steps along K

  template <class F>
  __device__ void each(F f) const {
    int lane = threadIdx.x % kLanes;
#pragma unroll
    for (int i = 0; i < (AlongK ? Count : DEPTH) / kApart; i++) {
      int row = threadIdx.x / kLanes + i * kApart;
      const T* from = lines.start + (AlongK ? min(row, lines.count - 1) * int(lines.line) + lane + done : (row + done) * int(lines.k) + lane);
      int exist = AlongK ? left - lane : row < left ? lines.count - lane : 0;
#pragma unroll
      for (int j = 0; j < kLength; j += kLanes) f((i * kLength + j) / kLanes, AlongK ? lane + j : row, AlongK ? row : lane + j, from + j, j < exist);
    }
  }
  __device__ void next() { done += DEPTH, left -= DEPTH; }
};

extern "C" __global__ void __launch_bounds__(THREADS, kResident) matmul_gathered(ReadOnly<Problem> p, Results out) {
  Tile t = locate<TILE_M, TILE_N>(p, blockIdx.x);
  int depth = t.depth;
  multiply<DEPTH>(Ragged<TILE_M, A_ALONG_K>{t.a, depth}, Ragged<TILE_N, B_ALONG_K>{t.b, depth}, (depth + DEPTH - 1) / DEPTH,
                  [&](int row, int j, Real sum) { finish<1>(p, out, t, row, threadIdx.x + j * THREADS, &sum); });
}
