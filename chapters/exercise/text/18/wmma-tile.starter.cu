#include <mma.h>
using namespace nvcuda::wmma;

__global__ void wmma_tile(const half* a, const half* b, float* c, int K, int N) {
    int top = blockIdx.y * 16, first = blockIdx.x * 16;
    for (int i = threadIdx.x; i < 256; i += 32) {
        int row = top + i / 16, column = first + i % 16;
        float sum = 0;
        for (int k = 0; k < K; k++) sum += float(a[row * K + k]) * float(b[k * N + column]);
        c[row * N + column] = sum;
    }
}
