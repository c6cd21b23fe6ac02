// Copies many arrays, end to end, in one launch. An optimiser gathers a model's gradients with this, so that one more
// launch can update every parameter.
//
// Each array has whole blocks to itself. The table that says which is an argument, so it needs no copy of its own.

constexpr int kPieces = 48, kThreads = 256, kBlockBytes = 16384;

struct Pieces {
  struct {
    const char* from;
    long long start, bytes;  // in the result
    long long firstBlock;
  } each[kPieces];
};

template <class Word>
__device__ void copy(char* to, const char* from, int bytes) {
#pragma unroll 4
  for (int i = threadIdx.x; i < bytes / int(sizeof(Word)); i += kThreads) ((Word*)to)[i] = ((const Word*)from)[i];
}

extern "C" __global__ void __launch_bounds__(kThreads) pack(int count, const __grid_constant__ Pieces pieces, char* __restrict__ out) {
  int p = 0;
  for (int step = 32; step > 0; step /= 2)
    if (p + step < count && pieces.each[p + step].firstBlock <= blockIdx.x) p += step;

  long long done = (blockIdx.x - pieces.each[p].firstBlock) * kBlockBytes;
  int bytes = min(pieces.each[p].bytes - done, (long long)kBlockBytes);
  const char* from = pieces.each[p].from + done;
  char* to = out + pieces.each[p].start + done;

  int uneven = (unsigned long long)from | (unsigned long long)to | bytes;
  if (uneven % 16 == 0) copy<int4>(to, from, bytes);
  else if (uneven % 4 == 0) copy<int>(to, from, bytes);
  else copy<char>(to, from, bytes);
}
