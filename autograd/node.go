package autograd

import "sync/atomic"

// Node is the history of a value: the op that made it and the histories of that op's inputs.
type Node[V any] struct {
	Op     string
	Inputs []*Node[V] // nil for an input that needs no gradient; a leaf has none
	Tag    any        // the caller's own

	tape atomic.Pointer[tape[V]] // nil for a leaf
}

// tape is what a node needs in order to pass a gradient back.
type tape[V any] struct {
	rule     Rule[V]
	saved    Saved[V]
	released bool
}

// Saved is the values, without history, that a rule needs: all the inputs or none, and the output or not. Each one
// saved stays in memory until Backward has used it.
type Saved[V any] struct {
	In     []V
	Out    V
	HasOut bool
}

// Rule returns the gradient of each input for which Needs is true, given that of the output.
type Rule[V any] func(s Step[V]) []V

// Step is what a rule is given.
type Step[V any] struct {
	Grad V
	Saved[V]
	// Recording is true if the results may be differentiated again.
	Recording bool

	stops  []stop[V]
	inputs []int
}

// TakeEarlier hands over the gradient that input i has gathered so far from its other uses, if any. The rule must add
// it to its own result, which saves a pass over memory if its kernel can do so on the way.
func (s Step[V]) TakeEarlier(i int) (earlier V, ok bool) {
	if s.inputs[i] == nowhere {
		return earlier, false
	}
	return s.stops[s.inputs[i]].take()
}

// Sole reports whether this is the only use of input i in the walk, so that the rule's result is its whole gradient.
func (s Step[V]) Sole(i int) bool { return s.inputs[i] != nowhere && s.stops[s.inputs[i]].uses == 1 }

// Needs reports whether the gradient of input i is wanted.
func (s Step[V]) Needs(i int) bool { return s.inputs[i] != nowhere && s.stops[s.inputs[i]].wanted }

// Leaf returns the history of a value that gradients are taken with respect to.
func Leaf[V any](tag any) *Node[V] { return &Node[V]{Op: "Leaf", Tag: tag} }

// Record returns the history of an op's result.
func Record[V any](op string, tag any, inputs []*Node[V], saved Saved[V], rule Rule[V]) *Node[V] {
	n := &Node[V]{Op: op, Inputs: inputs, Tag: tag}
	n.tape.Store(&tape[V]{rule: rule, saved: saved})
	return n
}

// IsLeaf reports whether Leaf made the node.
func (n *Node[V]) IsLeaf() bool { return n.tape.Load() == nil }
