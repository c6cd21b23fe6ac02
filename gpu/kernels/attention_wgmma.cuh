// The frame of Hopper's attention kernels. A block stays on its multiprocessor and takes tile after tile of 128 rows.
// Its threads have three roles, joined by rings of buffers in shared memory:
//   - one thread asks the copy engine for operands, as far ahead as there is room, even into the next tile;
//   - two warpgroups compute 64 rows each, and leave their results where their own operands lay;
//   - one thread asks the copy engine to store those, so that nobody who computes waits for memory.
#pragma once
#include "attention_tile.cuh"
#include "early.cuh"

constexpr int kGroups = 2, kRows = 64 * kGroups, kThreads = 128 * (1 + kGroups);

// The tensors of Problem again, in boxes of 64 × 64.
struct Maps {
  TensorMap q, k, v, out, grad, dq, dk, dv;
};

// The barriers of a ring of buffers. Every role numbers the items that pass through it, from 0.
template <unsigned Slots, bool HoldsResults = false>
struct Ring {
  unsigned long long barriers[3][Slots];

  __device__ Barrier filled(unsigned item) { return {shared_address(&barriers[0][item % Slots])}; }
  __device__ Barrier released(unsigned item) { return {shared_address(&barriers[1][item % Slots])}; }
  __device__ Barrier stored(unsigned item) { return {shared_address(&barriers[2][item % Slots])}; }
  __device__ void init() {
    for (int i = 0; i < Slots; i++) filled(i).init(1), released(i).init(4 * kGroups), stored(i).init(1);
  }

  // reserve waits for room for an item of so many bytes, and returns the barrier on which its copies are to count.
  __device__ Barrier reserve(unsigned item, int bytes) {
    (HoldsResults ? stored(item) : released(item)).wait((item / Slots + 1) % 2);
    filled(item).arrive_expecting(bytes);
    return filled(item);
  }

  // Every computing warp awaits and releases every item, even one that only the other warpgroup needs.
  __device__ void await(unsigned item) { filled(item).wait(item / Slots % 2); }
  __device__ void release(unsigned item) {
    if (HoldsResults) publish_shared(), __syncwarp();
    if (threadIdx.x % 32 == 0) released(item).arrive();
  }
  __device__ void skip(unsigned item) { await(item), release(item); }

  // drain calls store once an item's results are written, and frees the buffer when the copy engine has read them.
  template <class Store>
  __device__ void drain(unsigned item, Store store) {
    released(item).wait(item / Slots % 2);
    store();
    commit_stores();
    await_stores<0>();
    stored(item).arrive();
  }
};

// Left alone, the two warpgroups fall into step: their products interleave and finish together, and then the tensor
// cores idle while both do arithmetic. So they take turns to start products. Each has a named barrier, at which it waits
// and the other only arrives.
struct Turn {
  int group;
  __device__ explicit Turn(int group) : group(group) {
    if (group == 1) pass();
  }
  __device__ void await() const { sync_threads(1 + group, 256); }
  __device__ void pass() const { arrive_threads(2 - group, 256); }
  __device__ void skip() const { await(), pass(); }
};

// each_tile visits this block's share of the tiles of so many rows of so many heads. Causal tiles cost in proportion to
// their place, so they are dealt in pairs, one from each end. Neighbouring blocks work on one head, which stays in L2;
// and a kernel that starts from the last head finds there what the one before it left.
template <bool FromLast = false, class Visit>
__device__ void each_tile(const Problem& p, int heads, int rows, Visit visit) {
  unsigned tiles = tiles_of(rows, kRows), shares = p.paired ? (tiles + 1) / 2 : tiles;
  for (unsigned share = blockIdx.x; share < shares * heads * p.batch; share += gridDim.x) {
    unsigned head = FromLast ? heads * p.batch - 1 - share / shares : share / shares, last = share % shares;
#pragma unroll 1
    for (unsigned tile = p.paired ? tiles - 1 - last : last;; tile = last) {
      visit(Head{int(head / heads), int(head % heads)}, int(tile * kRows));
      if (tile == last) break;
    }
  }
}

// specialise gives each thread its role, and the registers that the first warpgroup does not need to the others.
// compute is told its warpgroup's number, and its warp's first row in a tile.
template <class Shared, class Load, class Compute, class Store>
__device__ void specialise(Load load, Compute compute, Store store) {
  extern __shared__ __align__(1024) unsigned char memory[];
  static_assert(sizeof(Shared) <= 227 << 10);
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  if (threadIdx.x == 0) {
    shared.init();
    publish_barriers();
  }
  __syncthreads();
  int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);  // now the compiler knows that all lanes agree
  if (warp < 4) {
    give_registers<24>();
    if (warp == 0 && elect()) load(shared);
    if (warp == 1 && elect()) store(shared);
  } else {
    take_registers<240>();
    compute(shared, warp / 4 - 1, (warp - 4) * 16);
  }
}
