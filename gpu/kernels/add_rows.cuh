// What the kernels that add rows by index share.
#pragma once
#include "row.cuh"

// Total is the type in which a long list of terms is added up. A double would round a large integer.
__device__ double total_for(float);
__device__ double total_for(double);
__device__ long long total_for(long long);
using Total = decltype(total_for(Real()));
