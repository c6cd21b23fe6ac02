// Between two kernels a card stands idle for a microsecond or two, and then the second one's blocks must start up. From sm_90 on,
// they can do that while the first is still finishing. The backend launches a kernel so if its file calls await_earlier, and
// likewise a generated one that has no loop. Such a launch also takes the driver less time.
//
// Early blocks crowd onto whichever multiprocessors have room first. So that does not suit a long kernel with only a few blocks
// for each multiprocessor. Any kernel may call allow_next.
#pragma once

// allow_next lets the next kernel start up, if that is one that awaits.
__device__ inline void allow_next() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// await_earlier returns when all earlier kernels have finished. Every thread must call it before it touches global memory.
// Beware of __restrict__ and __ldg, which allow the compiler to move a load above it.
__device__ inline void await_earlier() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  allow_next();
}
