// Copies many arrays into one, in one launch. Concat and Stack join their operands with this, and an optimiser gathers a
// model's gradients, so that one more launch can update every parameter.
//
// Each array has whole blocks to itself. The table that says which is an argument, so it needs no copy of its own. A long
// argument makes a launch slower, so the compiler is given PIECES, the table's length.
#include "early.cuh"
#include "read_only.cuh"

constexpr int kThreads = 256, kBands = 8;

// A piece is a matrix of words. They are as wide as its alignment allows, whatever its type.
struct Piece {
  long long bits, rows, columns;
  long long down, across;  // its strides
  long long start, pitch;  // in the result, where its rows have no gaps
  long long band;          // how many rows are in a band; or, if it has only one, how many columns
  int word_bytes, first_block;
};

struct Pieces {
  const void* sources[PIECES];  // null for a piece that has `bits` in every word
  Piece each[PIECES];
};

// A piece is cut into bands, and a thread copies the word at one place in each. So it divides once to find that place, and
// has several loads in flight.
template <class Word>
__device__ void copy(const Piece& p, const void* source, Word* out, Word fill) {
  long long i = (long long)(blockIdx.x - p.first_block) * kThreads + threadIdx.x, row = i / p.columns, column = i - row * p.columns;
  bool flat = p.rows == 1;
  long long in_band = flat ? i : row, left = (flat ? p.columns : p.rows) - in_band;
  if (in_band >= p.band) return;
  const Word* from = (const Word*)source + row * p.down + column * p.across;
  out += p.start + row * p.pitch + column;
  long long from_step = p.band * (flat ? p.across : p.down), out_step = p.band * (flat ? 1 : p.pitch);
  Word held[kBands];
#pragma unroll
  for (int k = 0; k < kBands; k++) held[k] = source && k * p.band < left ? from[k * from_step] : fill;
#pragma unroll
  for (int k = 0; k < kBands; k++)
    if (k * p.band < left) out[k * out_step] = held[k];
}

extern "C" __global__ void __launch_bounds__(kThreads) pack(int count, __grid_constant__ ReadOnly<Pieces> pieces, void* out) {
  await_earlier();
  int i = 0;
  for (int step = 32; step > 0; step /= 2)
    if (step < PIECES && i + step < count && pieces.each[i + step].first_block <= blockIdx.x) i += step;

  const void* source = pieces.sources[i];
  switch (const Piece& p = pieces.each[i]; p.word_bytes) {
    case 16: return copy<longlong2>(p, source, (longlong2*)out, {p.bits, p.bits});
    case 8: return copy<long long>(p, source, (long long*)out, p.bits);
    case 4: return copy<int>(p, source, (int*)out, p.bits);
    case 2: return copy<short>(p, source, (short*)out, p.bits);
    default: return copy<char>(p, source, (char*)out, p.bits);
  }
}
