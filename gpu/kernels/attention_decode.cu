// Attention for the few queries of a generating model. There is little arithmetic, so the aim is to read the cache once
// at the memory's full speed. A few queries would fill few blocks, so the keys are split among blocks too, and
// attention_join.cu joins their parts.
//
// This is for the cards and the sizes that attention_decode_mma.cu does not take.
// SIZE is the head size rounded up to a power of two. A block takes ROWS queries that share their keys. It is divided
// into teams of lanes, and a team reads one key at a time, 16 bytes to a lane.
#include "attention_decode.cuh"

constexpr int kThreads = 128, kRows = ROWS;
constexpr int kLanes = kSize / kWide < 32 ? kSize / kWide : 32, kTeams = kThreads / kLanes;
constexpr int kLoads = kSize / kWide / kLanes, kOwn = kLoads * kWide;  // a lane's part of a row
constexpr int kKeys = 4 / kLoads;                                      // that a team has in flight

struct Slice {
  struct alignas(16) Load {
    T x[kWide];
  } loads[kLoads];

  __device__ static int column(int i) { return (i / kWide * kLanes + threadIdx.x % kLanes) * kWide + i % kWide; }
  __device__ float operator[](int i) const { return loads[i / kWide].x[i % kWide]; }
  __device__ void read(const Problem& p, const T* row, bool exists) {
#pragma unroll
    for (int i = 0; i < kLoads; i++)
      reinterpret_cast<uint4&>(loads[i]) = exists && column(i * kWide) < p.size ? *reinterpret_cast<const uint4*>(row + column(i * kWide)) : uint4{};
  }
};

extern "C" __global__ void __launch_bounds__(kThreads) attention_decode(const Problem p, int span, Part* parts) {
  allow_next();
  Stretch<kRows> own(p, span);
  int team = threadIdx.x / kLanes;

  float q[kRows][kOwn], out[kRows][kOwn] = {}, most[kRows], sum[kRows] = {};
  int seen[kRows];
#pragma unroll
  for (int r = 0; r < kRows; r++) {
    Slice given;
    given.read(p, own.row(p, p.q, r), r < own.rows);
#pragma unroll
    for (int i = 0; i < kOwn; i++) q[r][i] = given[i] * p.scale_log2;
    most[r] = kLowest, seen[r] = own.keys_seen(p, r);
  }

  for (int start = own.start; start < own.stop; start += kKeys * kTeams) {
    auto key = [&](int j) { return start + j * kTeams + team; };
    Slice k[kKeys], v[kKeys];
#pragma unroll
    for (int j = 0; j < kKeys; j++) {
      k[j].read(p, p.k.at(own.group, key(j)), key(j) < own.stop);
      v[j].read(p, p.v.at(own.group, key(j)), key(j) < own.stop);
    }
#pragma unroll
    for (int r = 0; r < kRows; r++) {
      float scores[kKeys] = {}, top = most[r];
#pragma unroll
      for (int j = 0; j < kKeys; j++) {
#pragma unroll
        for (int i = 0; i < kOwn; i++) scores[j] = fmaf(q[r][i], k[j][i], scores[j]);
#pragma unroll
        for (int apart = kLanes / 2; apart > 0; apart /= 2) scores[j] += __shfl_xor_sync(~0u, scores[j], apart);
        if (key(j) >= seen[r]) scores[j] = minus_infinity();
        top = fmaxf(top, scores[j]);
      }
      float shrink = power_of_2(most[r] - top);
      most[r] = top, sum[r] *= shrink;
#pragma unroll
      for (int i = 0; i < kOwn; i++) out[r][i] *= shrink;
#pragma unroll
      for (int j = 0; j < kKeys; j++) {
        float weight = power_of_2(scores[j] - top);
        sum[r] += weight;
#pragma unroll
        for (int i = 0; i < kOwn; i++) out[r][i] = fmaf(weight, v[j][i], out[r][i]);
      }
    }
  }

  __shared__ Part of_team[kRows][kTeams];
#pragma unroll
  for (int r = 0; r < kRows; r++) {
    if (threadIdx.x % kLanes == 0) of_team[r][team].most = most[r], of_team[r][team].sum = sum[r];
#pragma unroll
    for (int i = 0; i < kOwn; i++) of_team[r][team].values[Slice::column(i)] = out[r][i];
  }
  own.deliver(p, of_team, parts);
}
