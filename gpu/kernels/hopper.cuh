// What Hopper adds for moving data: barriers in shared memory that count bytes as well as threads, the tensor memory
// accelerator (TMA), which copies a whole box of an array at one thread's request, and clusters of blocks.
// Shared memory is named by 32-bit addresses, as these instructions take it. wgmma.cuh has the tensor cores.
#pragma once

__device__ inline unsigned shared_address(const void* p) { return __cvta_generic_to_shared(p); }

// elect is true in one lane of a converged warp. Unlike a test of the lane's number, it tells the compiler so.
__device__ inline bool elect() {
  int chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(chosen));
  return chosen;
}

// Barrier is an mbarrier: 8 bytes of shared memory. A phase ends when all its arrivals have come, and all the bytes that
// they said to expect; then the next begins.
struct Barrier {
  unsigned address;

  __device__ void init(int arrivals) const { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)); }
  __device__ void arrive() const { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory"); }
  __device__ void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }
  // arrive_in arrives at this barrier's twin in a block of the cluster.
  __device__ void arrive_in(int block) const {
    asm volatile("{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(address), "r"(block)
                 : "memory");
  }
  // wait returns once the latest phase of that parity has ended. A new barrier is in phase 0, so wait(1) returns at once.
  __device__ void wait(int parity) const {
    for (int done = 0, tries = 0; !done; tries++) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(address), "r"(parity)
                   : "memory");
#ifdef MOST_TRIES  // for work on a kernel: a fault is kinder than a hung card
      if (tries > MOST_TRIES) __trap();
#endif
    }
  }
};

// publish_barriers goes between init and the barrier of the block or cluster that precedes their first use.
__device__ inline void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

// publish_shared lets TMA and wgmma see what this thread has stored in shared memory.
__device__ inline void publish_shared() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// sync_threads is __syncthreads for some of a block's warps, on one of its barriers 1 to 15. arrive_threads counts
// towards it without waiting.
__device__ inline void sync_threads(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); }
__device__ inline void arrive_threads(int id, int count) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(count) : "memory"); }

__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// A warpgroup that only asks for copies gives up registers, and those that multiply take them. Count is a multiple of 8.
template <int Count>
__device__ void give_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
__device__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// TensorMap is driver.TensorMap. Coordinates are in elements, the fastest axis first, as many as the map has axes.
// A swizzled box must start at a multiple of 1024 bytes.
struct alignas(64) TensorMap {
  unsigned char opaque[128];

  __device__ void prefetch() const { asm volatile("prefetch.tensormap [%0];" ::"l"(this) : "memory"); }

  // load starts copying a box to shared memory. Its bytes count towards the barrier, those past the array's edge too.
  __device__ void load(unsigned to, Barrier done, int x, int y, int z) const {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5}], [%2];" ::"r"(to),
                 "l"(this), "r"(done.address), "r"(x), "r"(y), "r"(z)
                 : "memory");
  }
  __device__ void load(unsigned to, Barrier done, int x, int y, int z, int w) const {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5, %6}], [%2];" ::"r"(to),
                 "l"(this), "r"(done.address), "r"(x), "r"(y), "r"(z), "r"(w)
                 : "memory");
  }

  // multicast reads a box once, and loads it at the same place, against the same barrier, in each block of a mask.
  __device__ void multicast(unsigned to, Barrier done, unsigned short blocks, int x, int y, int z) const {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%4, %5, %6}], [%2], %3;" ::"r"(to),
        "l"(this), "r"(done.address), "h"(blocks), "r"(x), "r"(y), "r"(z)
        : "memory");
  }

  // store starts copying a box from shared memory, after publish_shared and a barrier among those who wrote it.
  __device__ void store(unsigned from, int x, int y, int z) const {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];" ::"r"(from), "l"(this), "r"(x), "r"(y), "r"(z)
                 : "memory");
  }
  __device__ void store(unsigned from, int x, int y, int z, int w) const {
    asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%1, {%2, %3, %4, %5}], [%0];" ::"r"(from), "l"(this), "r"(x), "r"(y),
                 "r"(z), "r"(w)
                 : "memory");
  }
};

// commit_stores makes a group of this thread's stores so far. await_stores returns when all but the latest Pending groups
// have read their shared memory, which may then be written again, or given up by leaving the kernel.
__device__ inline void commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }
template <int Pending>
__device__ void await_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// swizzled is where a byte of a row lies in a box whose rows are 128 bytes. Each row orders its 16-byte pieces
// differently, so that 8 rows' copies of one piece fall in different banks.
__device__ inline unsigned swizzled(int row, int byte) { return row * 128 + (byte ^ row % 8 * 16); }

// store_matrices is stmatrix: the warp stores four 8×8 matrices of 16-bit elements, each held as one register of every
// lane, in the order of the tensor cores' results. Lane i gives the address of row i%8 of matrix i/8.
__device__ inline void store_matrices(unsigned row, unsigned m0, unsigned m1, unsigned m2, unsigned m3) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(m0), "r"(m1), "r"(m2), "r"(m3) : "memory");
}
