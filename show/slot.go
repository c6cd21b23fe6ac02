package show

import (
	"fmt"
	"math/rand/v2"
)

// Slot is a place in a notebook whose content can be replaced, as a loss curve is while a model trains. In a terminal
// each content is printed in turn.
type Slot struct{ id string }

// NewSlot returns a slot. It takes its place among the outputs when it is first filled.
func NewSlot() *Slot { return &Slot{fmt.Sprintf("weft-%016x", rand.Uint64())} }

// Value fills the slot with what the function Value would display.
func (s *Slot) Value(v any) {
	o := Of(v)
	o.ID = s.id
	Emit(o)
}

// Draw fills the slot with all that is displayed while f runs, such as a plot and a table.
func (s *Slot) Draw(f func()) {
	if outputs := Capture(f); len(outputs) == 1 {
		s.Value(outputs[0])
	} else {
		s.Value(Join(outputs...))
	}
}
