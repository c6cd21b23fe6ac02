// The activations that a product applies while its sums are still in registers. This is a part of matmul.cuh.
#pragma once

// gelu returns z·Φ(z), and its slope Φ(z) + z·φ(z).
template <class Float>
__device__ Float gelu(Float z, Float& slope) {
  constexpr Float kPeak = 0.3989422804014327;  // φ(0)
  Float below, bell;
  if constexpr (sizeof(Result) == 2) {
    // The library's Φ would take longer than the product. Abramowitz and Stegun's 26.2.17 is within 1e-7, ample for 16 bits,
    // and shares its exponential with φ.
    float t;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(bell) : "f"(z * z * -0.72134752f));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(t) : "f"(fmaf(fabsf(z), 0.2316419f, 1)));
    float series = fmaf(fmaf(fmaf(fmaf(1.330274429f * kPeak, t, -1.821255978f * kPeak), t, 1.781477937f * kPeak), t, -0.356563782f * kPeak), t,
                        0.319381530f * kPeak);
    float tail = series * t * bell;
    below = z > 0 ? 1 - tail : tail;
  } else {
    below = normcdf(z), bell = exp(z * z / -2);
  }
  slope = multiply_add(z * kPeak, bell, below);
  return z * below;
}

// activate returns the activation of a sum. kGELU sets slope, and the backward ones use it.
template <class Sum>
__device__ Sum activate(Sum z, Sum& slope) {
  if constexpr (kActivation == kGELU) return gelu(z, slope);
  if (kActivation == kReLU) return z <= 0 ? 0 : z;  // NaN stays NaN
  if (kActivation == kBackReLU) return slope <= 0 ? 0 : z;
  return kActivation == kBackGELU ? z * slope : z;
}
