// All three of attention's gradients on Hopper, for at most 256 keys of size at most 64. Such heads are bound by memory,
// and two kernels would read everything twice. Here one block holds all of a head's dK and dV in registers, so that it
// can finish each tile of dQ as the queries go by, with five products and no other block's help.
//
// The warpgroups take alternate tiles of keys, and leave dSᵀ in shared memory. Then one computes dQ from all of that,
// while the other finds the next queries' δ.
#include "attention_wgmma.cuh"

constexpr int kTiles = 4;  // of 64 keys
constexpr int kKeySlots = 6, kQuerySlots = 4;

struct Shared {
  struct {
    Tile<64> k, v;  // and then dK and dV
  } own[kKeySlots];
  struct {
    Tile<64> q, grad, out;  // and then dQ in place of O
  } passing[kQuerySlots];
  Tile<64> slopes[kTiles];
  Statistics log_sums[kQuerySlots], deltas;
  Ring<kKeySlots, true> keys;
  Ring<kQuerySlots, true> queries;
  __device__ void init() { keys.init(), queries.init(); }
};

// each_step visits the tiles of queries that share a head of keys, and says how many tiles of those each sees.
template <class Visit>
__device__ void each_step(const Problem& p, Head shared, Visit visit) {
  for (int i = 0; i < p.sharing; i++)
#pragma unroll 1
    for (int query = 0; query < p.queries; query += 64) visit(p.member_of(shared, i), query, tiles_of(p.keys_seen(query + 63), 64));
}

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma_short(const __grid_constant__ Problem p, const __grid_constant__ Maps maps) {
  auto load = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.groups, 1, [&](Head shared, int) {
      int loaded = 0;
      each_step(p, shared, [&](Head head, int query, int seen) {
        auto& next = s.passing[item % kQuerySlots];
        Barrier filled = s.queries.reserve(item, sizeof(next) + sizeof(Statistics));
        next.q.load(maps.q, head, query, filled), next.grad.load(maps.grad, head, query, filled), next.out.load(maps.out, head, query, filled);
        s.log_sums[item++ % kQuerySlots].load(p.log_sums + p.statistic(head, query), filled);
#pragma unroll 1
        for (; loaded < seen; loaded++) {
          auto& own = s.own[tile % kKeySlots];
          filled = s.keys.reserve(tile++, sizeof(own));
          own.k.load(maps.k, shared, 64 * loaded, filled), own.v.load(maps.v, shared, 64 * loaded, filled);
        }
      });
    });
  };

  auto compute = [&](Shared& s, int group, int row) {
    unsigned tile = 0, item = 0;
    int tiles = tiles_of(p.keys, 64), inside = row % 64;
    each_tile(p, p.groups, 1, [&](Head shared, int) {
      auto own = [&](int j) -> auto& { return s.own[(tile + j) % kKeySlots]; };
      Sums<kSize> dk[kTiles / kGroups] = {}, dv[kTiles / kGroups] = {};
      each_step(p, shared, [&](Head, int query, int seen) {
        auto& next = s.passing[item % kQuerySlots];
        s.queries.await(item);
        if (group == 0) deltas(next.out.read(inside), next.grad.read(inside)).write(s.deltas.x + inside);
        sync_threads(1, 256);  // δ is written, and the last dSᵀ has been read

#pragma unroll
        for (int i = 0; i < kTiles / kGroups; i++) {
          int j = kGroups * i + group;
          if (j >= seen) break;
          Sums<64> weights, slopes;
          s.keys.await(tile + j);
          start_scores(weights, own(j).k, 0, next.q);
          start_scores(slopes, own(j).v, 0, next.grad);
          finish<1>(weights);
          hide_queries(weights, p, 64 * j + inside, query);
          exponentiate(weights, p, OfColumn{s.log_sums[item % kQuerySlots].x});
          settle(weights, s.queries, item);
          finish<0>(slopes);
          through_softmax(slopes, weights, OfColumn{s.deltas.x});
          Operand<64> pt = rounded(weights), ds = rounded(slopes);
          s.slopes[j].write(inside, ds);
          start_adding(dv[i], pt, next.grad);
          start_adding(dk[i], ds, next.q);
          finish<0>(dk[i]), pin(dv[i].x);
        }
        publish_shared();
        sync_threads(1, 256);

        if (group == 1) {
          Sums<kSize> dq = {};
          pin(dq.x);
#pragma unroll 1
          for (int j = 0; j < seen; j++) {
            wgmma_fence();
#pragma unroll
            for (int step = 0; step < 4; step++) wgmma<T, true, true>(dq.x, s.slopes[j].rows(step), own(j).k.rows(step), true);
            wgmma_commit();
          }
          finish<0>(dq);
          next.out.write(inside, scaled(dq, p));
        }
        s.queries.release(item++);
      });

      sync_threads(1, 256);  // the last dQ has read K
#pragma unroll
      for (int i = 0; i < kTiles / kGroups; i++)
        if (int j = kGroups * i + group; j < tiles) own(j).k.write(inside, scaled(dk[i], p)), own(j).v.write(inside, rounded(dv[i]));
#pragma unroll 1
      for (int j = 0; j < tiles; j++) s.keys.release(tile++);
    });
  };

  auto store = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.groups, 1, [&](Head shared, int) {
      each_step(p, shared, [&](Head head, int query, int) {
        auto& done = s.passing[item % kQuerySlots];
        s.queries.drain(item++, [&] { done.out.store(maps.dq, head, query); });
      });
#pragma unroll 1
      for (int key = 0; key < p.keys; key += 64) {
        auto& own = s.own[tile % kKeySlots];
        s.keys.drain(tile++, [&] { own.k.store(maps.dk, shared, key), own.v.store(maps.dv, shared, key); });
      }
    });
  };
  await_earlier();
  specialise<Shared>(load, compute, store);
}
