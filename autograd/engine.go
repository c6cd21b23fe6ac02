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
	order := Order(root)
	for _, n := range order {
		if n.IsLeaf() {
			leaves = append(leaves, n)
		}
	}
	found, err := e.walk(order, seed, leaves, releasing)
	if err != nil {
		return nil, nil, err
	}
	for _, leaf := range leaves {
		grads = append(grads, found[leaf])
	}
	return leaves, grads, nil
}

// Grad returns the gradients, with history, of those targets that root depends on. It leaves the graph as it was.
func (e Engine[V]) Grad(root *Node[V], seed V, targets ...*Node[V]) (map[*Node[V]]V, error) {
	return e.walk(Order(root), seed, targets, recording)
}

// Partials is Grad with the targets taken as independent: no gradient passes through one to another.
func (e Engine[V]) Partials(root *Node[V], seed V, targets ...*Node[V]) (map[*Node[V]]V, error) {
	return e.walk(order(root, targets), seed, targets, stopping)
}

// style is how a walk treats the graph.
type style uint8

const (
	releasing style = iota
	recording
	stopping // recording, and going no further than the targets
)

func (e Engine[V]) walk(order []*Node[V], seed V, targets []*Node[V], how style) (map[*Node[V]]V, error) {
	record := how != releasing
	isTarget, wanted := map[*Node[V]]bool{}, make(map[*Node[V]]bool, len(order))
	for _, n := range targets {
		isTarget[n], wanted[n] = true, true
	}
	// Take every tape first: a walk that cannot finish then releases nothing, and no other walk can spoil this one.
	tapes := make([]*tape[V], len(order))
	for i, n := range order {
		if (how != stopping || !isTarget[n]) && slices.ContainsFunc(n.Inputs, func(in *Node[V]) bool { return wanted[in] }) {
			if wanted[n], tapes[i] = true, n.tape.Load(); tapes[i].released {
				return nil, fmt.Errorf("%w (at %s)", ErrReleased, n.Op)
			}
		}
	}

	grads := map[*Node[V]]V{}
	if root := order[len(order)-1]; wanted[root] {
		grads[root] = seed
	}
	for i, n := range slices.Backward(order) {
		t := tapes[i]
		if t == nil {
			continue
		}
		step := Step[V]{Grad: grads[n], Saved: e.restore(n, t.saved, record), Recording: record, node: n, wanted: wanted, gathered: grads}
		for j, g := range t.rule(step) {
			if in := n.Inputs[j]; wanted[in] {
				if earlier, ok := grads[in]; ok {
					g = e.Add(earlier, g)
				}
				grads[in] = g
			}
		}
		if tapes[i] = nil; !isTarget[n] {
			delete(grads, n)
		}
		if !record && (t.saved.In != nil || t.saved.HasOut) {
			n.tape.Store(&tape[V]{released: true})
		}
	}
	return grads, nil
}

// restore returns a node's saved values, joined to their histories if the walk records.
func (e Engine[V]) restore(n *Node[V], saved Saved[V], record bool) Saved[V] {
	attach := func(v V, history *Node[V]) V {
		if !record {
			history = nil
		}
		return e.Attach(v, history)
	}
	saved.In = slices.Clone(saved.In)
	for i, v := range saved.In {
		saved.In[i] = attach(v, n.Inputs[i])
	}
	if saved.HasOut {
		saved.Out = attach(saved.Out, n)
	}
	return saved
}
