// The skeleton of an element-wise kernel that reads some operand transposed: its memory runs along the last axis, and
// the result's runs down the rows.
//
// Memory moves in 32-byte sectors. A warp that took one row would write 4 bytes of each sector that it touched. So a warp
// takes 16 rows (threadIdx.x) by 2 quads (threadIdx.y): it reads a whole sector of each row, and writes 16 neighbours in
// each column. The cache makes up for ragged reads far better than for ragged writes, so the writes get the longer
// side. A block makes that up to 32 × 32, so whole cache lines are used too. No shared memory is needed.
#pragma once
#include "early.cuh"
#include "quad.cuh"

template <int Rank, class Body>
__device__ void for_each_quad_in_tiles(const Index (&size)[Rank], Body body) {
  await_earlier();
  Index height = blockDim.x * blockDim.z, width = blockDim.y;
  Index down = (size[Rank - 2] + height - 1) / height, across = (steps(size, Rank - 1) + width - 1) / width;
  Index tile = blockIdx.x;
  Index row = tile % down * height + Index(threadIdx.z * blockDim.x + threadIdx.x);
  Index quad = tile / down % across * width + Index(threadIdx.y);
  if (row >= size[Rank - 2] || quad >= steps(size, Rank - 1)) return;
  Site<Rank> site;
  place<0, Rank - 2>(site, size, tile / across / down);
  site.at[Rank - 2] = row;
  place<Rank - 1, Rank>(site, size, quad);
  body(site);
}
