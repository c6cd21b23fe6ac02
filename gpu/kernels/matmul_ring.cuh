// What the warps of matmul_wgmma.cu agree on: the order of the tiles, and the ring of stages that their pieces pass through.
#pragma once
#include "hopper.cuh"
#include "matmul.cuh"

// A piece is as many steps of K as fill a swizzled row, and is made of panels of 64 lines.
constexpr int kDepth = 128 / sizeof(T), kPanel = 64 * kDepth * sizeof(T), kPanelsA = TILE_M / 64, kPanelsB = TILE_N / 64;
constexpr int kStageBytes = (kPanelsA + kPanelsB) * kPanel;
constexpr int kSharers = TURNS ? 1 : 2, kSlabs = kPanelsA / kSharers;  // consumers of a tile, and panels of A for each

// Ring is a place in the ring of stages. A stage's `full` barrier counts its bytes in, and `empty` counts its readers out.
struct Ring {
  unsigned start, barriers, index = 0, lap = 0;
  __device__ unsigned stage() const { return start + index * kStageBytes; }
  __device__ Barrier full() const { return {barriers + 16 * index}; }
  __device__ Barrier empty() const { return {barriers + 16 * index + 8}; }
  // release says that this warp has read a stage. Every block that fills it must hear.
  __device__ static void release(Barrier empty) {
    if (threadIdx.x % 32 < CLUSTER) CLUSTER > 1 ? empty.arrive_in(threadIdx.x % 32) : empty.arrive();
  }
  __device__ void next() {
    if (++index == STAGES) index = 0, lap ^= 1;
  }
  __device__ void skip(unsigned stages) { index += stages, lap ^= index / STAGES % 2, index %= STAGES; }
};

// Tiles is the tiles that this block takes.
struct Tiles {
  const Problem& p;
  unsigned count, id = blockIdx.x / CLUSTER;
  __device__ bool more(int ahead = 0) const { return id + ahead * (gridDim.x / CLUSTER) < count; }
  __device__ void next() { id += gridDim.x / CLUSTER; }
  __device__ Tile get() const {
    Tile t = locate<TILE_M * CLUSTER, TILE_N>(p, id);
    t.top += blockIdx.x % CLUSTER * TILE_M;
    return t;
  }
};
