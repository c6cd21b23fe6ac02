// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random numbers as a function of a counter and a key, so that
// element i of a draw is the same whichever thread computes it. One call gives four words, and when a thread asks for
// all four the compiler makes the call once.
#pragma once

__device__ inline uint4 philox(unsigned long long counter, unsigned long long stream, unsigned long long seed) {
  uint4 c = {unsigned(counter), unsigned(counter >> 32), unsigned(stream), unsigned(stream >> 32)};
  unsigned k0 = seed, k1 = seed >> 32;
#pragma unroll
  for (int round = 0; round < 10; round++, k0 += 0x9e3779b9, k1 += 0xbb67ae85) {
    // Each pair of halves becomes one instruction. Written as a 64-bit product, it gets a needless addition too.
    const unsigned a = 0xd2511f53, b = 0xcd9e8d57;
    c = {__umulhi(b, c.z) ^ c.y ^ k0, b * c.z, __umulhi(a, c.x) ^ c.w ^ k1, a * c.x};
  }
  return c;
}

// The top bits of a word or two, as a fraction in [0, 1).
__device__ inline float fraction(unsigned w) { return (w >> 8) * 0x1p-24f; }
__device__ inline double fraction(unsigned high, unsigned low) {
  return ((unsigned long long)high << 21 | low >> 11) * 0x1p-53;
}

__device__ inline float uniform32(long long i, long long stream, long long seed) {
  uint4 w = philox(i >> 2, stream, seed);
  return fraction(i & 2 ? (i & 1 ? w.w : w.z) : (i & 1 ? w.y : w.x));
}

__device__ inline double uniform64(long long i, long long stream, long long seed) {
  uint4 w = philox(i >> 1, stream, seed);
  return i & 1 ? fraction(w.z, w.w) : fraction(w.x, w.y);
}

// Box-Muller: a radius and an angle give two normals. The radius comes from (0, 1], so its logarithm is finite.
//
// A simulation spends most of its time here. CUDA's logf and sincospif must allow for any argument; over these narrow
// ranges a minimax polynomial is as accurate, in half the instructions.

// radius32 is √(-2 ln u), where u = 2^e (1 + m) and m is within 0.42 of 0.
__device__ inline float radius32(unsigned w) {
  int u = __float_as_int(fmaf(float(w), 0x1p-32f, 0x1p-33f)), e = (u - __float_as_int(0.70710678f)) & 0xff800000;
  float m = __int_as_float(u - e) - 1, p = -0.174696729f, radius;
  p = fmaf(fmaf(fmaf(fmaf(p, m, 0.286150366f), m, -0.298359483f), m, 0.33141017f), m, -0.399241447f);
  p = fmaf(fmaf(fmaf(fmaf(p, m, 0.500035107f), m, -0.666679025f), m, 0.999999821f), m, -2.f);
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(fmaf(p, m, float(e) * (-1.38629436f * 0x1p-23f))));
  return radius;
}

// sine32 is the sine of at most a quarter of a turn, either way.
__device__ inline float sine32(float turn) {
  float s = turn * turn;
  return turn * fmaf(fmaf(fmaf(fmaf(39.7109184f, s, -76.5749893f), s, 81.6022339f), s, -41.3416786f), s, 6.28318548f);
}

__device__ inline float normal32(long long i, long long stream, long long seed) {
  uint4 w = philox(i >> 2, stream, seed);
  // Taken as signed, the angle is within half a turn of 0. Both reflections are exact.
  float angle = int((i & 2 ? w.w : w.y) & ~0xffu), for_cosine = fmaf(fabsf(angle), -0x1p-32f, 0.25f);
  return radius32(i & 2 ? w.z : w.x) * sine32(i & 1 ? copysignf(0.25f - fabsf(for_cosine), angle) : for_cosine);
}

__device__ inline double normal64(long long i, long long stream, long long seed) {
  uint4 w = philox(i >> 1, stream, seed);
  double radius = sqrt(-2 * log(fraction(w.x, w.y) + 0x1p-53)), sine, cosine;
  sincospi(2 * fraction(w.z, w.w), &sine, &cosine);
  return radius * (i & 1 ? sine : cosine);
}
