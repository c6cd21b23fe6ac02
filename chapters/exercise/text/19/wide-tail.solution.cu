__global__ void square_wide(const double* x, double* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (2 * i + 1 < n) {
        double2 v = reinterpret_cast<const double2*>(x)[i];
        reinterpret_cast<double2*>(y)[i] = {v.x * v.x, v.y * v.y};
    } else if (2 * i < n) {
        y[2 * i] = x[2 * i] * x[2 * i];
    }
}
