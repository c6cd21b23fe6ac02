__global__ void square_wide(const double* x, double* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (4 * i + 3 < n)
        for (int j = 4 * i; j < 4 * i + 4; j++) y[j] = x[j] * x[j];
}
