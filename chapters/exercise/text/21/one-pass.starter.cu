__global__ void blend(const float* scores, const float* values, float* out, int keys, int queries) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= queries) return;
    float top = -INFINITY, total = 0, sum = 0;
    for (int j = 0; j < keys; j++) top = fmaxf(top, scores[j * queries + me]);
    for (int j = 0; j < keys; j++) {
        float weight = expf(scores[j * queries + me] - top);
        total += weight;
        sum += weight * values[j];
    }
    out[me] = sum / total;
}
