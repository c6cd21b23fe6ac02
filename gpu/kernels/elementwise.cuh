// The skeleton of an element-wise kernel: one thread for each quad.
#pragma once
#include "early.cuh"
#include "quad.cuh"

template <int Rank, class Body>
__device__ void for_each_quad(const Index (&size)[Rank], Body body) {
  await_earlier();
  Index quad = Index(blockIdx.x) * Index(blockDim.x) + Index(threadIdx.x);
  if (quad >= extent<0, Rank>(size)) return;
  Site<Rank> site;
  place<0, Rank>(site, size, quad);
  body(site);
}
