package tensor

import (
	"maps"
	"slices"
	"weak"

	"github.com/weft/weft/tensor/internal/graph"
)

// cell is something that lasts from one run of a step to the next and can be pointed at another value: a handle, or the
// place where a parameter's gradient gathers. Values never change, so cells are all the state that a step has.
type cell struct {
	handle   *Tensor
	gradient *origin
}

// load returns the cell's value. The cell stays in a step's keeping only if that is the step named.
func (c cell) load(by *Captured) value {
	if t := c.handle; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.sole = false; t.keeper != by {
			t.keeper = nil
		}
		return t.value
	}
	o := c.gradient
	o.mu.Lock()
	defer o.mu.Unlock()
	return value{Node: o.grad}
}

// store gives the cell a value, in a step's keeping. It returns the old one if nothing but that step has ever seen it.
// Gradients are not kept: a step that leaves them behind does so for somebody else to read.
func (c cell) store(v value, by *Captured) (unseen *graph.Node) {
	if t := c.handle; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.keeper == by {
			unseen = t.value.Node
		}
		t.value, t.keeper, t.sole, t.blank = v, by, false, false
		return unseen
	}
	o := c.gradient
	o.mu.Lock()
	defer o.mu.Unlock()
	o.grad = v.Node
	return nil
}

// acquaintance is the cells that a step's earlier runs used. One that it meets again has outlasted a run.
type acquaintance struct {
	handles map[weakCell]int // the run that first used each
	runs    int
	pruneAt int
}

type weakCell struct {
	handle   weak.Pointer[Tensor]
	gradient weak.Pointer[origin]
}

func (a *acquaintance) nextRun() {
	if a.runs++; a.handles == nil {
		a.handles = map[weakCell]int{}
	}
	if len(a.handles) > a.pruneAt {
		maps.DeleteFunc(a.handles, func(c weakCell, _ int) bool { return c.handle.Value() == nil && c.gradient.Value() == nil })
		a.pruneAt = len(a.handles) + len(a.handles)/4
	}
}

// meet reports whether an earlier run used the cell.
func (a *acquaintance) meet(c cell) bool {
	key := weakCell{weak.Make(c.handle), weak.Make(c.gradient)}
	first, met := a.handles[key]
	if !met {
		a.handles[key] = a.runs
	}
	return met && first < a.runs
}

// look is all of a stored value, but for where it lies, that can decide which kernels are launched for it.
type look struct {
	present        bool
	backend        graph.Backend
	dtype          graph.DType
	shape, strides []int
	history        *history
	mode           mode
	misaligned     [2]int // its buffer, and its start in that
}

// lookOf also returns a value's buffer, and its first byte there.
func lookOf(v value) (l look, buffer *graph.Buffer, start int) {
	if v.Node == nil {
		return l, nil, 0
	}
	layout, err := v.Layout()
	check("Run", err)
	buffer, start = layout.Buffer, layout.Offset*v.DType.Size()
	return look{true, v.Backend, v.DType, v.Shape, layout.Strides, v.history, v.mode, [2]int{int(buffer.Ptr % 16), start % 16}}, buffer, start
}

func (l look) equal(o look) bool {
	return l.present == o.present && l.backend == o.backend && l.dtype == o.dtype && l.history == o.history && l.mode == o.mode &&
		l.misaligned == o.misaligned && slices.Equal(l.shape, o.shape) && slices.Equal(l.strides, o.strides)
}

// at returns the value of that look which starts at a byte of a buffer.
func (l look) at(buffer *graph.Buffer, start int) value {
	if !l.present {
		return value{}
	}
	layout := graph.Layout{Buffer: buffer, Offset: start / l.dtype.Size(), Strides: l.strides}
	return value{Node: graph.Stored(l.backend, l.dtype, l.shape, layout), history: l.history, mode: l.mode}
}
