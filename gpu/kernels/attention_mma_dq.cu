// The gradient of attention's queries. A warp holds 16 rows of Q, dO and dQ while the keys and values go by.
#include "attention_mma.cuh"

extern "C" __global__ void __launch_bounds__(kThreads) attention_mma_dq(const Problem p) {
  Share own(p.heads, p.queries, true);
  Operand<kSize> q = own.read(p, p.q, p.queries), grad = own.read(p, p.grad, p.queries);
  OfRow log_sum = OfRow::read(p.log_sums + p.statistic(own.head, own.row)), delta = deltas(own.read(p, p.out, p.queries), grad);
  OfRow shift = kFloats ? OfRow::read(p.shifts() + p.statistic(own.head, own.row)) : OfRow{};
  delta.write(p.deltas + p.statistic(own.head, own.row));  // for attention_mma_dkv.cu
  Sums<kSize> dq = {};
  stream(p, p.k, p.v, p.group_of(own.head), 0, p.keys_seen(own.first + kRows - 1), p.keys, [&](int key, const Tile<>& k, const Tile<>& v) {
    Sums<kTile> weights = scores(q, k), slopes = scores(grad, v);
    hide_keys(weights, p, own.row, key);
    weigh_again(weights, p, shift, log_sum);
    through_softmax(slopes, weights, delta);
    add_product(dq, rounded(slopes), k);
  });
  own.write(p, p.dq, p.queries, scaled(dq, p));
}
