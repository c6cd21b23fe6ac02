// The skeletons of a reduction, over an index space seen as rows (its first Outer axes) by columns (the rest).
//
// Totals is a struct of running results that starts at their identities and has merge(). body(site, aligned) gives the
// Totals of each element of a quad, and emit(i, totals) finishes result i and stores it. merge_totals.cuh brings the
// threads' totals together.
#pragma once
#include "early.cuh"
#include "merge_totals.cuh"

// accumulate calls add(total, locate(i), aligned) for i = first, first + step, … below end. It closes a subtotal every so
// often, because a float total stops growing once it is 2^24 times what is added to it.
//
// One load a thread is too little to fill the memory bus. So it takes Ahead quads at a time, and if all are whole, they
// go through code with no branches, in which the compiler puts their loads first. The order of the additions is the same.
template <class T, int Ahead, class Locate, class Add>
__device__ T accumulate(Index first, Index end, Index step, bool aligned, Locate locate, Add add) {
  T total;
  for (Index i = first; i < end;) {
    T subtotal;
    for (int n = 0; n < 64 && i < end; n += Ahead, i += Ahead * step) {
      decltype(locate(i)) sites[Ahead];
      bool whole = Ahead > 1 && i + (Ahead - 1) * step < end;
#pragma unroll
      for (int a = 0; a < Ahead; a++) sites[a] = locate(i + a * step), whole &= sites[a].count == 4;
      auto add_whole = [&](bool aligned) {
#pragma unroll
        for (int a = 0; a < Ahead; a++) sites[a].count = 4, add(subtotal, sites[a], aligned);
      };
      if (whole && aligned) {
        add_whole(true);
      } else if (whole) {
        add_whole(false);
      } else {
#pragma unroll 1
        for (int a = 0; a < Ahead && i + a * step < end; a++) add(subtotal, locate(i + a * step), aligned);
      }
    }
    merge(total, subtotal);
  }
  return total;
}

// reduce_rows gives a result for each row. The threads along x share a row and read it side by side.
template <int Outer, int Ahead, class Totals, int Rank, class Body, class Emit>
__device__ void reduce_rows(const Index (&size)[Rank], bool aligned, Totals* partials, unsigned* arrivals, Body body, Emit emit) {
  await_earlier();
  Index row = Index(blockIdx.x) * Index(blockDim.y) + Index(threadIdx.y);
  bool exists = row < extent<0, Outer>(size);
  Site<Rank> site;
  place<0, Outer>(site, size, row);
  Totals totals = accumulate<Totals, Ahead>(
      blockIdx.y * blockDim.x + threadIdx.x, exists ? extent<Outer, Rank>(size) : 0, gridDim.y * blockDim.x, aligned,
      [&](Index quad) { return place<Outer, Rank>(site, size, quad), site; },
      [&](Totals& t, Site<Rank> at, bool aligned) {
        Quad<Totals> q = body(at, aligned);
#pragma unroll
        for (int k = 1; k < 4; k++)
          if (k < at.count) q[0].merge(q[k]);
        t.merge(q[0]);
      });
  if (merge_blocks(totals, Team::along_x(), partials, arrivals) && exists) emit(row, totals);
}

// reduce_columns gives a result for each column. The threads along x take neighbouring quads of columns, so their
// reads are still side by side, and those along y share the rows.
template <int Outer, int Ahead, class Totals, int Rank, class Body, class Emit>
__device__ void reduce_columns(const Index (&size)[Rank], bool aligned, Totals* partials, unsigned* arrivals, Body body, Emit emit) {
  await_earlier();
  Index quad = Index(blockIdx.x) * Index(blockDim.x) + Index(threadIdx.x);
  bool exists = quad < extent<Outer, Rank>(size);
  Site<Rank> site;
  place<Outer, Rank>(site, size, quad);
  Quad<Totals> totals = accumulate<Quad<Totals>, Ahead>(
      blockIdx.y * blockDim.y + threadIdx.y, exists ? extent<0, Outer>(size) : 0, gridDim.y * blockDim.y, aligned,
      [&](Index row) { return place<0, Outer>(site, size, row), site; },
      [&](Quad<Totals>& t, Site<Rank> at, bool aligned) { merge(t, body(at, aligned)); });
  if (!merge_blocks(totals, Team::along_y(), reinterpret_cast<Quad<Totals>*>(partials), arrivals) || !exists) return;
  Index column = 0;
#pragma unroll
  for (int axis = Outer; axis < Rank; axis++) column = column * size[axis] + site.at[axis];
#pragma unroll
  for (int k = 0; k < 4; k++)
    if (k < site.count) emit(column + k, totals[k]);
}
