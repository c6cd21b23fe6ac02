package autograd

import (
	"errors"
	"fmt"
	"slices"
)

// ErrReleased means that a walk needs saved values which an earlier Backward has released.
var ErrReleased = errors.New("an earlier Backward released the values saved for this graph")

// Engine holds the two things that the walk must be able to do with values.
type Engine[V any] struct {
	Add func(a, b V) V
	// Attach returns a value with the given history, or with none if that is nil.
	Attach func(v V, history *Node[V]) V
}

// Backward returns the leaves under root and their gradients, given root's own. It releases saved values as it goes,
// so memory falls during the walk, and a graph that saved any can be walked this way only once.
func (e Engine[V]) Backward(root *Node[V], seed V) (leaves []*Node[V], grads []V, err error) {
	stops := route(root, nil)
	for i := range stops {
		stops[i].target = stops[i].node.IsLeaf()
	}
	if err := e.walk(stops, seed, false); err != nil {
		return nil, nil, err
	}
	for _, s := range stops {
		if s.target {
			leaves, grads = append(leaves, s.node), append(grads, s.grad)
		}
	}
	return leaves, grads, nil
}

// Grad returns the gradients, with history, of those targets that root depends on. It leaves the graph as it was.
func (e Engine[V]) Grad(root *Node[V], seed V, targets ...*Node[V]) (map[*Node[V]]V, error) {
	return e.gradsOf(route(root, nil), seed, targets)
}

// Partials is Grad with the targets taken as independent: no gradient passes through one to another.
func (e Engine[V]) Partials(root *Node[V], seed V, targets ...*Node[V]) (map[*Node[V]]V, error) {
	return e.gradsOf(route(root, targets), seed, targets)
}

func (e Engine[V]) gradsOf(stops []stop[V], seed V, targets []*Node[V]) (map[*Node[V]]V, error) {
	isTarget := map[*Node[V]]bool{}
	for _, n := range targets {
		isTarget[n] = true
	}
	for i := range stops {
		stops[i].target = isTarget[stops[i].node]
	}
	if err := e.walk(stops, seed, true); err != nil {
		return nil, err
	}
	grads := map[*Node[V]]V{}
	for _, s := range stops {
		if s.target && s.reached {
			grads[s.node] = s.grad
		}
	}
	return grads, nil
}

// walk leaves a gradient at each target. Unless it records, it releases what was saved.
func (e Engine[V]) walk(stops []stop[V], seed V, record bool) error {
	// Take every tape first: a walk that cannot finish then releases nothing, and no other walk can spoil this one.
	for i := range stops {
		s := &stops[i]
		if slices.ContainsFunc(s.inputs, func(in int) bool { return in != nowhere && stops[in].wanted }) {
			if s.tape = s.node.tape.Load(); s.tape.released {
				return fmt.Errorf("%w (at %s)", ErrReleased, s.node.Op)
			}
		}
		s.wanted = s.target || s.tape != nil
	}

	root := &stops[len(stops)-1]
	root.grad, root.reached = seed, root.wanted
	var released *tape[V]
	for i := range slices.Backward(stops) {
		s := &stops[i]
		t := s.tape
		if t == nil {
			continue
		}
		step := Step[V]{Grad: s.grad, Saved: t.saved, Recording: record, stops: stops, inputs: s.inputs}
		if record {
			step.Saved = e.restore(s.node, t.saved)
		}
		for j, g := range t.rule(step) {
			if step.Needs(j) {
				in := &stops[s.inputs[j]]
				if in.reached {
					g = e.Add(in.grad, g)
				}
				in.grad, in.reached = g, true
			}
		}
		if s.tape = nil; !s.target {
			s.take()
		}
		if !record && (t.saved.In != nil || t.saved.HasOut) {
			if released == nil {
				released = &tape[V]{released: true}
			}
			s.node.tape.Store(released)
		}
	}
	return nil
}

// restore returns a node's saved values, joined to their histories.
func (e Engine[V]) restore(n *Node[V], saved Saved[V]) Saved[V] {
	saved.In = slices.Clone(saved.In)
	for i, v := range saved.In {
		saved.In[i] = e.Attach(v, n.Inputs[i])
	}
	if saved.HasOut {
		saved.Out = e.Attach(saved.Out, n)
	}
	return saved
}
