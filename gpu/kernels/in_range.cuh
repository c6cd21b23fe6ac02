// A kernel cannot refuse a bad index, and making the host look first would stall it. So the kernel goes on with 0, and
// leaves word in pinned host memory, where the host looks whenever it has waited for the card anyway.
#pragma once

// record is the address of two words: the bad index, which is never 0, and the size.
__device__ inline void report_range(long long index, long long size, long long record) {
  auto words = (unsigned long long*)record;
  atomicExch(words + 1, size);
  __threadfence_system();
  atomicExch(words, index);
}

// in_range returns an index that is from 0 to size - 1. The size is at least 1.
__device__ inline long long in_range(long long index, long long size, long long record) {
  if (index >= 0 && index < size) return index;
  report_range(index, size, record);
  return 0;
}

// from_either_end also takes a negative index, which counts back from the end.
__device__ inline long long from_either_end(long long index, long long size, long long record) {
  return index < 0 && index >= -size ? index + size : in_range(index, size, record);
}
