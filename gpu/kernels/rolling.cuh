// Sums and standard deviations over a sliding window. The compiler is given ELEMENT, the type of the series.
//
// Adding the newest element to a running sum and subtracting the oldest is quick, but the rounding errors of an outlier
// stay in the sum for ever. So nothing is subtracted here: a window is put together from stretches that lie wholly
// inside it, and neighbouring windows share those. A row is cut into chunks of kChunk, those into chunks of chunks, and
// so on; a window is a few loose elements at each end, and a shorter window over the level above.
//
// Read rolling_windows.cu next. rolling_totals.cu and rolling_spans.cu make the levels, which only long windows need.
#pragma once

using T = ELEMENT;
constexpr int kThreads = 256;
constexpr int kChunk = 9;  // odd, so that threads a chunk apart use different banks of shared memory

// Moments sum up a stretch. They are measured from one of its own elements, so a large mean costs no digits, and equal
// elements have no spread at all. NaN and infinities count as missing.
struct alignas(16) Moments {
  double anchor = 0, sum = 0, squares = 0;
  int count = 0;

  // add_present needs the anchor to be chosen already.
  __device__ void add_present(T x) {
    double d = x - anchor;
    sum += d, squares = fma(d, d, squares), count++;
  }

  __device__ void add(T x) {
    if (!isfinite(x)) return;
    if (count == 0) anchor = x;
    add_present(x);
  }

  __device__ void add(Moments other) {
    if (count == 0) anchor = other.anchor;
    double d = other.count ? other.anchor - anchor : 0, moved = fma(double(other.count), d, other.sum);
    sum += moved, squares += fma(d, other.sum + moved, other.squares), count += other.count;
  }
};

__device__ inline long long chunks_in(long long length) { return (length + kChunk - 1) / kChunk; }

// span sums up so many of a row's totals, those before `end`. If `above` is not null, it holds the same for the level
// above, with a window of (width - kChunk + 1) / kChunk.
__device__ inline Moments span(const Moments* totals, const Moments* above, long long row, long long length,
                               long long end, int width) {
  Moments m;
  auto add_all = [&](long long from, long long to) {
    const Moments* first = totals + row * length + from;
#pragma unroll 4
    for (int i = 0, n = max(to - from, 0LL); i < n; i++) m.add(first[i]);
  };
  long long start = max(end - width, 0LL);
  if (above && end >= kChunk) {
    long long chunk = end / kChunk;
    m = above[row * chunks_in(length) + chunk - 1];
    add_all(chunk * kChunk, end);
    end = (chunk - (width - kChunk + 1) / kChunk) * kChunk;
  }
  add_all(start, end);
  return m;
}
