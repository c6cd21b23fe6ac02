// Attention without its matrix of scores. A warp holds 16 queries and their results; for each tile of keys it makes the
// scores, turns them into weights, and adds the weighted values, all in registers.
#include "attention_mma.cuh"

extern "C" __global__ void __launch_bounds__(kThreads) attention_mma(const Problem p) {
  Share own(p.heads, p.queries, true);
  Operand<kSize> q = own.read(p, p.q, p.queries);
  Sums<kSize> out = {};
  Softmax softmax;
  stream(p, p.k, p.v, p.group_of(own.head), 0, p.keys_seen(own.first + kRows - 1), p.keys, [&](int key, const Tile<>& k, const Tile<>& v) {
    Sums<kTile> s = scores(q, k);
    hide_keys(s, p, own.row, key);
    add_product(out, softmax.weigh(s, out, p, key == 0), v);
  });
  softmax.finish(out, p, own.head, own.row);
  own.write(p, p.out, p.queries, rounded(out));
}
