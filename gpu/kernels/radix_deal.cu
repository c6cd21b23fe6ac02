// The last step of a deal (see radix.cuh): a block moves one tile's values to their piles and, if they are wanted, the
// positions that they first had, their origins.
//
// Written straight there, a warp's 32 values would go to 32 sectors. So the tile is first dealt within shared memory. Then
// neighbours there are mostly neighbours in a pile too, and the larger the tile, the more so.
#include "early.cuh"
#include "radix.cuh"
#include "ranks.cuh"

// With SHORTEN, what is passed on is not the value but the digits of its key that are still to be dealt, which fit 32 bits.
#ifdef SHORTEN
__device__ int passed_on(ELEMENT v, long long flip, int shift) { return key_of(v, flip) >> shift >> 8; }
#else
__device__ ELEMENT passed_on(ELEMENT v, long long, int) { return v; }
#endif
using Passed = decltype(passed_on(0, 0, 0));

#ifdef LAST
using Origin = long long;
#else
using Origin = int;
#endif

// write stores a thread's share of the dealt tile.
template <class To, class From>
__device__ void write(const Tile& tile, To* row, const unsigned (&to)[kEach], const From (&mine)[kEach]) {
#pragma unroll
  for (int k = 0; k < kEach; k++)
    if (k * kThreads < tile.count - int(threadIdx.x)) row[to[k]] = mine[k];
}

// The first deal has no `origins`. An output that is not wanted is null.
extern "C" __global__ void __launch_bounds__(kThreads, 2)
    radix_deal(long long length, long long shift, long long flip, const ELEMENT* values, const int* origins,
               const int* tallies, const int* piles, Passed* values_out, Origin* origins_out) {
  __shared__ union {
    ELEMENT value[kTile];
    int origin[kTile];
  } dealt;
  __shared__ short seen[kWarps][kDigits];
  __shared__ int moves_by[kDigits], of_warp[2][kWarps];
  await_earlier();
  Tile tile(length);
  ELEMENT mine[kEach];
  tile.load(values, mine);
  auto digit = [&](ELEMENT v) { return digit_of(key_of(v, flip), shift); };
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, own = threadIdx.x;  // the first threads also have a digit each
  int pile = own < kDigits ? piles[(long long)tile.row * kDigits + own] : 0, in_earlier_tiles = own < kDigits ? tallies[tile.tally(own)] : 0;
  for (int d = lane; d < kDigits; d += 32) seen[warp][d] = 0;
  int in_earlier_piles = count_off(pile, of_warp[0]).before;

  // Each value learns how many before it in its warp's stretch have the same digit. What is past the row's end goes last.
  int slot[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    int d = digit(mine[k]) | (tile.has(k) ? 0 : kDigits - 1);
    unsigned alike = lanes_alike<8>(d);
    int rank = seen[warp][d] + __popc(alike & lanes_below());
    __syncwarp();
    if (alike >> lane == 1) seen[warp][d] = rank + 1;  // the last of them
    __syncwarp();
    slot[k] = rank * kDigits + d;  // one register holds both
  }
  __syncthreads();

  // Each warp's count of a digit becomes where those values start in the dealt tile.
  int in_tile = 0;
  if (own < kDigits)
    for (auto& counts : seen) in_tile += counts[own];
  int next = count_off(in_tile, of_warp[1]).before;
  if (own < kDigits) {
    moves_by[own] = in_earlier_piles + in_earlier_tiles - next;
    for (auto& counts : seen) next += counts[own], counts[own] = next - counts[own];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    slot[k] = seen[warp][unsigned(slot[k]) % kDigits] + unsigned(slot[k]) / kDigits;
    dealt.value[slot[k]] = mine[k];
  }
  __syncthreads();

  unsigned to[kEach];
  Passed passed[kEach];
#pragma unroll
  for (int k = 0, i = threadIdx.x; k < kEach; k++, i += kThreads)
    to[k] = i + moves_by[digit(dealt.value[i])], passed[k] = passed_on(dealt.value[i], flip, shift);
  if (values_out) write(tile, values_out + tile.row * length, to, passed);
  if (!origins_out) return;

  // The origins go the same way, through the same memory.
  int origin[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) origin[k] = tile.number * kTile + Tile::place(k);
  if (origins) tile.load(origins, origin);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kEach; k++) dealt.origin[slot[k]] = origin[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kEach; k++) origin[k] = dealt.origin[k * kThreads + threadIdx.x];
  write(tile, origins_out + tile.row * length, to, origin);
}
