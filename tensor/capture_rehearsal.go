package tensor

import (
	"fmt"
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// rehearsal is a run of a step's Go code that shows whether a replay would still be right. Each tensor from outside has a
// stand-in on a backend that computes nothing, so the run launches no kernel and changes no tensor.
type rehearsal struct {
	graph.Rehearsal
	refuser
	step     *Captured
	variant  *variant
	checks   int
	numbers  []uint64 // from Varying and the random draws
	ownRules bool     // the step has recorded a gradient rule that the user's code decides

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

// rehearse runs the step on stand-ins for the inputs that v.fits has just found, and returns its numbers. It refuses the
// step at its first departure from v's first rehearsal, before the Go code can go on to keep or count anything.
func (c *Captured) rehearse(v *variant, arguments []value) []uint64 {
	r := &rehearsal{
		step: c, variant: v, given: make(map[*graph.Buffer]place, len(v.given)), handles: make(map[*Tensor]*Tensor, len(v.inputs)),
		histories: map[*history]*history{}, cells: make([]understudy, 0, len(v.inputs)),
	}
	r.For, r.Check = v.backend, r.check
	defer func() { *r = rehearsal{Rehearsal: graph.Rehearsal{For: r.For}} }() // a tensor left in a Go variable keeps r alive
	for _, in := range v.given {
		buffer, _ := r.Alloc(0)
		r.given[in.Buffer] = place{buffer, in.Start}
	}
	defer graph.Observe(r)()
	in := make([]value, len(arguments))
	for i, argument := range arguments {
		in[i] = r.valueFor(argument)
	}
	r.finish(c.observed(in, &r.refuser, func() {}))
	return r.numbers
}

// finish notes what the step returned and changed, and makes the last checks.
func (r *rehearsal) finish(results []*Tensor) {
	for _, result := range results {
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
	r.NoteOp("the end", 0)
	switch v := r.variant; {
	case len(r.numbers) != v.beforeEnding.numbers:
		r.depart(cuda.ErrOtherKernels)
	case slices.ContainsFunc(v.watches[v.beforeEnding.watches:], watch.changed):
		r.depart(errOwnChange)
	}
	check("Run", r.check())
}

// check compares the work so far with that of the first rehearsal, and refuses with the likeliest reason for a difference.
func (r *rehearsal) check() error {
	v, now := r.variant, r.Fingerprint
	if v.replays == 0 {
		v.script = append(v.script, now)
		return r.refusal
	}
	switch first := v.script[min(r.checks, len(v.script)-1)]; {
	case now.Ops != first.Ops:
		r.depart(cuda.ErrOtherKernels)
	case now.Tensors != first.Tensors:
		r.depart(cuda.ErrOtherTensors)
	case now.Data != first.Data:
		r.depart(cuda.ErrOtherData)
	case now.Numbers != first.Numbers:
		r.depart(cuda.ErrOtherNumbers)
	}
	r.checks++
	return r.refusal
}

func (r *rehearsal) depart(reason error) {
	if r.refusal == nil {
		r.refusal = fmt.Errorf("%w: %w. This run changed no tensor%s", ErrNotReplayable, reason, r.step.doubt())
	}
}

// found returns what a cell held when fits looked, if it did. Another goroutine may have changed it since.
func (r *rehearsal) found(c cell, now value) value {
	if i, ok := r.variant.cells[c]; ok {
		return r.variant.found[i]
	}
	return now
}

// standIn returns the handle that takes the place of t, which is locked.
func (r *rehearsal) standIn(t *Tensor) *Tensor {
	s := r.handles[t]
	if s == nil {
		s = r.valueFor(r.found(cell{handle: t}, t.value)).tensor()
		r.handles[t], r.cells = s, append(r.cells, understudy{cell{handle: t}, cell{handle: s}, s.value})
	}
	return s
}

func (r *rehearsal) valueFor(v value) value {
	if v.Backend != r.For {
		_ = r.Refuse(fmt.Sprintf(twoDevices, deviceOf(r.For), deviceOf(v.Backend)))
	}
	return value{Node: r.nodeFor(v.Node), history: r.historyFor(v.history), mode: v.mode}
}

// historyFor copies the shape of a history from outside. Its rules work on real values, so the copy's only make up gradients.
func (r *rehearsal) historyFor(h *history) *history {
	s := r.histories[h]
	if h == nil || s != nil {
		return s
	}
	o := h.Tag.(*origin)
	own := &origin{shape: o.shape, dtype: o.dtype}
	if h.IsLeaf() {
		outside := cell{gradient: o}
		if grad := r.found(outside, outside.load(nil)).Node; grad != nil {
			own.grad = r.nodeFor(grad)
		}
		s, r.cells = autograd.Leaf[*Tensor](own), append(r.cells, understudy{outside, cell{gradient: own}, value{Node: own.grad}})
	} else {
		inputs := make([]*history, len(h.Inputs))
		for i, in := range h.Inputs {
			inputs[i] = r.historyFor(in)
		}
		s = autograd.Record(h.Op, own, inputs, autograd.Saved[*Tensor]{}, func(step autograd.Step[*Tensor]) []*Tensor {
			r.Note(step.Grad.Eval().value.Node)
			grads := make([]*Tensor, len(inputs))
			for i, in := range inputs {
				if in != nil {
					grads[i] = fresh(r.gradientOf(in))
				}
			}
			return grads
		})
	}
	r.histories[h] = s
	return s
}

// gradientOf makes up a gradient for the value whose history is given.
func (r *rehearsal) gradientOf(h *history) *graph.Node {
	o := h.Tag.(*origin)
	n, _ := graph.Alloc(&r.Rehearsal, graph.DType(o.dtype), o.shape)
	return n
}

// outlive is called, with t locked, on a tensor that a rehearsal made and something else is using. One that is computed
// from nothing, as a mask may be, becomes real.
func (t *Tensor) outlive(op string, maker *graph.Rehearsal) {
	n := maker.Salvage(t.value.Node)
	if n == nil || t.value.history != nil {
		t.mu.Unlock()
		fail(op, "%w: a tensor that it made left it by a Go variable or another goroutine, and in a replay has no value there; "+
			"return it from the step, or Set a tensor that was made outside", ErrNotReplayable)
	}
	t.value.Node = n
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
		if h.IsLeaf() {
			check("Backward", graph.Eval(h.Tag.(*origin).add(r.gradientOf(h))))
		}
	}
	visit(root.history)
	check("Backward", r.check())
	return true
}
