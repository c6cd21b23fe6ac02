__global__ void stencil(const float* x, float* out, int n) {
    __shared__ float tile[36];
    int first = blockIdx.x * 32, i = first + threadIdx.x;
    for (int j = threadIdx.x; j < 36; j += 32) {
        int at = first + j - 2;
        tile[j] = at >= 0 && at < n ? x[at] : 0;
    }
    __syncthreads();
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < 5; k++) sum += (k + 1) * tile[threadIdx.x + k];
    out[i] = sum;
}
