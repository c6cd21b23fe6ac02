// Attention over some of the keys, in a form that can be joined with that over the others.
#pragma once
#include "attention_problem.cuh"

// The greatest score, and the sum of weights and of weighted values with the weights taken from it.
struct Part {
  float most, sum, values[kSize];
};

// One column of the Part that several make together.
struct Joined {
  float most = kLowest, sum = 0, value = 0;

  __device__ Joined(const Part* parts, int count, int column) {
#pragma unroll 8
    for (int i = 0; i < count; i++) most = fmaxf(most, parts[i].most);
#pragma unroll 8
    for (int i = 0; i < count; i++) {
      float shrink = power_of_2(parts[i].most - most);
      sum = fmaf(parts[i].sum, shrink, sum), value = fmaf(parts[i].values[column], shrink, value);
    }
  }
};
