// Tensor cores hold 16-bit floats two to a register.
#pragma once
#include "elements.cuh"

template <class T>
constexpr bool kIsBFloat = false;
template <>
constexpr bool kIsBFloat<BFloat> = true;

// pack rounds two neighbours to T, Half or BFloat.
template <class T>
__device__ unsigned pack(float first, float second) {
#if __CUDA_ARCH__ >= 800
  unsigned pair;
  if constexpr (kIsBFloat<T>)
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
  else
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
  return pair;
#else
  return T(first).bits | unsigned(T(second).bits) << 16;
#endif
}

// unpack returns the first or the second of a pair.
template <class T>
__device__ float unpack(unsigned pair, bool second) {
  if (kIsBFloat<T>) return __uint_as_float(second ? pair & 0xffff0000 : pair << 16);
  Half half;
  half.bits = second ? pair >> 16 : pair;
  return half;
}
