// The first half of adding rows by a long index, which is an embedding's gradient. collect_runs.cu is the second.
//
// order sorts the indices, so equal ones form a run. Runs may be of any length (think of the space in English), so the
// work is divided evenly instead: the sorted list is cut into pieces, and a thread takes four columns of one piece. It
// leaves the sum of each stretch of equal indices at the stretch's first place in sums, and writes nothing elsewhere.
#include "row.cuh"

constexpr int kAhead = 8;  // rows in flight; it divides a piece

extern "C" __global__ void sum_runs(long long count, long long width, long long piece, long long aligned,
                                    const T* __restrict__ terms, const long long* __restrict__ index,
                                    const long long* __restrict__ order, long long* __restrict__ sorted,
                                    Real* __restrict__ sums) {
  long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x, quads = (width + 3) / 4;
  long long first = thread / quads * piece, end = min(first + piece, count);
  int at = 4 * (thread % quads);
  if (first >= count) return;

  long long stretch = first, current = index[order[first]];
  Quad<Real> sum = {};
  for (long long place = first; place < end; place += kAhead) {
    long long key[kAhead];
    Quad<T> term[kAhead];
#pragma unroll
    for (int i = 0; i < kAhead; i++) key[i] = order[min(place + i, end - 1)];
#pragma unroll
    for (int i = 0; i < kAhead; i++) term[i] = read(terms + key[i] * width, at, width, aligned), key[i] = index[key[i]];
#pragma unroll
    for (int i = 0; i < kAhead; i++) {
      if (place + i >= end) break;
      if (at == 0) sorted[place + i] = key[i];
      if (key[i] != current) {
        write(sums + stretch * width, at, width, aligned, sum);
        stretch = place + i, current = key[i], sum = {};
      }
#pragma unroll
      for (int k = 0; k < 4; k++) sum[k] += Real(term[i][k]);
    }
  }
  write(sums + stretch * width, at, width, aligned, sum);
}
