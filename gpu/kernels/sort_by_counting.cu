// The order that sorts indices of few values, such as the characters of a text, in one launch where a merge sort needs
// several. Block v places the indices equal to v: after all that are smaller, and in the order in which they come.
// Every block reads every index, so this is only for short lists.
extern "C" __global__ void __launch_bounds__(1024)
    sort_by_counting(int count, const long long* __restrict__ index, long long* __restrict__ order) {
  __shared__ int smaller_in[32], equal_in[32];  // each warp's stretch of the list
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, value = blockIdx.x;
  int stretch = (count + 1023) / 1024 * 32, first = warp * stretch + lane;
  auto value_at = [&](int i) { return i < count ? int(index[i]) : 0x7fffffff; };

  int smaller = 0, equal = 0;
#pragma unroll 8
  for (int i = 0; i < stretch; i += 32) {
    int v = value_at(first + i);
    smaller += __popc(__ballot_sync(~0u, v < value));
    equal += __popc(__ballot_sync(~0u, v == value));
  }
  if (lane == 0) smaller_in[warp] = smaller, equal_in[warp] = equal;
  __syncthreads();

  int place = smaller_in[lane] + (lane < warp ? equal_in[lane] : 0);
  for (int apart = 16; apart > 0; apart /= 2) place += __shfl_xor_sync(~0u, place, apart);
#pragma unroll 8
  for (int i = 0; i < stretch; i += 32) {
    bool mine = value_at(first + i) == value;
    unsigned all = __ballot_sync(~0u, mine);
    if (mine) order[place + __popc(all & ((1u << lane) - 1))] = first + i;
    place += __popc(all);
  }
}
