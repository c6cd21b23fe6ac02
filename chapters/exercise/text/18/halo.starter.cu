__global__ void stencil(const float* x, float* out, int n) {
    int i = blockIdx.x * 32 + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < 5; k++) {
        int at = i + k - 2;
        if (at >= 0 && at < n) sum += (k + 1) * x[at];
    }
    out[i] = sum;
}
