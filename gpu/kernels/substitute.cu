// Forward substitution: solves L·X = B for a lower triangular L of up to kMost rows. The compiler is given ELEMENT.
//
// Each unknown needs all those before it, so the rows cannot be shared out; the columns can. A warp takes a column, two
// rows to a lane. At each step one lane finishes its unknown and shuffles it to the others, which take its share out.

using T = ELEMENT;
constexpr int kWarp = 32, kMost = 2 * kWarp, kWarps = 8;

extern "C" __global__ void __launch_bounds__(kWarps * kWarp)
    substitute(long long size, long long columns, const T* __restrict__ lower, const T* __restrict__ known, T* __restrict__ out) {
  __shared__ T l[kMost][kMost + 1];  // the lanes read down a column, and the padding spreads that over the banks
  int n = size, lane = threadIdx.x % kWarp;
  long long across = (columns + kWarps - 1) / kWarps, matrix = blockIdx.x / across;
  for (int i = threadIdx.x; i < n * n; i += blockDim.x) l[i / n][i % n] = lower[matrix * n * n + i];
  __syncthreads();

  long long column = blockIdx.x % across * kWarps + threadIdx.x / kWarp, first = matrix * n * columns + column;
  if (column >= columns) return;
  T x[2];
#pragma unroll
  for (int half = 0; half < 2; half++) x[half] = half * kWarp + lane < n ? known[first + (half * kWarp + lane) * columns] : 0;

  for (int j = 0; j < n; j++) {
    T solved = __shfl_sync(~0u, j < kWarp ? x[0] : x[1], j % kWarp) / l[j][j];
#pragma unroll
    for (int half = 0; half < 2; half++) {
      int row = half * kWarp + lane;
      if (row == j) x[half] = solved;
      if (row > j && row < n) x[half] = fma(-l[row][j], solved, x[half]);
    }
  }
#pragma unroll
  for (int half = 0; half < 2; half++)
    if (half * kWarp + lane < n) out[first + (half * kWarp + lane) * columns] = x[half];
}
