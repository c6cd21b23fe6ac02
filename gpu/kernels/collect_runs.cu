// The second half of adding rows by index: see sum_runs.cu. A thread makes four columns of one row of the result. It
// finds that row's run among the sorted indices, and adds up what was left at the run's start and at the start of each
// further piece. The order is fixed, so unlike with atomic additions every run of the program gives the same bits.
#include "add_rows.cuh"

extern "C" __global__ void collect_runs(long long count, long long width, long long piece, long long aligned,
                                        long long rows, const long long* __restrict__ sorted,
                                        const Real* __restrict__ sums, const Real* __restrict__ onto, Real* __restrict__ out) {
  long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x, quads = (width + 3) / 4, row = thread / quads;
  int at = 4 * (thread % quads);
  if (row >= rows) return;
  Quad<Real> result = onto ? read(onto + row * width, at, width, aligned) : Quad<Real>{};

  // Two binary searches side by side, which count the indices below row and those not above it.
  long long first = 0, end = 0;
  for (long long step = 1LL << (63 - __clzll(count)); step > 0; step /= 2) {
    long long low = sorted[min(first + step, count) - 1], high = sorted[min(end + step, count) - 1];
    if (first + step <= count && low < row) first += step;
    if (end + step <= count && high <= row) end += step;
  }

  Total total[4] = {};  // a run may have thousands of pieces
#pragma unroll 4
  for (long long start = first & -piece; start < end && first < end; start += piece) {
    Quad<Real> sum = read(sums + max(start, first) * width, at, width, aligned);
#pragma unroll
    for (int k = 0; k < 4; k++) total[k] += sum[k];
  }
#pragma unroll
  for (int k = 0; k < 4; k++) result[k] += Real(total[k]);
  write(out + row * width, at, width, aligned, result);
}
