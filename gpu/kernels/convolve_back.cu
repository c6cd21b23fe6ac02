// The gradient of a convolution's kernels: the product of the results' gradient and the transposed patches.
//
// K runs through every place in every image, so it is long and the tiles are few: nearly always it is split into shares.
#include "gathered.cuh"
#include "convolution.cuh"

#ifndef DEPTH
#define DEPTH 16
#endif

// Lanes deals out a piece of Count lines. A thread has one place, in several lines.
template <int Count>
struct Lanes {
  static constexpr int kApart = THREADS / DEPTH, kElements = Count / kApart, kPadding = 4;
  int step = threadIdx.x % DEPTH, first = threadIdx.x / DEPTH;
};

struct Gradients : Lanes<TILE_M> {
  const Convolution& c;
  const T* start;
  Work w;
  unsigned place, end;

  template <class F>
  __device__ void each(F f) const {
    int offset = c.result(w.group, place + step) + (w.top + first) * c.area.n, exist = place + step < end ? w.rows - first : 0;
#pragma unroll
    for (int i = 0; i < kElements; i++) f(i, step, first + i * kApart, start + int(offset + i * kApart * c.area.n), i * kApart < exist);
  }
  __device__ void next() { place += DEPTH; }
};

struct alignas(16) Tap : Spot {};

struct Patches : Lanes<TILE_N> {
  const Convolution& c;
  const T* images;
  const Tap* taps;
  unsigned group, place, end;

  template <class F>
  __device__ void each(F f) const {
    Spot corner = c.corner(group, place + step);
#pragma unroll
    for (int i = 0; i < kElements; i++) {
      Spot pixel = corner + Tap(taps[first + i * kApart]);
      f(i, step, first + i * kApart, images + int(pixel.offset), (place + step < end) & c.sees(pixel));
    }
  }
  __device__ void next() { place += DEPTH; }
};

extern "C" __global__ void __launch_bounds__(THREADS, kResident) convolve_back(ReadOnly<Convolution> c, const T* images, const T* gradients, T* kernels) {
  __shared__ Tap taps[TILE_N];  // one for each column. Those past the edge repeat the last, and are not stored.
  Work w(c);
  unsigned length = c.channels * c.taps.n;
#pragma unroll
  for (int j = 0; j < kOwn; j++) {
    unsigned tap = min(w.column(j), length - 1), channel = c.taps.split(tap);
    taps[threadIdx.x + j * THREADS] = {c.tap(channel, tap)};
  }
  __syncthreads();

  unsigned first = w.first, end = min(first + c.share, c.places());
  kernels += ((Index(w.share) * c.groups.n + w.group) * c.outputs + w.top) * length;
  multiply<DEPTH>(Gradients{{}, c, gradients, w, first, end}, Patches{{}, c, images, taps, w.group, first, end},
                  (end - first + DEPTH - 1) / DEPTH, [&](int row, int j, Real sum) {
                    T* to = kernels + int(row * length + w.column(j));
                    if (row < w.rows && w.column(j) < length) *to = sum;
                  });
}
