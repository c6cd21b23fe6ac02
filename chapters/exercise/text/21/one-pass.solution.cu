__global__ void blend(const float* scores, const float* values, float* out, int keys, int queries) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= queries) return;
    float top = -INFINITY, total = 0, sum = 0;
    for (int j = 0; j < keys; j++) {
        float score = scores[j * queries + me], newTop = fmaxf(top, score);
        float shrink = expf(top - newTop), weight = expf(score - newTop);
        total = total * shrink + weight;
        sum = sum * shrink + weight * values[j];
        top = newTop;
    }
    out[me] = sum / total;
}
