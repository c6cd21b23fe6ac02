// The positions of up to three ranks in each row, such as a median's, without sorting the rest.
//
// A block looks for one rank, a digit at a time from the top. It counts how the candidates divide by the next digit, and
// keeps those of the pile in which the rank falls, until one is left. Where keys are equal the digits of the position
// follow theirs, so the answer is a stable sort's.
#include "digits.cuh"
#include "ranks.cuh"

constexpr int kThreads = kDigits;  // a thread counts one pile

// Digits is those of a number that are settled.
struct Digits {
  Key mask = 0, value = 0;
  __device__ bool fit(Key n) const { return (n & mask) == value; }
  __device__ void settle(Key digit, int shift) { mask |= Key(kDigits - 1) << shift, value |= digit << shift; }
};

// Candidates is the elements of a row that have the digits settled so far.
struct Candidates {
  const ELEMENT* row;
  int length;
  long long flip;
  Digits of_key, of_place;

  // each visits this thread's. It loads several elements before it looks at any, so that the loads are in flight together.
  template <class Visit>
  __device__ void each(Visit visit) const {
    constexpr int kAhead = 4;
    for (int first = threadIdx.x; first < length; first += kAhead * kThreads) {
      ELEMENT given[kAhead];
#pragma unroll
      for (int k = 0; k < kAhead; k++) given[k] = row[min(first + k * kThreads, length - 1)];
#pragma unroll
      for (int k = 0, i = first; k < kAhead && i < length; k++, i += kThreads)
        if (Key key = key_of(given[k], flip); of_key.fit(key) && of_place.fit(i)) visit(key, i);
    }
  }
};

extern "C" __global__ void __launch_bounds__(kThreads)
    select_ranks(long long length, long long flip, long long key_bits, long long place_bits, long long wanted, long long rank0,
                 long long rank1, long long rank2, const ELEMENT* __restrict__ elements, long long* __restrict__ positions) {
  __shared__ int seen[kDigits], of_warp[kThreads / 32], chosen, passed, left;
  int row = blockIdx.x / unsigned(wanted), which = blockIdx.x % unsigned(wanted);
  int rank = which == 0 ? rank0 : which == 1 ? rank1 : rank2;
  positions += row * length + rank;
  Candidates candidates = {elements + row * length, int(length), flip};

  for (int shift = key_bits - 8;; shift -= 8) {
    seen[threadIdx.x] = 0;
    __syncthreads();
    if (shift >= 0)
      candidates.each([&](Key key, int) { atomicAdd(&seen[digit_of(key, shift)], 1); });
    else
      candidates.each([&](Key, int i) { atomicAdd(&seen[digit_of(i, shift + place_bits)], 1); });
    __syncthreads();
    int pile = seen[threadIdx.x], before = count_off(pile, of_warp).before;
    if (before <= rank && rank < before + pile) chosen = threadIdx.x, passed = before, left = pile;
    __syncthreads();
    if (shift >= 0)
      candidates.of_key.settle(chosen, shift);
    else
      candidates.of_place.settle(chosen, shift + place_bits);
    rank -= passed;
    if (left == 1) break;
  }
  candidates.each([&](Key, int i) { *positions = i; });
}
