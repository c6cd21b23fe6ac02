package simd

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/weft/weft/tensor/internal/graph"
)

// mostDraws is how many elements a drawer makes at a time.
const mostDraws = 1024

// drawer is the room for one goroutine to make random numbers in.
type drawer struct {
	words       [mostDraws + Granule][4]uint32
	counters    [mostDraws + Granule]uint64
	first, step uint64
}

var drawers = sync.Pool{New: func() any { return new(drawer) }}

// run returns how many elements, from the first, have one stream and one seed, and whether their positions count up.
func (s *Set) run(positions, streams, seeds []uint64) (n int, counts bool) {
	if n = len(positions) &^ (Granule - 1); s.broken(n, nil, unsafe.Pointer(&positions[0]), unsafe.Pointer(&streams[0]), unsafe.Pointer(&seeds[0])) {
		n = 0
	}
	for counts = true; n < len(positions) && streams[n] == streams[0] && seeds[n] == seeds[0]; n++ {
		counts = counts && positions[n] == positions[0]+uint64(n)
	}
	return n, counts
}

// draws returns the loop of positions, streams and seeds, given the one that turns a counter's words into numbers and
// how many of its elements a counter is.
func (s *Set) draws(numbers *[graph.NumDTypes]Loop, d graph.DType, elements int) Loop {
	size := d.Size()
	shift := bits.TrailingZeros(uint(16 / size)) // from a position to its counter
	within := func(position uint64) int { return int(position&(1<<shift-1)) * size }
	return func(n int, z, a, b, c unsafe.Pointer) bool {
		w := drawers.Get().(*drawer)
		defer drawers.Put(w)
		words, counters := unsafe.Pointer(&w.words), unsafe.Pointer(&w.counters)
		for done := 0; done < n; {
			rest := func(p unsafe.Pointer) []uint64 { return unsafe.Slice((*uint64)(p), n)[done:min(n, done+mostDraws)] }
			generate := func(n int) []byte {
				s.philox(n, words, counters, unsafe.Add(b, 8*done), unsafe.Add(c, 8*done))
				numbers[d](n*elements, words, words, nil, nil)
				return unsafe.Slice((*byte)(words), 16*n)
			}
			length, counts := s.run(rest(a), rest(b), rest(c))
			positions, out := rest(a)[:length], unsafe.Slice((*byte)(z), n*size)[done*size:][:length*size]
			if counts { // neighbours share a counter
				w.first, w.step = positions[0]>>shift, 1
				needed := int(positions[length-1]>>shift-w.first) + 1
				s.Count(needed, counters, unsafe.Pointer(&w.first), unsafe.Pointer(&w.step), nil)
				copy(out, generate(needed)[within(positions[0]):])
			} else {
				for i, position := range positions {
					w.counters[i] = position >> shift
				}
				made := generate(length)
				for i, position := range positions {
					copy(out[i*size:][:size], made[16*i+within(position):])
				}
			}
			done += length
		}
		return false
	}
}
