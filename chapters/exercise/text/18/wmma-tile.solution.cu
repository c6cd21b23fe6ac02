#include <mma.h>
using namespace nvcuda::wmma;

__global__ void wmma_tile(const half* a, const half* b, float* c, int K, int N) {
    int top = blockIdx.y * 16, first = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < K; k += 16) {
        load_matrix_sync(left, a + top * K + k, K);
        load_matrix_sync(right, b + k * N + first, N);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + top * N + first, sum, N, mem_row_major);
}
