// The digits of an element's key, for the kernels that go by those and compare nothing. With NARROW defined, keys fit 32 bits.
#pragma once
#include "sort_key.cuh"

#ifdef NARROW
using Key = unsigned;
#else
using Key = unsigned long long;
#endif

constexpr int kDigits = 256;

// `flip` turns over the key's sign bit, so that it is in order as an unsigned number; or, for descending order, all the others.
__device__ inline Key key_of(ELEMENT v, long long flip) { return sort_key(v) ^ flip; }

__device__ inline int digit_of(Key key, int shift) { return key >> shift & (kDigits - 1); }
