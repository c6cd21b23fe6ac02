// out[row][index[row][j]] += terms[row][j], starting from zeros, with no atomics and no sort.
//
// A warp takes a row, and keeps its totals in shared memory, as doubles so that a long run loses nothing. It adds 32 terms at
// a time. Lanes that have the same place take turns, lowest first, so the order is that of a plain loop.

constexpr int kWarp = 32, kAhead = 16;  // a warp works alone, so it must have many loads in flight

extern "C" __global__ void __launch_bounds__(kWarp)
    add_along(int length, int size, const float* __restrict__ terms, const long long* __restrict__ index, float* __restrict__ out) {
  extern __shared__ double totals[];
  long long row = blockIdx.x;
  int lane = threadIdx.x;
  terms += row * length, index += row * length, out += row * size;
  for (int i = lane; i < size; i += kWarp) totals[i] = 0;
  __syncwarp();

  for (int first = 0; first < length; first += kAhead * kWarp) {
    float term[kAhead];
    int place[kAhead];
#pragma unroll
    for (int k = 0; k < kAhead; k++) {
      int j = first + k * kWarp + lane;
      term[k] = j < length ? terms[j] : 0, place[k] = j < length ? index[j] : -1;
    }
#pragma unroll
    for (int k = 0; k < kAhead; k++) {
      int turn = __popc(__match_any_sync(~0u, place[k]) & ((1u << lane) - 1));
      if (place[k] < 0) turn = -1;
      for (; __any_sync(~0u, turn >= 0); turn--) {
        if (turn == 0) totals[place[k]] += term[k];
        __syncwarp();
      }
    }
  }
  for (int i = lane; i < size; i += kWarp) out[i] = totals[i];
}
