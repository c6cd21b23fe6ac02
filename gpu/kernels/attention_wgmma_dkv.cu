// The gradients of attention's keys and values on Hopper. A warpgroup keeps its rows of dK and dV in registers while the
// queries of every head that shares them go by. As in attention_mma_dkv.cu, the scores are transposed.
#include "attention_wgmma.cuh"

constexpr int kQueries = 64;  // in a tile
constexpr int kSlots = kSize == 64 ? 8 : 3, kKeySlots = 2;

struct Shared {
  struct {
    Tile<kRows> k, v;
  } own[kKeySlots];
  struct {
    Tile<kQueries> q, grad;
  } passing[kSlots];
  struct {
    float log_sums[kQueries], deltas[kQueries];
  } statistics[kSlots];
  Ring<kKeySlots> keys;
  Ring<kSlots> queries;
  __device__ void init() { keys.init(), queries.init(); }
};

// load_statistics is the copy engine's plain copy, of bytes that lie side by side.
__device__ inline void load_statistics(float (&to)[kQueries], const float* from, Barrier filled) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(to)), "l"(from),
               "n"(4 * kQueries), "r"(filled.address)
               : "memory");
}

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    attention_wgmma_dkv(const __grid_constant__ Problem p, bool paired, const __grid_constant__ TensorMap q_map,
                        const __grid_constant__ TensorMap k_map, const __grid_constant__ TensorMap v_map,
                        const __grid_constant__ TensorMap grad_map) {
  auto start = [&](int key) { return p.first_to_see(key) / kQueries * kQueries; };

  auto copy = [&](Shared& s) {
    unsigned tile = 0, item = 0;
    each_tile(p, p.groups, p.keys, paired, [&](Head group, int first) {
      auto& own = s.own[tile % kKeySlots];
      Barrier filled = s.keys.reserve(tile++, sizeof(own));
      own.k.load(k_map, group, first, filled), own.v.load(v_map, group, first, filled);
      for (int i = 0; i < p.sharing; i++)
        for (int query = start(first); query < p.queries; query += kQueries, item++) {
          Head head = p.member_of(group, i);
          auto& next = s.passing[item % kSlots];
          auto& statistics = s.statistics[item % kSlots];
          Barrier filled = s.queries.reserve(item, sizeof(next) + sizeof(statistics));
          next.q.load(q_map, head, query, filled), next.grad.load(grad_map, head, query, filled);
          load_statistics(statistics.log_sums, p.log_sums + p.statistic(head, query), filled);
          load_statistics(statistics.deltas, p.deltas + p.statistic(head, query), filled);
        }
    });
  };

  auto compute = [&](Shared& s, int row) {
    unsigned tile = 0, item = 0;
    int half = row / 64 * 64;
    each_tile(p, p.groups, p.keys, paired, [&](Head group, int first) {
      Sums<kSize> dk = {}, dv = {};
      auto& own = s.own[tile % kKeySlots];
      s.keys.await(tile);
      for (int i = 0; i < p.sharing; i++) {
        int query = start(first);
        // These queries see only the other warpgroup's keys.
        for (; query < min(start(first + half), p.queries); query += kQueries, item++) s.queries.await(item), s.queries.release(item);
        for (; query < p.queries; query += kQueries, item++) {
          auto& next = s.passing[item % kSlots];
          auto& statistics = s.statistics[item % kSlots];
          Sums<kQueries> weights, slopes;
          s.queries.await(item);
          start_scores(weights, own.k, half, next.q);
          start_scores(slopes, own.v, half, next.grad);
          finish<1>(weights);
          hide_queries(weights, p, first + row, query);
          weigh_again(weights, p, OfColumn{statistics.log_sums});
#if EARLY
          start_adding(dv, rounded(weights), next.grad);
          finish<1>(slopes);
          through_softmax(slopes, weights, OfColumn{statistics.deltas});
          start_adding(dk, rounded(slopes), next.q);
#else
          pin(weights.x);
          finish<0>(slopes);
          through_softmax(slopes, weights, OfColumn{statistics.deltas});
          Operand<kQueries> a = rounded(weights), b = rounded(slopes);
          start_adding(dv, a, next.grad);
          start_adding(dk, b, next.q);
#endif
          finish<0>(dk), pin(dv.x);
          s.queries.release(item);
        }
      }
      s.keys.release(tile++);
      dk.multiply({p.scale, p.scale});
      store_rows(dk, p, p.dk, group, first + row, p.keys);
      store_rows(dv, p, p.dv, group, first + row, p.keys);
    });
  };
  specialise<Shared>(copy, compute);
}
