// The gradient of attention's queries on Hopper. A warpgroup keeps its rows of dQ in registers while the keys and values
// go by.
#include "attention_wgmma.cuh"

constexpr int kKeys = 64;  // in a tile
constexpr int kQuerySlots = 2, kKeySlots = kSize == 64 ? 10 : 3;

struct Shared {
  struct {
    Tile<kRows> q, grad;  // and then dQ in place of Q
  } own[kQuerySlots];
  // O is needed only once, for δ, so it goes by ahead of the keys and takes no room of its own.
  union {
    Tile<kRows> out;
    struct {
      Tile<kKeys> k, v;
    };
  } passing[kKeySlots];
  Ring<kQuerySlots, true> queries;
  Ring<kKeySlots> keys;
  __device__ void init() { queries.init(), keys.init(); }
};

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma_dq(const __grid_constant__ Problem p, const __grid_constant__ Maps maps) {
  auto load = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      auto& own = s.own[tile % kQuerySlots];
      Barrier filled = s.queries.reserve(tile++, sizeof(own));
      own.q.load(maps.q, head, first, filled), own.grad.load(maps.grad, head, first, filled);
      s.passing[item % kKeySlots].out.load(maps.out, head, first, s.keys.reserve(item, sizeof(s.passing[0])));
      item++;
      Head group = p.group_of(head);
      for (int key = 0, end = p.keys_seen(first + kRows - 1); key < end; key += kKeys, item++) {
        auto& next = s.passing[item % kKeySlots];
        filled = s.keys.reserve(item, sizeof(next));
        next.k.load(maps.k, group, key, filled), next.v.load(maps.v, group, key, filled);
      }
    });
  };

  auto compute = [&](Shared& s, int group, int row) {
    unsigned tile = 0, item = 0;
    Turn turn(group);
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      auto& own = s.own[tile % kQuerySlots];
      OfRow log_sum = OfRow::read(p.log_sums + p.statistic(head, first + row));
      s.queries.await(tile), s.keys.await(item);
      OfRow delta = deltas(s.passing[item % kKeySlots].out.read(row), own.grad.read(row));
      s.keys.release(item++);
      delta.write(p.deltas + p.statistic(head, first + row));  // for attention_wgmma_dkv.cu

      Sums<kSize> dq = {};
      int key = 0, end = p.keys_seen(first + 64 * group + 63);
      turn.await();
      do {
        auto& next = s.passing[item % kKeySlots];
        Sums<kKeys> weights, slopes;
        s.keys.await(item);
        start_scores(weights, own.q, 64 * group, next.k);
        turn.pass();  // a little early, so that the tensor cores do not wait for the other to wake
        start_scores(slopes, own.grad, 64 * group, next.v);
        finish<1>(weights);
        if (key > 0) s.keys.release(item - 1);
        hide_keys(weights, p, first + row, key);
        exponentiate(weights, p, log_sum);
        settle(weights, s.keys, item);
        finish<0>(slopes);
        through_softmax(slopes, weights, delta);
        Operand<kKeys> ds = rounded(slopes);
        settle(ds, s.keys, item);
        turn.await();
        start_adding(dq, ds, next.k);
        item++, key += kKeys;
      } while (key < end);
      turn.pass();
      finish<0>(dq);
      s.keys.release(item - 1);
      own.q.write(row, scaled(dq, p));  // every warp has read Q, or the last turn could not have begun
      s.queries.release(tile++);
      if (key < p.keys_seen(first + kRows - 1)) s.keys.skip(item++), turn.skip();  // only the later queries see these
    });
  };

  auto store = [&](Shared& s) {
    unsigned tile = 0;
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      s.queries.drain(tile, [&] { s.own[tile % kQuerySlots].q.store(maps.dq, head, first); });
      tile++;
    });
  };
  await_earlier();
  specialise<Shared>(load, compute, store);
}
