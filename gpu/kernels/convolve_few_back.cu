// The gradient of the kernels of a convolution with few outputs. A block takes one channel, and its threads share out the places.
#include "convolve_few.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) convolve_few_back(ReadOnly<Convolution> c, const T* images, const T* gradients, T* kernels) {
  __shared__ Real partials[TILE_M * kTaps][THREADS + 1];  // the padding spreads a column over the banks
  Work w(c);
  Real sums[TILE_M][kTaps] = {};
  unsigned channel = w.across, end = min(w.first + c.share, c.places());
#pragma unroll 2
  for (unsigned place = w.first + threadIdx.x; place < end; place += THREADS)
    each_tap(c, images, c.corner(w.group, place), channel, [&](int tap, T pixel) {
#pragma unroll
      for (int i = 0; i < TILE_M; i++) sums[i][tap] = multiply_add(gradients[c.result(w.group, place) + i * c.area.n], pixel, sums[i][tap]);
    });

#pragma unroll
  for (int i = 0; i < TILE_M * kTaps; i++) partials[i][threadIdx.x] = sums[i / kTaps][i % kTaps];
  __syncthreads();
  if (threadIdx.x >= TILE_M * kTaps) return;
  Real sum = 0;
  for (int thread = 0; thread < THREADS; thread++) sum += partials[threadIdx.x][thread];
  Index output = (Index(w.share) * c.groups.n + w.group) * TILE_M + threadIdx.x / kTaps;
  kernels[(output * c.channels + channel) * kTaps + threadIdx.x % kTaps] = sum;
}
