// A convolution, as the product of the kernels and the patches.
//
// A piece of K is the same TAPS taps of CHANNELS channels. So from one piece to the next, a thread's addresses all move by one
// step, and the same ones fall in the padding: gathering costs little more than loading. Larger kernels take several passes.
#include "gathered.cuh"
#include "convolution.cuh"

#ifndef TAPS
#define TAPS 9
#define CHANNELS 1
#define PASSES 0  // whether there are more taps than those
#endif

constexpr int kDepth = CHANNELS * TAPS;

// Cursor is where a piece starts. It goes through the share's channels, and then again for the next taps.
struct Cursor {
  unsigned first, end, channel = first, tap = 0;

  // advance reports whether the taps have changed.
  __device__ bool advance() {
    if ((channel += CHANNELS) < end || !PASSES) return false;
    channel = first, tap += TAPS;
    return true;
  }
};

// A piece of an output's weights is side by side in memory. Four lanes share it, or more if the tile is low.
struct Weights {
  static constexpr int kLanes = THREADS / TILE_M > 4 ? THREADS / TILE_M : 4, kApart = THREADS / kLanes;
  static constexpr int kLines = TILE_M / kApart, kSteps = (kDepth + kLanes - 1) / kLanes, kElements = kLines * kSteps, kPadding = 8;
  const Convolution& c;
  const T* kernels;
  const Work& w;
  Cursor at;

  template <class F>
  __device__ void each(F f) const {
    int lane = threadIdx.x % kLanes, exist = PASSES ? c.taps.n - at.tap : CHANNELS > 1 ? (at.end - at.channel) * TAPS : kDepth;
#pragma unroll
    for (int i = 0; i < kLines; i++) {
      int line = threadIdx.x / kLanes + i * kApart;
      unsigned output = w.group * c.outputs + w.top + min(line, w.rows - 1);  // one past the edge is not stored
      const T* from = kernels + (output * c.channels * c.taps.n + lane + (at.channel * c.taps.n + at.tap));
#pragma unroll
      for (int j = 0; j < kDepth; j += kLanes)
        if (j + kLanes <= kDepth || j + lane < kDepth) f(i * kSteps + j / kLanes, j + lane, line, from + j, j + lane < exist);
    }
  }
  __device__ void next() { at.advance(); }
};

struct Patches {
  static constexpr int kElements = kOwn * kDepth, kPadding = 0;
  const Convolution& c;
  const T* images;
  Cursor at;
  Spot corners[kOwn];
  unsigned offsets[TAPS], seen[kOwn];  // seen has a bit for each tap that is inside the image

  __device__ void aim() {
#pragma unroll
    for (int t = 0; t < TAPS; t++) {
      Spot tap = c.tap(0, at.tap + t);
      offsets[t] = tap.offset;
#pragma unroll
      for (int j = 0; j < kOwn; j++) seen[j] = (t ? seen[j] : 0) | (at.tap + t < c.taps.n && c.sees(corners[j] + tap)) << t;
    }
  }

  template <class F>
  __device__ void each(F f) const {
#pragma unroll
    for (int step = 0; step < kDepth; step++)
#pragma unroll
      for (int j = 0; j < kOwn; j++) {
        unsigned channel = at.channel + step / TAPS;
        int offset = corners[j].offset + channel * c.plane() + offsets[step % TAPS];
        f(step * kOwn + j, step, threadIdx.x + j * THREADS, images + offset, (step < TAPS || channel < at.end) && (seen[j] & 1 << step % TAPS));
      }
  }
  __device__ void next() {
    if (at.advance()) aim();
  }
};

extern "C" __global__ void __launch_bounds__(THREADS, kResident) convolve(ReadOnly<Convolution> c, const T* images, const T* kernels, T* results) {
  Work w(c);
  Cursor at{w.first, min(w.first + c.share, c.channels)};
  Weights weights{c, kernels, w, at};
  Patches patches{c, images, at};
  unsigned places = c.places();
#pragma unroll
  for (int j = 0; j < kOwn; j++) patches.corners[j] = c.corner(w.group, min(w.column(j), places - 1));
  patches.aim();

  results += Index(w.share) * places * c.groups.n * c.outputs + w.top * c.area.n;
  int pieces = (at.end - at.first + CHANNELS - 1) / CHANNELS * ((c.taps.n + TAPS - 1) / TAPS);
  multiply<kDepth>(weights, patches, pieces, [&](int row, int j, Real sum) {
    T* to = results + int(c.result(w.group, w.column(j)) + row * c.area.n);
    if (row < w.rows && w.column(j) < places) *to = sum;
  });
}
