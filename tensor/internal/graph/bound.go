package graph

import "sync/atomic"

// Limits on a pending expression. They keep compiling quick, and stop a loop that adds into one variable from holding
// every operand that it ever had.
const (
	maxNodes = 256
	maxLoads = 32
	// An expression may hold maxLargeLoads buffers of any size; more only while together they stay under maxBytes.
	maxLargeLoads = 8
	maxBytes      = 1 << 30
)

// costlyWork is a costly op's work, in units of a cheap one's.
const costlyWork = 8

// weight is the size of a pending expression. Summing over inputs counts a shared one twice, so it is an upper bound.
type weight struct {
	bytes              int
	nodes, loads, work int16
	reduces, varies    bool
}

func (w *weight) add(o weight) {
	// A loop's step is never cut, so its sums must saturate.
	w.nodes, w.loads = min(w.nodes+o.nodes, 2*maxNodes), min(w.loads+o.loads, 2*maxLoads)
	w.bytes, w.work = min(w.bytes+o.bytes, 2*maxBytes), min(w.work+o.work, maxNodes)
	w.reduces, w.varies = w.reduces || o.reduces, w.varies || o.varies
}

func (w weight) heavy() bool {
	return w.nodes > maxNodes || w.loads > maxLoads || w.loads > maxLargeLoads && w.bytes > maxBytes
}

// own is the weight of f without its inputs.
func (f *form) own() weight {
	w := weight{nodes: 1, reduces: f.kind == reduced, varies: f.kind == variable}
	switch {
	case f.kind == stored:
		w.loads, w.bytes = 1, f.layout.Buffer.Bytes
	case f.kind == taken:
		w.loads, w.bytes, w.work = 1, f.layout.Buffer.Bytes, costlyWork
	case f.kind == applied && f.op.Costly:
		w.work = costlyWork
	case f.kind == applied:
		w.work = 1
	}
	return w
}

func (f *form) weigh() {
	f.weight = f.own()
	for _, in := range f.inputs {
		f.weight.add(in.form.Load().weight)
	}
}

var walks atomic.Uint64

// count adds the nodes under n that this walk has not met. A walk in another goroutine may overwrite marks; that only
// makes the count too high.
func (w *weight) count(n *Node, walk uint64) {
	if w.heavy() || n.mark.Swap(walk) == walk {
		return
	}
	f := n.form.Load()
	w.add(f.own())
	for _, in := range f.inputs {
		w.count(in, walk)
	}
}

// Bound keeps a new node within the limits, by evaluating its inputs if it must.
func Bound(n *Node) error {
	f := n.form.Load()
	if !f.weight.heavy() || f.weight.varies {
		return nil
	}
	exact := *f
	exact.weight = weight{}
	exact.weight.count(n, walks.Add(1))
	if exact.weight.heavy() {
		if err := Eval(computed(f.inputs)...); err != nil {
			return err
		}
		exact.weigh()
	}
	n.form.CompareAndSwap(f, &exact)
	return nil
}

// computed returns those of the nodes that it would save work to store.
func computed(nodes []*Node) []*Node {
	var pending []*Node
	for _, n := range nodes {
		if len(n.form.Load().inputs) > 0 {
			pending = append(pending, n)
		}
	}
	return pending
}

// Reductions returns the pending reductions that n waits on directly. Each keeps far more memory alive than its
// result will take, so whoever hands n to a user for keeping evaluates them first.
func Reductions(n *Node) []*Node { return n.reductions(nil, walks.Add(1)) }

func (n *Node) reductions(found []*Node, walk uint64) []*Node {
	f := n.form.Load()
	switch {
	case !f.weight.reduces || n.mark.Swap(walk) == walk:
	case f.kind == reduced:
		found = append(found, n)
	default:
		for _, in := range f.inputs {
			found = in.reductions(found, walk)
		}
	}
	return found
}
