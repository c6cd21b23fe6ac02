// Turns random targets into draws from weights: a draw is how many of its row's running sums do not exceed the target.
//
// That is a binary search, and each of its steps sends a warp's lanes to 32 different cache lines. So where a row has many
// draws, the kernel runs twice. The first launch answers evenly spaced targets of its own, 2^guide_bits + 1 of them, and
// that is the second's guide: any other answer lies between two neighbours there, which are seldom more than 1 apart.
#include "early.cuh"
#include "in_range.cuh"

// With no `targets` it writes the guide. `guide` may be null. A row whose total is 0 is reported as bad.
extern "C" __global__ void search_sums(long long count, long long each, long long size, long long guide_bits, long long record,
                                       const long long* sums, const long long* targets, const long long* guide, long long* out) {
  await_earlier();
  long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  long long target = targets ? targets[i] : 0, row = i / each, column = i - row * each;
  sums += row * size;
  long long total = sums[size - 1], low = 0, high = size - 1;
  if (total == 0) {
    if (column == 0) report_range(1, size, record);
    out[i] = 0;
    return;
  }

  int spacing = max(0, 64 - __clzll(total) - int(guide_bits));  // as a power of two
  if (!targets) target = column << spacing;
  if (guide) {
    guide += row * ((1LL << guide_bits) + 1) + (target >> spacing);
    low = guide[0], high = guide[1];
  }
  while (low < high) {
    long long middle = (low + high) / 2;
    if (sums[middle] <= target)
      low = middle + 1;
    else
      high = middle;
  }
  out[i] = low;
}
