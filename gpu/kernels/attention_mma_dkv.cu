// The gradients of attention's keys and values. A warp holds 16 rows of K, V, dK and dV while the queries of every head
// that shares them go by. It computes the scores transposed, K·Qᵀ, so that Pᵀ and dSᵀ come out as the left operands
// that it needs.
#include "attention_mma.cuh"

extern "C" __global__ void __launch_bounds__(kThreads) attention_mma_dkv(const Problem p) {
  Share own(p.groups, p.keys, false);
  Operand<kSize> k = own.read(p, p.k, p.keys), v = own.read(p, p.v, p.keys);
  Sums<kSize> dk = {}, dv = {};
  int start = p.first_to_see(own.first) / kTile * kTile;
  for (int i = 0; i < p.sharing; i++) {
    Head head = p.member_of(own.head, i);
    stream(p, p.q, p.grad, head, start, p.queries, p.queries, [&](int query, const Tile<>& q, const Tile<>& grad) {
      Sums<kTile> weights = scores<true>(k, q), slopes = scores(v, grad);
      hide_queries(weights, p, own.row, query);
      weigh_again(weights, p, OfColumn{p.shifts() + p.statistic(head, query)}, OfColumn{p.log_sums + p.statistic(head, query)});
      through_softmax(slopes, weights, OfColumn{p.deltas + p.statistic(head, query)});
      add_product(dv, rounded(weights), grad);
      add_product(dk, rounded(slopes), q);
    });
  }
  own.write(p, p.dk, p.keys, scaled(dk, p));
  own.write(p, p.dv, p.keys, rounded(dv));
}
