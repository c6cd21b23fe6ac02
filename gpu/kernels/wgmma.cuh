// Hopper's tensor cores. A warpgroup, four warps, adds a 64×16 by 16×N product to sums in its registers. It reads the
// operands straight from shared memory, and the warps go on meanwhile. This needs the target sm_90a.
//
// Of N/2 sums in a thread, number 4j + 2i + c is at row 16·warp + lane/4 + 8i and column 8j + 2·(lane%4) + c.
#pragma once
#include "hopper.cuh"
#include "pairs.cuh"

// describe returns the descriptor of an operand that lies in swizzled rows of 128 bytes, as TMA leaves it.
//
// If K runs along the rows, the next 16 steps of K are 32 bytes on. If K runs down them (the operand is "transposed"), they
// are 2048 bytes on, a row holds 64 of M or N, and the next 64 are `panel` bytes on. Adding bytes/16 moves a descriptor.
__device__ inline unsigned long long describe(unsigned address, unsigned panel = 16) {
  constexpr unsigned long long kEightRows = 1024, kSwizzle128 = 1;
  return (address & 0x3ffff) >> 4 | panel >> 4 << 16 | kEightRows >> 4 << 32 | kSwizzle128 << 62;
}

// wgmma_fence goes before the first wgmma, and after other instructions have touched its registers. wgmma_commit makes a
// group of those issued so far, and wgmma_wait returns when only the latest Pending groups may be unfinished.
__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Pending>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// pin keeps the compiler from moving a use of these registers across it. It does not know that wgmma is still writing them.
template <int Count>
__device__ void pin(float (&sums)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; i++) asm volatile("" : "+f"(sums[i])::"memory");
}

// Inline assembly must name every register, so the lists are built by the preprocessor.
#define WGMMA_64 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15" \
  ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WGMMA_128 WGMMA_64 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
  ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define WGMMA_192 WGMMA_128 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79" \
  ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define WGMMA_256 WGMMA_192 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111" \
  ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define WGMMA_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define WGMMA_16(i) WGMMA_4(i), WGMMA_4(i + 4), WGMMA_4(i + 8), WGMMA_4(i + 12)
#define WGMMA_SUMS_64 WGMMA_16(0), WGMMA_16(16)
#define WGMMA_SUMS_128 WGMMA_SUMS_64, WGMMA_16(32), WGMMA_16(48)
#define WGMMA_SUMS_192 WGMMA_SUMS_128, WGMMA_16(64), WGMMA_16(80)
#define WGMMA_SUMS_256 WGMMA_SUMS_192, WGMMA_16(96), WGMMA_16(112)
#define WGMMA_AS(kind, n, add, operands, ...)                                                                              \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, " add ", 0; wgmma.mma_async.sync.aligned.m64n" #n kind " {" WGMMA_##n "}, " \
               operands "; }" : WGMMA_SUMS_##n : __VA_ARGS__)
// The last operands say which matrices are transposed, which those of TF32 cannot be.
#define WGMMA(n, add, operands, transposes)                                        \
  if constexpr (2 * Count == n && sizeof(T) == 4)                                  \
    WGMMA_AS("k8.f32.tf32.tf32", n, add, operands, WGMMA_INPUTS);                  \
  else if constexpr (2 * Count == n && kIsBFloat<T>)                               \
    WGMMA_AS("k16.f32.bf16.bf16", n, add, operands ", " transposes, WGMMA_INPUTS); \
  else if constexpr (2 * Count == n)                                               \
    WGMMA_AS("k16.f32.f16.f16", n, add, operands ", " transposes, WGMMA_INPUTS)

// wgmma starts d = a·b, or d += a·b if add is set, for N of 64, 128, 192 or 256. T is Half or BFloat; or float, as TF32, with a
// K of 8.
template <class T, bool TransposedA, bool TransposedB, int Count>
__device__ void wgmma(float (&d)[Count], unsigned long long a, unsigned long long b, bool add) {
  static_assert(Count % 32 == 0 && Count <= 128 && (sizeof(T) == 2 || !(TransposedA || TransposedB)));
#define WGMMA_INPUTS "r"(int(add)), "l"(a), "l"(b), "n"(int(TransposedA)), "n"(int(TransposedB))
  WGMMA(64, "%32", "%33, %34, p, 1, 1", "%35, %36");
  WGMMA(128, "%64", "%65, %66, p, 1, 1", "%67, %68");
  WGMMA(192, "%96", "%97, %98, p, 1, 1", "%99, %100");
  WGMMA(256, "%128", "%129, %130, p, 1, 1", "%131, %132");
#undef WGMMA_INPUTS
}

// This form takes a from registers: 16 columns of an earlier result, as pack(d[0], d[1]) to pack(d[6], d[7]).
template <class T, bool TransposedB, int Count>
__device__ void wgmma(float (&d)[Count], const unsigned (&a)[4], unsigned long long b, bool add) {
  static_assert(Count % 32 == 0 && Count <= 128);
#define WGMMA_INPUTS "r"(int(add)), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int(TransposedB))
  WGMMA(64, "%32", "{%33, %34, %35, %36}, %37, p, 1, 1", "%38");
  WGMMA(128, "%64", "{%65, %66, %67, %68}, %69, p, 1, 1", "%70");
  WGMMA(192, "%96", "{%97, %98, %99, %100}, %101, p, 1, 1", "%102");
  WGMMA(256, "%128", "{%129, %130, %131, %132}, %133, p, 1, 1", "%134");
#undef WGMMA_INPUTS
}
