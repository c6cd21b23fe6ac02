// Attention on Hopper. A tile's exponentials take about half as long as its two products, on other hardware, so the
// aim is to hide them. A warpgroup starts the next scores before the product of the last weights with the values, and
// computes the softmax of the one while the other runs. And the two warpgroups take turns to start their products.
#include "attention_wgmma.cuh"

constexpr int kKeys = 128;  // in a tile
constexpr int kQuerySlots = QS, kSlots = kSize == 64 ? 5 : QS == 1 ? 3 : 2;

struct Shared {
  Tile<kRows> q[kQuerySlots];
  Tile<kKeys> k[kSlots], v[kSlots];
  Ring<kQuerySlots> queries;
  Ring<kSlots> keys, values;
  __device__ void init() { queries.init(), keys.init(), values.init(); }
};

// Each warpgroup has a named barrier, at which it waits and the other only arrives.
__device__ inline void await_turn(int group) { if (PING) sync_threads(1 + group, 256); }
__device__ inline void pass_turn(int group) { if (PING) arrive_threads(2 - group, 256); }

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma(const __grid_constant__ Problem p, bool paired, const __grid_constant__ TensorMap q_map,
                    const __grid_constant__ TensorMap k_map, const __grid_constant__ TensorMap v_map) {
  auto steps = [&](int first) { return tiles_of(p.keys_seen(first + kRows - 1), kKeys); };

  auto copy = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.heads, p.queries, paired, [&](Head head, int first) {
      s.q[tile % kQuerySlots].load(q_map, head, first, s.queries.reserve(tile, sizeof(s.q[0])));
      tile++;
      Head group = p.group_of(head);
      for (int key = 0, end = steps(first) * kKeys; key < end; key += kKeys, item++) {
        s.k[item % kSlots].load(k_map, group, key, s.keys.reserve(item, sizeof(s.k[0])));
        s.v[item % kSlots].load(v_map, group, key, s.values.reserve(item, sizeof(s.v[0])));
      }
    });
  };

  auto compute = [&](Shared& s, int row) {
    unsigned tile = 0, item = 0;
    int group = row / 64;
    if (group == 1) pass_turn(group);
    each_tile(p, p.heads, p.queries, paired, [&](Head head, int first) {
      s.queries.await(tile);
      const Tile<kRows>& q = s.q[tile % kQuerySlots];
      Sums<kKeys> scores;
      Sums<kSize> out = {};
      Softmax softmax;

      s.keys.await(item);
      start_scores(scores, q, 64 * group, s.k[item % kSlots]);
      finish<0>(scores);
      s.keys.release(item);
      hide_keys(scores, p, first + row, 0);
      softmax.weigh(scores, p);
      Operand<kKeys> weights = rounded(scores);
      s.values.await(item);

      for (int key = kKeys, end = steps(first) * kKeys; key < end; key += kKeys, item++) {
        Sums<kKeys> scores;
        s.keys.await(item + 1);
        await_turn(group);
        start_scores(scores, q, 64 * group, s.k[(item + 1) % kSlots]);
        start_adding(out, weights, s.v[item % kSlots]);
        pass_turn(group);
        finish<1>(scores);
        s.keys.release(item + 1);
        hide_keys(scores, p, first + row, key);
        softmax.weigh(scores, p);
        // The assembler would move the wait for the product ahead of the softmax, but it does not cross a loop.
        pin(scores.x);
        s.values.await(item + 1);
        finish<0>(out);
        s.values.release(item);
        softmax.catch_up(out);
        weights = rounded(scores);
      }
      s.queries.release(tile++);

      start_adding(out, weights, s.v[item % kSlots]);
      finish<0>(out);
      s.values.release(item++);
      softmax.finish(out, p, head, first + row);
      store_rows(out, p, p.out, head, first + row, p.queries);
    });
  };
  specialise<Shared>(copy, compute);
}
