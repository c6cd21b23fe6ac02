// Puts numbers that the host has chosen where other kernels will read them. A replayed step starts with this, so its
// learning rate and random streams are the arguments of one launch, and the other launches need not change.

struct Words {
  struct {
    unsigned long long* place;
    unsigned long long bits;
  } each[32];
};

extern "C" __global__ void set_words(int count, const __grid_constant__ Words words) {
  if (threadIdx.x < count) *words.each[threadIdx.x].place = words.each[threadIdx.x].bits;
}
