// Joins the parts that attention_decode.cu or attention_decode_mma.cu left. A block takes one query, and a thread one column.
#include "attention_decode.cuh"

extern "C" __global__ void attention_join(const Problem p, int splits, const Part* parts) {
  await_earlier();
  int number = blockIdx.x / p.queries;
  Joined all(parts + (long long)blockIdx.x * splits, splits, threadIdx.x);
  p.out.at({number / p.heads, number % p.heads}, blockIdx.x % p.queries)[threadIdx.x] = T(all.value / all.sum);
}
