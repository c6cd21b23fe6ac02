// What sm_80 adds, and every later card has: copies to shared memory that bypass the registers, and a warp's 16×8
// product on the tensor cores, with its operands' places in the lanes made public.
#pragma once
#include "pairs.cuh"

// copy_async starts copying 16 aligned bytes to shared memory. If they do not exist it reads nothing, and writes zeros.
__device__ inline void copy_async(void* to, const void* from, bool exist) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from), "r"(exist ? 16 : 0)
               : "memory");
}

// copy_ahead is copy_async that has L2 fetch all the 256 bytes around them.
__device__ inline void copy_ahead(void* to, const void* from, bool exist) {
  asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from), "r"(exist ? 16 : 0)
               : "memory");
}

// commit_copies makes a group of this thread's copies so far. await_copies returns when only the latest Pending groups may
// be unfinished; other threads need a barrier too.
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Pending>
__device__ void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

// load_matrices is ldmatrix: the warp loads four 8×8 matrices of 16-bit elements. Lane i gives the address of row i%8 of
// matrix i/8, and gets from each matrix the pair at row i/4 and column 2·(i%4), or at that place in its transpose.
template <bool Transpose>
__device__ void load_matrices(unsigned (&m)[4], const void* row) {
  unsigned address = __cvta_generic_to_shared(row);
  if constexpr (Transpose)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(address)
                 : "memory");
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(address)
                 : "memory");
}

// mma adds a·b to d, which is 16×8. K is 16 for Half and BFloat, and 8 for float (as TF32) and double.
//
// With g = lane/4 and t = lane%4, d[2i + c] is at row g + 8i and column 2t + c. Along K a lane has the t-th register's worth
// of each half: a[i + 2h] is in row g + 8i and half h, and b0 and b1 are the two halves of column g.
template <class T>
__device__ void mma(float (&d)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#define MMA(shape, type)                                                                                                            \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                                                              \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (sizeof(T) == 4)
    MMA("m16n8k8", "tf32");
  else if constexpr (kIsBFloat<T>)
    MMA("m16n8k16", "bf16");
  else
    MMA("m16n8k16", "f16");
#undef MMA
}

template <class T>
__device__ void mma(double (&d)[4], const double (&a)[4], double b0, double b1) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b0), "d"(b1));
#else
#pragma unroll
  for (int i = 0; i < 4; i++)  // sm_80 has only a quarter of that shape
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(d[i % 2 * 2]), "+d"(d[i % 2 * 2 + 1])
        : "d"(a[i]), "d"(i < 2 ? b0 : b1));
#endif
}
