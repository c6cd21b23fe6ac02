// The gradient of attention's queries. A warp holds 16 rows of Q, dO and dQ while the keys and values go by.
#include "attention_mma.cuh"

extern "C" __global__ void __launch_bounds__(kThreads) attention_mma_dq(const Problem p) {
  Share own(p.heads, p.queries, true);
  Operand<kSize> q = own.operand(p, p.q, p.queries), grad = own.operand(p, p.grad, p.queries);
  Statistics statistics(p, own.head, own.row);
  statistics.find_deltas(own.operand(p, p.out, p.queries), grad, p, own.head, own.row);
  Sums<kSize> dq = {};
  stream(p, p.k, p.v, p.group_of(own.head), 0, p.keys_seen(own.first + kRows - 1), p.keys, [&](int key, const Tile& k, const Tile& v) {
    Sums<kTile> weights = scores(q, k), slopes = scores(grad, v);
    hide_keys(weights, p, own.row, key);
    weigh_again(weights, p, OfRow{statistics.log_sum});
    through_softmax(slopes, weights, OfRow{statistics.delta});
    add_product(dq, rounded(slopes), k);
  });
  dq.multiply({p.scale, p.scale});
  store_rows(dq, p, p.dq, own.head, own.row, p.queries);
}
