// Between two kernels a card stands idle for a microsecond or two, and then the second one's blocks must start up. From sm_90 on,
// they can do that while the first is still finishing. The backend launches a kernel so if its file calls await_earlier.
#pragma once

// await_earlier returns when all earlier kernels have finished, and lets the next one start up. Every thread must call it before
// it touches global memory. Beware of __restrict__ and __ldg, which allow the compiler to move a load above it.
__device__ inline void await_earlier() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
