// sort_key turns a float into an integer that orders as it does, so that one sort serves every type. Apart from the
// sign, a float's bits already do. Both zeros give 0, and every NaN gives the same key, just above infinity's.
#pragma once

__device__ inline long long sort_key(float v) {
  long long size = __float_as_int(v) & 0x7fffffff;
  return v != v ? 0x7f800001 : v < 0 ? -size : size;
}

__device__ inline long long sort_key(double v) {
  long long size = __double_as_longlong(v) & 0x7fffffffffffffff;
  return v != v ? 0x7ff0000000000001 : v < 0 ? -size : size;
}

__device__ inline long long sort_key(int v) { return v; }
__device__ inline long long sort_key(long long v) { return v; }
