package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// runLoop takes a block through every step of a loop. Its state stays in cache throughout.
func (m *machine) runLoop(at span) {
	m.carried = slices.Grow(m.carried[:0], len(m.Carries))[:len(m.Carries)]
	n := roundUp(at.length, simd.Granule)
	// advance sets the states in two moves, since one may take another's old value.
	advance := func(from func(graph.Carry) int) {
		for i, c := range m.Carries {
			class := m.Code[c.State].DType.Class()
			change(unsafe.Pointer(&m.carried[i]), class, m.steps[from(c)].value, class, n)
		}
		for i, c := range m.Carries {
			class := m.Code[c.State].DType.Class()
			change(m.steps[c.State].value, class, unsafe.Pointer(&m.carried[i]), class, n)
		}
	}
	for i := range m.steps {
		if s := &m.steps[i]; !m.inLoop[i] && !s.uniform && s.Action != graph.Store {
			m.execute(s, at)
		}
	}
	advance(func(c graph.Carry) int { return m.Code[c.State].Args[0] })
	for count := 0; count < m.Steps && (count%256 != 0 || m.stop.Err() == nil); count++ {
		for i := range m.steps {
			switch s := &m.steps[i]; {
			case s.Action == graph.Counter:
				s.own[0] = uint64(count)
				fill(s.value, s.value, 8, n)
			case m.inLoop[i] && s.Action != graph.State:
				m.execute(s, at)
			}
		}
		advance(func(c graph.Carry) int { return c.Next })
	}
	for i := range m.steps {
		if s := &m.steps[i]; s.Action == graph.Store {
			m.execute(s, at)
		}
	}
}
