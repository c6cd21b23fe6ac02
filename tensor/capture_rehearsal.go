package tensor

import (
	"fmt"

	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// rehearsal is a run of a step's Go code that shows whether a replay would still be right. Each tensor from outside has a
// stand-in on a backend that computes nothing, so the run launches no kernel and changes no tensor.
type rehearsal struct {
	graph.Rehearsal
	refuser
	numbers  []varying
	ownRules bool // the step has recorded a gradient rule that the user's code decides

	given     map[*graph.Buffer]place
	handles   map[*Tensor]*Tensor
	histories map[*history]*history
	cells     []understudy // in the order of their first use
}

// place is the stand-in for a buffer that differs from run to run, and the byte of the real one at which it starts.
type place struct {
	buffer *graph.Buffer
	start  int
}

// understudy is a cell's stand-in, and the value with which that began.
type understudy struct {
	outside, standIn cell
	first            value
}

// rehearsing returns the calling goroutine's rehearsal, or nil.
func rehearsing() *rehearsal {
	r, _ := graph.Observed().(*rehearsal)
	return r
}

// rehearse runs the step on stand-ins for the inputs that t.fits has just found.
func (c *Captured) rehearse(t *trace, arguments []value) *rehearsal {
	r := &rehearsal{
		given: make(map[*graph.Buffer]place, len(t.given)), handles: make(map[*Tensor]*Tensor, len(t.inputs)),
		histories: map[*history]*history{}, cells: make([]understudy, 0, len(t.inputs)),
	}
	r.For = t.backend
	for _, in := range t.given {
		buffer, _ := r.Alloc(0)
		r.given[in.Buffer] = place{buffer, in.Start}
	}
	defer graph.Observe(r)()
	in := make([]value, len(arguments))
	for i, v := range arguments {
		in[i] = r.valueFor(v)
	}
	for _, result := range c.observed(in, &r.refuser) {
		var n *graph.Node
		if result != nil {
			n = result.value.Node
		}
		r.Note(n)
	}
	for _, u := range r.cells {
		if v := u.standIn.load(nil); v != u.first {
			r.NoteIdentity(u.outside)
			r.Note(v.Node, v.mode, v.history != nil)
		}
	}
	check("Run", r.refusal)
	r.given, r.handles, r.histories, r.cells = nil, nil, nil, nil // a tensor that the step left in a Go variable keeps r alive
	return r
}

// standIn returns the handle that takes the place of t, which is locked.
func (r *rehearsal) standIn(t *Tensor) *Tensor {
	s := r.handles[t]
	if s == nil {
		s = r.valueFor(t.value).tensor()
		r.handles[t], r.cells = s, append(r.cells, understudy{cell{handle: t}, cell{handle: s}, s.value})
	}
	return s
}

func (r *rehearsal) valueFor(v value) value {
	if v.Backend != r.For {
		_ = r.Refuse(fmt.Sprintf(twoDevices, deviceOf(r.For), deviceOf(v.Backend)))
	}
	s := value{Node: r.nodeFor(v.Node), history: r.histories[v.history], mode: v.mode}
	switch {
	case v.history == nil || s.history != nil:
		return s
	case v.isParameter():
		s.history = newLeaf(s.Node)
		outside, own := cell{gradient: v.history.Tag.(*origin)}, s.history.Tag.(*origin)
		if grad := outside.load(nil).Node; grad != nil {
			own.grad = r.nodeFor(grad)
		}
		r.cells = append(r.cells, understudy{outside, cell{gradient: own}, value{Node: own.grad}})
	default: // gradients stop here: the rules of a history from outside work on real values
		s.history = constantHistory(s.Node)
		r.NoteIdentity(v.history)
	}
	r.histories[v.history] = s.history
	return s
}

// nodeFor keeps the address of a buffer that every replay uses, and numbers the others as the recording does.
func (r *rehearsal) nodeFor(n *graph.Node) *graph.Node {
	return graph.Twin(n, &r.Rehearsal, func(l graph.Layout, d graph.DType) graph.Layout {
		if p, ok := r.given[l.Buffer]; ok {
			l.Buffer, l.Offset = p.buffer, l.Offset-p.start/d.Size()
		}
		return l
	})
}

// noteOwnRule is called by an op whose gradient does not follow from its value, since the user's code decides it.
func noteOwnRule() {
	if r := rehearsing(); r != nil {
		r.ownRules = true
	}
}

// outline stands in for Backward, unless it reports false. The library's rules follow from the values and the shape of the
// history, so noting those is enough, and takes half the time.
func (r *rehearsal) outline(root, seed value) bool {
	if r.ownRules {
		return false
	}
	check("Backward", graph.Eval(root.Node, seed.Node))
	r.Note(root.Node, seed.Node)
	places := map[*history]int{nil: 0}
	var visit func(h *history)
	visit = func(h *history) {
		place, seen := places[h]
		if r.NoteOp("", place); seen {
			return
		}
		places[h] = len(places)
		r.NoteOp(h.Op, len(h.Inputs))
		for _, in := range h.Inputs {
			visit(in)
		}
		if o := h.Tag.(*origin); h.IsLeaf() {
			grad, _ := graph.Alloc(&r.Rehearsal, graph.DType(o.dtype), o.shape)
			check("Backward", graph.Eval(o.add(grad)))
		}
	}
	visit(root.history)
	return true
}

// compareRehearsals returns nil if two rehearsals were of the same work, and otherwise the likeliest reason why not.
func compareRehearsals(a, b graph.Fingerprint) error {
	switch {
	case a.Ops != b.Ops:
		return cuda.ErrOtherKernels
	case a.Tensors != b.Tensors:
		return cuda.ErrOtherTensors
	case a.Data != b.Data:
		return cuda.ErrOtherData
	case a.Numbers != b.Numbers:
		return cuda.ErrOtherNumbers
	}
	return nil
}
