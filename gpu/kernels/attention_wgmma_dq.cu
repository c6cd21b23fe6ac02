// The gradient of attention's queries on Hopper. A warpgroup keeps its rows of dQ in registers while the keys and values
// go by.
#include "attention_wgmma.cuh"

constexpr int kKeys = 64;  // in a tile
constexpr int kSlots = kSize == 64 ? 10 : 3, kQuerySlots = 2;

struct Shared {
  struct {
    Tile<kRows> q, grad;
  } own[kQuerySlots];
  // O is needed only once, for δ, so it goes by ahead of the keys and takes no room of its own.
  union {
    Tile<kRows> out;
    struct {
      Tile<kKeys> k, v;
    };
  } passing[kSlots];
  Ring<kQuerySlots> queries;
  Ring<kSlots> keys;
  __device__ void init() { queries.init(), keys.init(); }
};

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma_dq(const __grid_constant__ Problem p, bool paired, const __grid_constant__ TensorMap q_map,
                       const __grid_constant__ TensorMap k_map, const __grid_constant__ TensorMap v_map,
                       const __grid_constant__ TensorMap grad_map, const __grid_constant__ TensorMap out_map) {
  auto copy = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.heads, p.queries, paired, [&](Head head, int first) {
      auto& own = s.own[tile % kQuerySlots];
      Barrier filled = s.queries.reserve(tile++, sizeof(own));
      own.q.load(q_map, head, first, filled), own.grad.load(grad_map, head, first, filled);
      s.passing[item % kSlots].out.load(out_map, head, first, s.keys.reserve(item, sizeof(s.passing[0])));
      item++;
      Head group = p.group_of(head);
      for (int key = 0, end = p.keys_seen(first + kRows - 1); key < end; key += kKeys, item++) {
        auto& next = s.passing[item % kSlots];
        Barrier filled = s.keys.reserve(item, sizeof(next));
        next.k.load(k_map, group, key, filled), next.v.load(v_map, group, key, filled);
      }
    });
  };

  auto compute = [&](Shared& s, int row) {
    unsigned tile = 0, item = 0;
    int half = row / 64 * 64;
    each_tile(p, p.heads, p.queries, paired, [&](Head head, int first) {
      Statistics statistics(p, head, first + row);
      s.queries.await(tile);
      auto& own = s.own[tile % kQuerySlots];
      s.keys.await(item);
      statistics.find_deltas(s.passing[item % kSlots].out.operand(row), own.grad.operand(row), p, head, first + row);
      s.keys.release(item++);

      Sums<kSize> dq = {};
      int key = 0;
      for (int end = p.keys_seen(first + half + 63); key < end; key += kKeys, item++) {
        auto& next = s.passing[item % kSlots];
        Sums<kKeys> weights, slopes;
        s.keys.await(item);
        start_scores(weights, own.q, half, next.k);
        start_scores(slopes, own.grad, half, next.v);
        finish<1>(weights);
        if (DQLATE && key > 0) s.keys.release(item - 1);  // the last product with it has finished too
        hide_keys(weights, p, first + row, key);
        weigh_again(weights, p, OfRow{statistics.log_sum});
        pin(weights.x);
        if (SPLIT) s.keys.await(item);
        finish<0>(slopes);
        through_softmax(slopes, weights, OfRow{statistics.delta});
        start_adding(dq, rounded(slopes), next.k);
        if (!DQLATE) finish<0>(dq), s.keys.release(item);
      }
      s.queries.release(tile++);
      if (DQLATE) finish<0>(dq), s.keys.release(item - 1);
      // Only the other warpgroup's queries see the rest.
      for (int end = p.keys_seen(first + kRows - 1); key < end; key += kKeys, item++) s.keys.await(item), s.keys.release(item);
      dq.multiply({p.scale, p.scale});
      store_rows(dq, p, p.dq, head, first + row, p.queries);
    });
  };
  specialise<Shared>(copy, compute);
}
