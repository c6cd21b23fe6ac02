// How the totals of many threads become one result: through a tree within a block, and then across blocks.
//
// When there are too few results to occupy the card, each is split among gridDim.y blocks. Each block leaves its partial
// totals in memory and counts itself in, and whichever comes last merges them all. That spares a second launch. Only the
// count is atomic: the order of the additions, and with it every bit of the result, is the same in every run.
#pragma once
#include "quad.cuh"

constexpr int kThreads = 256;  // the most in a block; blockDim.x and blockDim.y are powers of two

// Team is the threads of a block that share a result, as one of them sees it.
struct Team {
  unsigned rank, size, apart;  // its place among them, how many they are, and how far apart they lie in the block
  unsigned number, teams;      // which of the block's teams this is

  __device__ static Team along_x() { return {threadIdx.x, blockDim.x, 1, threadIdx.y, blockDim.y}; }
  __device__ static Team along_y() { return {threadIdx.y, blockDim.y, blockDim.x, threadIdx.x, blockDim.x}; }
};

template <class Totals>
__device__ void merge(Totals& mine, Totals other) {
  mine.merge(other);
}

template <class Totals>
__device__ void merge(Quad<Totals>& mine, Quad<Totals> other) {
#pragma unroll
  for (int k = 0; k < 4; k++) mine[k].merge(other[k]);
}

template <class T>
constexpr bool kIsQuad = false;
template <class T>
constexpr bool kIsQuad<Quad<T>> = true;

// merge_threads leaves a team's totals with its thread of rank 0. The whole block must call it, and a barrier must pass
// before the next call.
template <class T>
__device__ void merge_threads(T& mine, Team team) {
  if constexpr (kIsQuad<T> && sizeof(T) > 64) {  // a large quad would take too much shared memory at once
#pragma unroll
    for (int k = 0; k < 4; k++) merge_threads(mine[k], team), __syncthreads();
  } else {
    __shared__ __align__(16) char memory[kThreads * sizeof(T)];  // raw, since Totals has initialisers
    T* cell = reinterpret_cast<T*>(memory) + threadIdx.y * blockDim.x + threadIdx.x;
    for (unsigned half = team.size / 2; half > 0; half /= 2) {
      // The upper half hands over and retires. Each cell is written once, so one barrier a round is enough.
      if (team.rank >= half && team.rank < 2 * half) *cell = mine;
      __syncthreads();
      if (team.rank < half) merge(mine, cell[half * team.apart]);
    }
  }
}

// arrives_last reports whether all the other blocks along y have been here, in which case their writes can be read. The
// count starts at 0, and the last block's increment wraps it to 0 again, ready for the next launch.
__device__ inline bool arrives_last(unsigned* count) {
  __shared__ bool last;
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    __threadfence();  // whoever sees the count go up also sees what this block wrote
    last = atomicInc(count, gridDim.y - 1) == gridDim.y - 1;
    if (last) __threadfence();
  }
  __syncthreads();
  return last;
}

// merge_blocks combines the totals of all the threads that share a result, and returns true in the one that is left with it.
template <class T>
__device__ bool merge_blocks(T& mine, Team team, T* partials, unsigned* arrivals) {
  merge_threads(mine, team);
  if (gridDim.y > 1) {
    partials += blockIdx.x * gridDim.y * team.teams + team.number;
    if (team.rank == 0) partials[blockIdx.y * team.teams] = mine;
    if (!arrives_last(arrivals + blockIdx.x)) return false;
    mine = T();
#pragma unroll 4
    for (unsigned split = team.rank; split < gridDim.y; split += team.size) merge(mine, partials[split * team.teams]);
    merge_threads(mine, team);
  }
  return team.rank == 0;
}
