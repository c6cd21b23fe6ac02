// The gradient of a strided convolution's images. With a stride of 2, a tap only ever sees the even pixels or the odd ones. So the
// pixels are taken in phases, those a stride apart together, and each phase is a convolution of the results' gradient with only the
// taps that see it.
//
// The Convolution is that one: its images are the results' gradient, its outputs are the channels, and its places are a phase's
// pixels. Its slides are the original's. The kernels lie as [taps, groups·channels, outputs].
#include "gathered.cuh"
#include "convolution.cuh"

#ifndef DEPTH
#define DEPTH 16
#endif

// Seeing is the taps along an axis that see a phase: first, first + apart, and so on.
struct Seeing {
  int first = 0, apart = 0, count = 0;
  int shift = 0, back = 0;  // the first sees the phase's pixel q from place q + shift, and each next one from so much further back

  __device__ Seeing(const Slide& s, int taps, int phase) {
    for (int tap = 0; tap < taps; tap++) {
      int distance = phase + s.before - tap * s.dilation, places = distance / int(s.stride);
      if (places * int(s.stride) != distance) continue;
      if (count == 0) first = tap, shift = places;
      if (count++ == 1) apart = tap - first, back = shift - places;
    }
  }
};

// Cursor is where a piece starts: it is DEPTH channels, for one tap.
struct Cursor {
  Seeing down, across;
  unsigned first, end, channel = first;
  int i = 0, j = 0;

  __device__ void next() {
    if ((channel += DEPTH) < end) return;
    channel = first;
    if (++j == across.count) j = 0, i++;
  }
};

struct Weights : Cursor {
  static constexpr int kElements = (TILE_M * DEPTH + THREADS - 1) / THREADS, kPadding = 0;
  const Convolution& c;
  const T* kernels;
  const Work& w;

  template <class F>
  __device__ void each(F f) const {
    int tap = (down.first + i * down.apart) * c.taps_across.n + across.first + j * across.apart, line = threadIdx.x % TILE_M;
    int offset = ((tap * c.groups.n + w.group) * c.channels + channel) * c.outputs + w.top + min(line, w.rows - 1);
#pragma unroll
    for (int e = 0; e < kElements; e++)
      if (int step = threadIdx.x / TILE_M + e * (THREADS / TILE_M); TILE_M * DEPTH % THREADS == 0 || step < DEPTH)
        f(e, step, line, kernels + int(offset + step * c.outputs), channel + step < end && i < down.count && across.count > 0);
  }
};

struct Gradients : Cursor {
  static constexpr int kElements = kOwn * DEPTH, kPadding = 0;
  const Convolution& c;
  const T* gradients;
  const Spot* corners;

  template <class F>
  __device__ void each(F f) const {
    Spot tap = c.spot(channel, down.shift - i * down.back, across.shift - j * across.back);
#pragma unroll
    for (int own = 0; own < kOwn; own++) {
      Spot seen = corners[own] + tap;
      int exist = c.sees(seen) ? end - channel : 0;
#pragma unroll
      for (int step = 0; step < DEPTH; step++)
        f(own * DEPTH + step, step, threadIdx.x + own * THREADS, gradients + int(seen.offset + step * c.plane()), step < exist);
    }
  }
};

extern "C" __global__ void __launch_bounds__(THREADS, kResident)
    convolve_spread(ReadOnly<Convolution> c, unsigned height, unsigned width, const T* gradients, const T* kernels, T* images) {
  // The phases of a tile are neighbouring blocks, since they read the same gradients and write the same sectors.
  Work w(c);
  unsigned phases_across = min(c.across.stride, width), phases = min(c.down.stride, height) * phases_across;
  unsigned phase = w.across % phases, phase_y = phase / phases_across, phase_x = phase % phases_across;
  Spot corners[kOwn];
  int pixels[kOwn];  // where the group's first output goes, or -1
#pragma unroll
  for (int j = 0; j < kOwn; j++) {
    unsigned x = w.across / phases * TILE_N + threadIdx.x + j * THREADS, image = c.area.split(x), y = c.places_across.split(x);
    corners[j] = c.spot((min(image, c.batch - 1) * c.groups.n + w.group) * c.channels, y, x);
    y = y * c.down.stride + phase_y, x = x * c.across.stride + phase_x;
    pixels[j] = image < c.batch && y < height && x < width ? int((((image * c.groups.n + w.group) * c.outputs + w.top) * height + y) * width + x) : -1;
  }
  Cursor at{{c.down, int(c.taps.n / c.taps_across.n), int(phase_y)}, {c.across, int(c.taps_across.n), int(phase_x)}, w.first, min(w.first + c.share, c.channels)};
  images += Index(w.share) * c.batch * c.groups.n * c.outputs * height * width;
  multiply<DEPTH>(Weights{at, c, kernels, w}, Gradients{at, c, gradients, corners},
                  (at.end - at.first + DEPTH - 1) / DEPTH * at.down.count * at.across.count, [&](int row, int j, Real sum) {
                    T* to = images + int(pixels[j] + row * height * width);
                    if (row < w.rows && pixels[j] >= 0) *to = sum;
                  });
}
