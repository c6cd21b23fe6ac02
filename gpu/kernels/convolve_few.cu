// The results of a convolution with few outputs. A thread takes several places, to keep more loads on their way.
#include "convolve_few.cuh"

constexpr int kOwn = TILE_N / THREADS;

extern "C" __global__ void __launch_bounds__(THREADS) convolve_few(ReadOnly<Convolution> c, const T* images, const T* kernels, T* results) {
  Work w(c);
  Real sums[kOwn][TILE_M] = {};
  unsigned first = ONE_CHANNEL ? 0 : w.first, end = ONE_CHANNEL ? 1 : min(first + c.share, c.channels);
  for (unsigned channel = first; channel < end; channel++)
#pragma unroll
    for (int j = 0; j < kOwn; j++)
      each_tap(c, images, c.corner(w.group, min(w.column(j), c.places() - 1)), channel, [&](int tap, T pixel) {
#pragma unroll
        for (int i = 0; i < TILE_M; i++) {
          const T* weights = kernels + ((w.group * TILE_M + i) * c.channels + channel) * kTaps;
          sums[j][i] = multiply_add(weights[tap], pixel, sums[j][i]);
        }
      });

  results += Index(w.share) * c.places() * c.groups.n * TILE_M;
#pragma unroll
  for (int j = 0; j < kOwn; j++)
#pragma unroll
    for (int i = 0; i < TILE_M; i++)
      if (w.column(j) < c.places()) results[c.result(w.group, w.column(j)) + i * c.area.n] = sums[j][i];
}
