// attention_decode.cu on the tensor cores. When several heads share their keys, ordinary arithmetic cannot keep up with the
// memory; here 16 queries cost no more than one. All four warps hold the same queries, and each takes a quarter of every tile.
#include "attention_decode.cuh"
#include "attention_mma.cuh"

constexpr int kWarps = kThreads / 32, kKeys = kTile / kWarps;

extern "C" __global__ void __launch_bounds__(kThreads) attention_decode_mma(const Problem p, int span, Part* parts) {
  await_earlier();
  Stretch<16> own(p, span);
  Operand<kSize> q = read_rows(p, own.rows, [&](int r) { return own.row(p, p.q, r); });
  int warp = threadIdx.x / 32, seen[2] = {own.keys_seen(p, first_row()), own.keys_seen(p, first_row() + 8)};
  Sums<kSize> out = {};
  Softmax softmax;
  stream<copy_ahead>(p, p.k, p.v, own.group, own.start, own.stop, own.stop, [&](int first, const Tile<>& k, const Tile<>& v) {
    Sums<kKeys> s = scores(q, k.part<kKeys>(warp));
    hide_from(s, seen, first + warp * kKeys);
    add_product(out, softmax.weigh(s, out, p, first == own.start), v.part<kKeys>(warp));
  });

  auto& of_warp = reinterpret_cast<Part(&)[16][kWarps]>(tiles);
  static_assert(sizeof(of_warp) <= 2 * sizeof(tiles[0]));
#pragma unroll
  for (int h = 0; h < 2; h++) {
    Part& part = of_warp[first_row() + 8 * h][warp];
    float sum = row_sum(softmax.sum[h]);
    if (first_row() + 8 * h >= own.rows) continue;
    if (first_column() == 0) part.most = softmax.shift[h], part.sum = sum;
#pragma unroll
    for (int i = 0; i < kSize / 2; i++)
      if (out.half(i) == h) part.values[result_column(i)] = out.x[i];
  }
  own.deliver(p, of_warp, parts);
}
