// Rung 8: wgmma fed by TMA, for Hopper (sm_90a), in Half or BFloat, or in float as TF32.
//
// Warps specialise. One thread, the producer, asks TMA for pieces; two warpgroups, the consumers, multiply them. They meet only
// at the barriers of a ring of stages. There is one block for each multiprocessor, and it goes from tile to tile, so the next
// tile's pieces arrive while this one's results leave.
//
// The consumers either halve each tile, or (TURNS) take whole tiles in turn, so that one multiplies while the other stores: that
// is for a short K. With a CLUSTER of 2, two blocks take tiles one above the other, and each fetches half of their B for both.
#ifndef ELEMENT
#define ELEMENT BFloat
#endif
#ifndef TILE_M
#define TILE_M 128
#define TILE_N 256
#define STAGES 4
#define TURNS 0
#define CLUSTER 2
#define A_ROWS 64  // in a box; fewer if A has no more, since TMA takes as long over a row of zeros as over any other
#endif
#include "matmul_outbox.cuh"
#include "matmul_totals.cuh"
#include "wgmma.cuh"

__device__ inline void produce(Tiles tiles, Ring ring, const TensorMap& a, const TensorMap& b) {
  for (; tiles.more(); tiles.next()) {
    Tile t = tiles.get();
    int batch_a = tiles.p.a.batch ? t.batch : 0, batch_b = tiles.p.b.batch ? t.batch : 0;  // a map has no stride of 0
    for (int k = t.first; k < int(t.first + t.depth); k += kDepth, ring.next()) {
      ring.empty().wait(ring.lap ^ 1);
      ring.full().arrive_expecting(kStageBytes - (64 - A_ROWS) * 128);
#pragma unroll
      for (int i = 0; i < kPanelsA; i++) {
        int line = t.top + 64 * i;
        a.load(ring.stage() + i * kPanel, ring.full(), A_ALONG_K ? k : line, A_ALONG_K ? line : k, batch_a);
      }
#pragma unroll
      for (int j = 0; j < kPanelsB; j++) {
        int line = t.left + 64 * j, mine = blockIdx.x % CLUSTER * (64 / CLUSTER);  // the first of this block's rows of the panel
        int x = B_ALONG_K ? k : line, y = (B_ALONG_K ? line : k) + mine;
        unsigned to = ring.stage() + (kPanelsA + j) * kPanel + mine * 128;
        if (CLUSTER > 1)
          b.multicast(to, ring.full(), (1 << CLUSTER) - 1, x, y, batch_b);
        else
          b.load(to, ring.full(), x, y, batch_b);
      }
    }
  }
}

// multiply issues a tile's products, from the given panel of A on. It leaves the last piece's in flight, and returns the barrier
// by which to release that.
__device__ inline Barrier multiply(float (&sum)[kSlabs][TILE_N / 2], Ring& ring, int pieces, int panel) {
  Barrier previous = ring.empty();
  for (int piece = 0; piece < pieces; piece++, ring.next()) {
    ring.full().wait(ring.lap);
    auto a = describe(ring.stage() + panel * kPanel, kPanel), b = describe(ring.stage() + kPanelsA * kPanel, kPanel);
    wgmma_fence();
#pragma unroll
    for (int k = 0; k < 4; k++)
#pragma unroll
      for (int s = 0; s < kSlabs; s++)
        wgmma<T, !A_ALONG_K, !B_ALONG_K>(sum[s], a + (s * kPanel + k * (A_ALONG_K ? 32 : 2048)) / 16, b + k * (B_ALONG_K ? 32 : 2048) / 16,
                                         BIAS || piece > 0 || k > 0);
    wgmma_commit();
    wgmma_wait<1>();  // this piece stays in flight, so the tensor cores never run dry
    if (piece > 0) ring.release(previous);
    previous = ring.empty();
  }
  return previous;
}

__device__ inline void consume(Tiles tiles, Ring ring, int consumer, Outbox outbox) {
  int panel = TURNS ? 0 : consumer * kSlabs;
  Tile next = tiles.get();
  for (int turn = 0; tiles.more(); turn++) {
    Tile t = next;
    int pieces = (int(t.depth) + kDepth - 1) / kDepth;
    if (TURNS && turn % 2 != consumer) {
      ring.skip(pieces), tiles.next(), next = tiles.get();
      continue;
    }
    int top = t.top + 64 * panel + threadIdx.x / 32 % 4 * 16;  // of this warp's rows in its first slab
    if (kBack) outbox.request_slopes(t.matrix, top, t.left);
    float sum[kSlabs][TILE_N / 2];
    if (BIAS) start_at_bias(sum, tiles.p, t.left);
    if (TURNS && turn > 0) sync_threads(1 + consumer, 256);
    Barrier last = multiply(sum, ring, pieces, panel);
    if (TURNS && tiles.more(1)) arrive_threads(2 - consumer, 256);
    tiles.next(), next = tiles.get();  // its divisions take no time while the tensor cores are busy
    wgmma_wait<0>();
    ring.release(last);
#pragma unroll
    for (int s = 0; s < kSlabs; s++) pin(sum[s]);
    outbox.send(sum, t.matrix, top, t.left);
  }
  await_stores<0>();
}

#if CLUSTER > 1
#define IN_CLUSTERS __cluster_dims__(CLUSTER)
#else
#define IN_CLUSTERS
#endif

extern "C" __global__ void __launch_bounds__(384, 1) IN_CLUSTERS
    matmul_wgmma(__grid_constant__ ReadOnly<Problem> p, const __grid_constant__ Results out, unsigned count,  //
                 __grid_constant__ ReadOnly<TensorMap> a, __grid_constant__ ReadOnly<TensorMap> b,            //
                 const __grid_constant__ TensorMap c, const __grid_constant__ TensorMap slope) {
  extern __shared__ __align__(1024) char memory[];  // the stages, an outbox for each consumer warp, and the barriers of both
  unsigned start = shared_address(memory), outboxes = start + STAGES * kStageBytes;
  Ring ring{start, outboxes + 8 * Outbox::kBytes};
  auto slopes_in = [&](int warp) { return Barrier{ring.barriers + 16 * STAGES + 8 * warp}; };
  int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);  // so that the compiler knows it to be the same in every lane

  if (warp == 0 && elect()) {
    a.prefetch(), b.prefetch();
    if (C_ALIGNED) c.prefetch();
    for (Ring r = ring; r.lap == 0; r.next()) r.full().init(1), r.empty().init((4 * kSharers + 3 * TOTALS) * CLUSTER);
    for (int w = 0; w < 8 * kBack; w++) slopes_in(w).init(1);
    publish_barriers();
  }
  CLUSTER > 1 ? sync_cluster() : __syncthreads();
  await_earlier();

  if (warp < 4) {
    give_registers<TOTALS ? 72 : 40>();
    if (warp == 0 && elect()) produce({p, count}, ring, a, b);
    if (TOTALS && warp > 0) total_columns({p, count}, ring, warp - 1, static_cast<float*>(out.totals));
  } else {
    take_registers<TOTALS ? 216 : 232>();
    consume({p, count}, ring, warp / 4 - 1, {p, out, c, slope, slopes_in(warp - 4), outboxes + (warp - 4) * Outbox::kBytes});
  }
  if (CLUSTER > 1) sync_cluster();  // a block must outlive its neighbour's arrivals at its barriers
}
