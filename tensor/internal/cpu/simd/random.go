package simd

import (
	"bytes"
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

func raw(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// alike returns how many of the words, from the first, are equal.
func alike(words []uint64) (n int) {
	if bytes.Equal(raw(words[1:]), raw(words[:len(words)-1])) {
		return len(words)
	}
	for words[n] == words[0] {
		n++
	}
	return n
}

// draws returns the loop of positions, streams and seeds, given the one that turns a counter's words into numbers and
// how many of its elements a counter is.
func (s *Set) draws(numbers *[graph.NumDTypes]Loop, d graph.DType, elements int) Loop {
	size := d.Size()
	shift := bits.TrailingZeros(uint(16 / size)) // from a position to its counter
	return func(n int, z, a, b, c unsafe.Pointer) bool {
		w := drawers.Get().(*drawer)
		defer drawers.Put(w)
		words, counters := unsafe.Pointer(&w.words), unsafe.Pointer(&w.counters)
		count := func(first uint64, n int) {
			w.first, w.step = first, 1
			s.Count(n, counters, unsafe.Pointer(&w.first), unsafe.Pointer(&w.step), nil)
		}
		for done := 0; done < n; {
			rest := func(p unsafe.Pointer) []uint64 { return unsafe.Slice((*uint64)(p), n)[done:min(n, done+mostDraws)] }
			streams, seeds := rest(b), rest(c)
			positions := rest(a)[:min(alike(streams), alike(seeds))]
			generate := func(n int) []byte {
				s.philox(n, words, counters, unsafe.Pointer(&streams[0]), unsafe.Pointer(&seeds[0]))
				numbers[d](n*elements, words, words, nil, nil)
				return unsafe.Slice((*byte)(words), 16*n)
			}
			out, within := unsafe.Slice((*byte)(z), n*size)[done*size:][:len(positions)*size], uint64(1)<<shift-1
			if count(positions[0], len(positions)); bytes.Equal(raw(positions), raw(w.counters[:len(positions)])) {
				// Neighbours share a counter.
				needed := int(positions[len(positions)-1]>>shift-positions[0]>>shift) + 1
				count(positions[0]>>shift, needed)
				copy(out, generate(needed)[int(positions[0]&within)*size:])
			} else {
				for i, position := range positions {
					w.counters[i] = position >> shift
				}
				made := generate(len(positions))
				for i, position := range positions {
					copy(out[i*size:][:size], made[16*i+int(position&within)*size:])
				}
			}
			done += len(positions)
		}
		return false
	}
}
