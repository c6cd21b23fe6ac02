// A convolution with up to four outputs in a group, such as a filter for each channel. A pixel then meets too few weights to be worth
// staging, so each thread reads its own patches, and the L1 cache serves what they share with its neighbours'.
#pragma once
#ifndef TILE_M
#define TILE_M 1  // the outputs
#define TILE_N 512
#define THREADS 128
#define TAPS_DOWN 3
#define TAPS_ACROSS 3
#define ONE_CHANNEL 1  // in a group
#endif
#include "convolution.cuh"

constexpr int kTaps = TAPS_DOWN * TAPS_ACROSS;

// each_tap calls f(tap, pixel) for one channel of a patch.
template <class F>
__device__ void each_tap(const Convolution& c, const T* images, Spot corner, unsigned channel, F f) {
#pragma unroll
  for (int tap = 0; tap < kTaps; tap++) {
    Spot s = corner + c.spot(channel, tap / TAPS_ACROSS * c.down.dilation, tap % TAPS_ACROSS * c.across.dilation);
    const T* pixel = images + int(s.offset);
    f(tap, c.sees(s) ? *pixel : 0);
  }
}
