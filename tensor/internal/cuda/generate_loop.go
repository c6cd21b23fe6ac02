package cuda

import (
	"fmt"

	"github.com/weft/weft/tensor/internal/graph"
)

func state(i int) string { return fmt.Sprintf("state%d[k]", i) }

// loop writes a recurrence. The steps are the outer loop and the quad the inner, so that four elements share each call
// of the random generator. The arrays are indexed only by the unrolled k, so they live in registers.
func (w *writer) loop() {
	before := func(i int) bool { return !w.inLoop[i] && w.Code[i].Action != graph.Store }
	for i, in := range w.Code {
		switch {
		case in.Action == graph.State:
			w.line(2, "%s state%d[4];", typeNames[w.class(i)], i)
		case before(i) && in.Action != graph.Const:
			w.line(2, "%s v%d[4];", typeNames[w.class(i)], i)
		}
	}
	w.forEach(2, func() {
		w.statements(3, before)
		for _, c := range w.Carries {
			w.line(3, "%s = %s;", state(c.State), w.value(w.Code[c.State].Args[0]))
		}
	})
	w.line(2, "for (unsigned step = first_step; step < end_step; step++) {")
	w.forEach(3, func() {
		w.statements(4, func(i int) bool { return w.inLoop[i] })
		for _, c := range w.Carries {
			w.line(4, "%s = %s;", state(c.State), w.value(c.Next))
		}
	})
	w.line(2, "}")
	w.forEach(2, func() { w.statements(3, func(i int) bool { return w.Code[i].Action == graph.Store }) })
}
