#include <mma.h>
using namespace nvcuda::wmma;

__global__ void input_gradient(const half* g, const half* w, float* out, int k, int n) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    int top = blockIdx.y * 16, left = blockIdx.x * 16;
    for (int along = 0; along < n; along += 16) {
        load_matrix_sync(a, g + top * n + along, n);
        load_matrix_sync(b, w + left * n + along, n);
        mma_sync(sum, a, b, sum);
    }
    store_matrix_sync(out + top * k + left, sum, k, mem_row_major);
}
