// The gradients of attention's keys and values on Hopper. A warpgroup keeps its rows of dK and dV in registers while the
// queries of every head that shares them go by. As in attention_mma_dkv.cu, the scores are transposed.
#include "attention_wgmma.cuh"

constexpr int kQueries = 64;  // in a tile
constexpr int kKeySlots = 2, kQuerySlots = kSize == 64 ? 8 : 3;

struct Shared {
  struct {
    Tile<kRows> k, v;  // and then dK and dV
  } own[kKeySlots];
  struct {
    Tile<kQueries> q, grad;
  } passing[kQuerySlots];
  Statistics log_sums[kQuerySlots], deltas[kQuerySlots];
  Ring<kKeySlots, true> keys;
  Ring<kQuerySlots> queries;
  __device__ void init() { keys.init(), queries.init(); }
};

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma_dkv(const __grid_constant__ Problem p, const __grid_constant__ Maps maps) {
  auto start = [&](int key) { return p.first_to_see(key) / kQueries * kQueries; };

  auto load = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile<true>(p, p.groups, p.keys, [&](Head shared, int first) {
      auto& own = s.own[tile % kKeySlots];
      Barrier filled = s.keys.reserve(tile++, sizeof(own));
      own.k.load(maps.k, shared, first, filled), own.v.load(maps.v, shared, first, filled);
      for (int i = 0; i < p.sharing; i++)
        for (int query = start(first); query < p.queries; query += kQueries, item++) {
          Head head = p.member_of(shared, i);
          int slot = item % kQuerySlots;
          filled = s.queries.reserve(item, sizeof(s.passing[0]) + 2 * sizeof(Statistics));
          s.passing[slot].q.load(maps.q, head, query, filled), s.passing[slot].grad.load(maps.grad, head, query, filled);
          s.log_sums[slot].load(p.log_sums + p.statistic(head, query), filled);
          s.deltas[slot].load(p.deltas + p.statistic(head, query), filled);
        }
    });
  };

  auto compute = [&](Shared& s, int group, int row) {
    unsigned tile = 0, item = 0;
    Turn turn(group);
    each_tile<true>(p, p.groups, p.keys, [&](Head, int first) {
      auto& own = s.own[tile % kKeySlots];
      Sums<kSize> dk = {}, dv = {};
      s.keys.await(tile);
      for (int i = 0; i < p.sharing; i++) {
        int query = start(first);
        if (query < start(first + 64 * group)) s.queries.skip(item++), turn.skip(), query += kQueries;  // these see only the earlier keys
        turn.await();
        int from = query;
        for (; query < p.queries; query += kQueries, item++) {
          int slot = item % kQuerySlots;
          Sums<kQueries> weights, slopes;
          s.queries.await(item);
          start_scores(weights, own.k, 64 * group, s.passing[slot].q);
          turn.pass();  // a little early, so that the tensor cores do not wait for the other to wake
          finish<1>(dk), pin(dv.x);  // there are not the registers for their operands and the slopes too
          if (query > from) s.queries.release(item - 1);
          start_scores(slopes, own.v, 64 * group, s.passing[slot].grad);
          finish<1>(weights);
          hide_queries(weights, p, first + row, query);
          exponentiate(weights, p, OfColumn{s.log_sums[slot].x});
          settle(weights, s.queries, item);
          finish<0>(slopes);
          through_softmax(slopes, weights, OfColumn{s.deltas[slot].x});
          Operand<kQueries> pt = rounded(weights), ds = rounded(slopes);
          settle(ds, s.queries, item);
          turn.await();
          start_adding(dv, pt, s.passing[slot].grad);
          start_adding(dk, ds, s.passing[slot].q);
        }
        turn.pass();
        finish<0>(dk), pin(dv.x);
        if (query > from) s.queries.release(item - 1);
      }
      own.k.write(row, scaled(dk, p)), own.v.write(row, rounded(dv));  // every warp has read them, or the last turn could not have begun
      s.keys.release(tile++);
    });
  };

  auto store = [&](Shared& s) {
    unsigned tile = 0;
    each_tile<true>(p, p.groups, p.keys, [&](Head shared, int first) {
      auto& own = s.own[tile % kKeySlots];
      s.keys.drain(tile++, [&] { own.k.store(maps.dk, shared, first), own.v.store(maps.dv, shared, first); });
    });
  };
  await_earlier();
  specialise<Shared>(load, compute, store);
}
