__global__ void patched(const float* a, const float* b, float* c, int n) {
    volatile __shared__ float left[16][16], right[16][16];  // volatile: each read that you write is made
    int y = threadIdx.y, x = threadIdx.x, top = blockIdx.y * 16, first = blockIdx.x * 16;
    float sum[2][2] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = y; i < 16; i += 8)
            for (int j = x; j < 16; j += 8) {
                left[i][j] = a[(top + i) * n + start + j];
                right[i][j] = b[(start + i) * n + first + j];
            }
        __syncthreads();
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                for (int k = 0; k < 16; k++) sum[i][j] += left[y + 8 * i][k] * right[k][x + 8 * j];
        __syncthreads();
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) c[(top + y + 8 * i) * n + first + x + 8 * j] = sum[i][j];
}
