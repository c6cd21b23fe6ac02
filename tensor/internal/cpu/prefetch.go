package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/graph"
)

// A block's loads come in a burst, and then memory idles while the block is computed. So each op first asks for a few
// lines of the next block.

// fetch is part of a block of a port, in bytes.
type fetch struct {
	of           *step
	start, bytes int
}

// mostFetched is about as much as a core can be waiting for at once.
const mostFetched = 64 * line

func (m *machine) planPrefetches() {
	if Vectors.Prefetch == nil || len(m.Carries) > 0 || m.Mode == graph.MapTiles || graph.Count(m.Sizes) < 4*block {
		return
	}
	var ops, ports []*step
	total, costly := 0, false
	for i := range m.steps {
		if s := &m.steps[i]; !s.uniform && !s.periodic && s.Action == graph.Compute {
			ops, costly = append(ops, s), costly || s.Op.Costly
		}
	}
	if len(ops) < 2 {
		return // memory is never idle
	}
	// A result's memory is seldom in the cache. An operand's often is, unless it is large.
	loads := graph.Count(m.Sizes) >= 8*taskSize && (len(ops) >= 8 || len(ops) >= 3 && costly)
	for i := range m.steps {
		if s := &m.steps[i]; !s.uniform && s.origin != nil && !s.streamed && (s.Action == graph.Store || loads) {
			ports, total = append(ports, s), total+block*s.size
		}
	}
	each, start := min(roundUp(ceil(total, len(ops)), 16*line), mostFetched), 0
	for _, s := range ops {
		if len(ports) == 0 {
			return
		}
		s.ahead = fetch{ports[0], start, min(each, block*ports[0].size-start)}
		if start += each; start >= block*ports[0].size {
			ports, start = ports[1:], 0
		}
	}
}

func (m *machine) prefetch(f fetch, at span) {
	if from := (at.start+at.length)*f.of.size + f.start; uintptr(f.of.origin)+uintptr(from) < f.of.end {
		Vectors.Prefetch(unsafe.Add(f.of.origin, from), 0, 1, f.bytes)
	}
}

// prefetchTile asks for a tile's rows in each port that they lie along. They are too short and too many for the
// processor to foresee.
func (m *machine) prefetchTile(at span) {
	for i := range m.steps {
		s := &m.steps[i]
		if Vectors.Prefetch == nil || s.Action != graph.Load && s.Action != graph.Store {
			continue
		}
		if l := &m.Layouts[s.Ref]; last(l.Strides) == 1 {
			offset, _, _ := m.locate(l, at.start)
			Vectors.Prefetch(unsafe.Add(base(l.Buffer), offset*s.size), l.Strides[m.Rank-2]*s.size, at.rows, at.length*s.size+line-1)
		}
	}
}
