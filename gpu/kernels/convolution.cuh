// What a convolution and its gradients share. Each is a product with the matrix of patches, which has a row for each
// tap of each channel and a column for each place in each image. That matrix is never stored.
//
// The including file defines a block's TILE_M, TILE_N and THREADS.
#pragma once
#include "matmul.cuh"

// Divisor divides numbers below 2^31 by a multiplication and a shift. The card's own division takes twenty instructions.
struct Divisor {
  alignas(8) unsigned n, multiplier, shift;

  // split returns x / n, and leaves the remainder in x.
  __device__ unsigned split(unsigned& x) const {
    unsigned quotient = (__umulhi(x, multiplier) + x) >> shift;
    x -= quotient * n;
    return quotient;
  }
};

// Slide is how a kernel moves along an axis of so many pixels.
struct Slide {
  alignas(8) unsigned pixels, stride, dilation, before;
};

// Spot is a position or a step in the images. The arithmetic wraps, so a pixel before the first is a very large one.
struct Spot {
  unsigned y, x, offset;
  __device__ Spot operator+(Spot o) const { return {y + o.y, x + o.x, offset + o.offset}; }
};

// Convolution has images [batch, groups·channels, height, width], kernels [groups·outputs, channels, taps] and results
// [batch, groups·outputs, area], all row-major and of fewer than 2^31 elements.
struct Convolution {
  Slide down, across;
  Divisor taps, taps_across, area, places_across;
  Divisor groups, tiles_down, tiles_across;
  alignas(8) unsigned batch, channels, outputs;
  alignas(8) unsigned share;  // of K: so many channels, or places. Each share's sums go to an array of their own.

  __device__ unsigned places() const { return batch * area.n; }
  __device__ unsigned plane() const { return down.pixels * across.pixels; }
  __device__ Spot spot(unsigned channel, unsigned y, unsigned x) const { return {y, x, channel * plane() + y * across.pixels + x}; }
  __device__ bool sees(Spot s) const { return s.y < down.pixels && s.x < across.pixels; }

  // tap is the step from a patch's corner to one of its pixels.
  __device__ Spot tap(unsigned channel, unsigned number) const {
    unsigned row = taps_across.split(number);
    return spot(channel, row * down.dilation, number * across.dilation);
  }

  // corner is where the patch starts, for a place that is counted through the whole batch.
  __device__ Spot corner(unsigned group, unsigned place) const {
    unsigned image = area.split(place), row = places_across.split(place);
    return spot((image * groups.n + group) * channels, row * down.stride - down.before, place * across.stride - across.before);
  }

  // result is the offset of the group's first output at that place.
  __device__ unsigned result(unsigned group, unsigned place) const {
    unsigned image = area.split(place);
    return (image * groups.n + group) * outputs * area.n + place;
  }
};

// Work is a block's: a tile of one group's product, over one share of K. The tile's rows are outputs.
struct Work {
  unsigned top, across, group, share;  // the first row; which tile along that row
  unsigned first;                      // of K
  int rows;                            // from the first to the last output

  __device__ Work(const Convolution& c) : top(blockIdx.x) {
    across = c.tiles_down.split(top), group = c.tiles_across.split(across), share = c.groups.split(group);
    top *= TILE_M, rows = c.outputs - top, first = share * c.share;
  }
  __device__ unsigned column(int own) const { return across * TILE_N + threadIdx.x + own * THREADS; }
};
