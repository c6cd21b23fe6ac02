__global__ void window_std(const float* x, float* out, int n, int window) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0, squares = 0;
    for (int k = 0; k < window; k++) {
        sum += x[i + k];
        squares += x[i + k] * x[i + k];
    }
    out[i] = sqrtf((squares - sum * sum / window) / window);
}
