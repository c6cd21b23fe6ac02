package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// prepareLoop notes which steps are done at every turn of a loop, and which values are used outside its body.
func (m *machine) prepareLoop() {
	for i, inLoop := range m.InLoop() {
		m.steps[i].inLoop = inLoop
	}
	for _, c := range m.Carries {
		m.steps[c.State].lastUse, m.steps[c.Next].lastUse = len(m.steps), len(m.steps)
	}
	for i := range m.steps {
		s := &m.steps[i]
		if !s.inLoop {
			s.lastUse = len(m.steps) // the next turn needs it again
		}
		s.alike = s.uniform || s.Action == graph.Counter || s.inLoop && s.Action != graph.State
		for _, a := range s.args[:len(s.Args)] {
			s.alike = s.alike && a.alike
		}
		for _, a := range s.args[:len(s.Args)] {
			a.spread = a.spread || !s.alike
		}
	}
	for _, c := range m.Carries {
		m.steps[c.Next].spread = true
	}
}

// runLoop takes a block through every turn of a loop. Its state stays in cache throughout.
func (m *machine) runLoop(at span) {
	n := at.length
	for i := range m.steps {
		if s := &m.steps[i]; !s.inLoop && !s.uniform && s.Action != graph.Store {
			m.execute(s, at)
		}
	}
	m.advance(n, func(c graph.Carry) *step { return m.steps[c.State].args[0] })
	for turn := 0; turn < m.Steps && (turn%256 != 0 || m.stop.Err() == nil); turn++ {
		for i := range m.steps {
			switch s := &m.steps[i]; {
			case !s.inLoop || s.Action == graph.State:
			case !s.alike:
				m.execute(s, at)
			default:
				if s.own[0] = uint64(turn); s.Action != graph.Counter {
					m.execute(s, span{0, 1, 1})
				}
				if s.spread {
					fill(s.value, s.value, s.DType.Class().Size(), roundUp(n, simd.Granule))
				}
			}
		}
		m.advance(n, func(c graph.Carry) *step { return &m.steps[c.Next] })
	}
	for i := range m.steps {
		if s := &m.steps[i]; s.Action == graph.Store {
			m.execute(s, at)
		}
	}
}

// advance sets the states. Each has a second register to be written meanwhile, since one may take another's old value.
func (m *machine) advance(n int, from func(graph.Carry) *step) {
	for _, c := range m.Carries {
		s := &m.steps[c.State]
		bytes := roundUp(n*s.DType.Class().Size(), line)
		copy(Slice[byte](unsafe.Pointer(s.other), bytes), Slice[byte](from(c).value, bytes))
	}
	for _, c := range m.Carries {
		s := &m.steps[c.State]
		s.own, s.other, s.value = s.other, s.own, unsafe.Pointer(s.other)
	}
}
