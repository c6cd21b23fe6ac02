// Attention over some of the keys, in a form that can be joined with that over the others.
#pragma once
#include "attention_problem.cuh"
#include "early.cuh"

// The greatest score, and the sum of weights and of weighted values with the weights taken from it.
struct Part {
  float most, sum, values[kSize];
};

// One column of the Part that several make together.
struct Joined {
  float most = kLowest, sum = 0, value = 0;

  __device__ Joined(const Part* parts, int count, int column) {
#pragma unroll 16
    for (int i = 0; i < count; i++) most = fmaxf(most, parts[i].most);
#pragma unroll 16
    for (int i = 0; i < count; i++) {
      float shrink = power_of_2(parts[i].most - most);
      sum = fmaf(parts[i].sum, shrink, sum), value = fmaf(parts[i].values[column], shrink, value);
    }
  }
};

// Stretch is what a block takes: up to Rows queries, of any of the heads that share a group's keys, and `span` of those keys.
// In the grid, x numbers the groups and each one's blocks of rows, and y the splits of the keys.
template <int Rows>
struct Stretch {
  Head group;
  int first, rows;  // among the group's heads × queries
  int start, stop;  // keys

  __device__ Stretch(const Problem& p, int span) {
    int all = p.sharing * p.queries, blocks = tiles_of(all, Rows), number = blockIdx.x / blocks;
    group = {number / p.groups, number % p.groups};
    first = blockIdx.x % blocks * Rows, rows = min(Rows, all - first);
    start = blockIdx.y * span, stop = min(p.keys, start + span);
  }
  __device__ T* row(const Problem& p, const Heads& of, int r) const { return of.at(p.member_of(group, (first + r) / p.queries), (first + r) % p.queries); }
  __device__ int keys_seen(const Problem& p, int r) const { return min(stop, p.keys_seen((first + r) % p.queries)); }

  // deliver joins the parts that the block's teams left in shared memory. If it had all the keys, that is the result.
  template <int Teams>
  __device__ void deliver(const Problem& p, const Part (&of_team)[Rows][Teams], Part* parts) const {
    __syncthreads();
    long long before = (long long)(group.batch * p.groups + group.index) * p.sharing * p.queries + first;
    for (int i = threadIdx.x; i < rows * p.size; i += blockDim.x) {
      int r = i / p.size, column = i % p.size;
      Joined all(of_team[r], Teams, column);
      if (gridDim.y == 1) {
        row(p, p.out, r)[column] = T(all.value / all.sum);
        continue;
      }
      Part& part = parts[(before + r) * gridDim.y + blockIdx.y];
      part.values[column] = all.value;
      if (column == 0) part.most = all.most, part.sum = all.sum;
    }
  }
};
