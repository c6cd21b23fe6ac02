// Attention on Hopper. A tile's exponentials take half as long as its two products, but on other hardware. So in its turn a
// warpgroup starts the last tile's P·V and the next tile's Q·Kᵀ, and it takes their softmax during the other's turn.
#include "attention_wgmma.cuh"

constexpr int kKeys = 128;  // in a tile
constexpr int kQuerySlots = kSize == 64 ? 4 : 2, kKeySlots = kSize == 64 ? 5 : 2, kValueSlots = kSize == 64 ? 5 : 3;

struct Shared {
  Tile<kRows> q[kQuerySlots];  // and then O
  Tile<kKeys> k[kKeySlots], v[kValueSlots];
  Ring<kQuerySlots, true> queries;
  Ring<kKeySlots> keys;
  Ring<kValueSlots> values;
  __device__ void init() { queries.init(), keys.init(), values.init(); }
};

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma(const __grid_constant__ Problem p, const __grid_constant__ Maps maps) {
  auto load = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      s.q[tile % kQuerySlots].load(maps.q, head, first, s.queries.reserve(tile, sizeof(s.q[0])));
      tile++;
      Head group = p.group_of(head);
      for (int key = 0, end = p.keys_seen(first + kRows - 1); key < end; key += kKeys, item++) {
        s.k[item % kKeySlots].load(maps.k, group, key, s.keys.reserve(item, sizeof(s.k[0])));
        s.v[item % kValueSlots].load(maps.v, group, key, s.values.reserve(item, sizeof(s.v[0])));
      }
    });
  };

  auto compute = [&](Shared& s, int group, int row) {
    unsigned tile = 0, item = 0;
    Turn turn(group);
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      Tile<kRows>& q = s.q[tile % kQuerySlots];
      Sums<kSize> out = {};
      Softmax softmax;
      int key = 0, end = p.keys_seen(first + kRows - 1);
      s.queries.await(tile);
      turn.await();
      do {
        Sums<kKeys> scores;
        s.keys.await(item);
        start_scores(scores, q, 64 * group, s.k[item % kKeySlots]);
        turn.pass();
        finish<0>(scores), pin(out.x);
        s.keys.release(item);
        if (key > 0) s.values.release(item - 1);
        hide_keys(scores, p, first + row, key);
        Operand<kKeys> weights = softmax.weigh(scores, out, p, key == 0);
        s.values.await(item);
        turn.await();
        start_adding(out, weights, s.v[item % kValueSlots]);
        item++, key += kKeys;
      } while (key < end);
      turn.pass();
      finish<0>(out);
      s.values.release(item - 1);
      softmax.finish(out, p, head, first + row);
      q.write(row, rounded(out));  // every warp has read Q, or the last turn could not have begun
      s.queries.release(tile++);
    });
  };

  auto store = [&](Shared& s) {
    unsigned tile = 0;
    each_tile(p, p.heads, p.queries, [&](Head head, int first) {
      s.queries.drain(tile, [&] { s.q[tile % kQuerySlots].store(maps.out, head, first); });
      tile++;
    });
  };
  await_earlier();
  specialise<Shared>(load, compute, store);
}
