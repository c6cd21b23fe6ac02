package graph

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// ErrVaries is the error of anything but an element-wise op on a value that exists only inside a Recurrence.
var ErrVaries = errors.New("a value inside Scan's step has no elements yet: it allows element-wise ops only, and cannot be read, reduced, reshaped or kept for later")

// Variable returns a value that stands for a loop's state or counter while its step is traced.
func Variable(b Backend, d DType, shape []int) *Node {
	return newNode(b, d, shape, &form{kind: variable})
}

// Varies reports whether n depends on a Variable.
func (n *Node) Varies() bool { return n.form.Load().weight.varies }

// Parts returns what a node that varies is made from. The op is nil for a Variable, a cast or a view.
func (n *Node) Parts() (op *Op, inputs []*Node) {
	f := n.form.Load()
	return f.op, f.inputs
}

// Recurrence is a loop that is the same for every element. Its nodes have one shape.
type Recurrence struct {
	Steps     int
	FirstStep int
	Counter   *Node   // an Int64 Variable, which counts from FirstStep
	State     []*Node // Variables
	First     []*Node // their values before the first step
	Next      []*Node // and after each, in terms of Counter and State
}

// Run returns the state after the last step. It is one kernel, which stores nothing in between.
func (loop *Recurrence) Run() ([]*Node, error) {
	backend, shape := loop.Counter.Backend, loop.Counter.Shape
	l, err := loop.ready(false)
	if err == nil && l.arguments()+len(loop.State)*(1+len(shape)) > maxArguments {
		l, err = loop.ready(true) // a step cannot be cut in two, as an expression would be
	}
	if err != nil {
		return nil, err
	}
	results := make([]*Node, len(loop.State))
	for i, s := range loop.State {
		if results[i], err = Alloc(backend, s.DType, shape); err != nil {
			return nil, err
		}
		l.emit(Instr{Action: Store, DType: s.DType, Args: []int{l.Carries[i].State}, Ref: l.port(s.DType, results[i].form.Load().layout)})
	}
	if n := l.arguments(); n > maxArguments {
		return nil, fmt.Errorf("the step needs %d numbers and strides as arguments, and a kernel takes %d", n, maxArguments)
	}
	return results, l.execute(backend, nil)
}

// ready lowers the loop, evaluating first whatever it must.
func (loop *Recurrence) ready(thrifty bool) (*lowering, error) {
	for {
		l := loop.lower(thrifty)
		if slices.ContainsFunc(loop.First, (*Node).Varies) {
			return nil, ErrVaries
		}
		if len(l.missing) == 0 {
			return l, nil
		}
		if err := Eval(l.missing...); err != nil {
			return nil, err
		}
	}
}

func (loop *Recurrence) lower(thrifty bool) *lowering {
	shape := loop.Counter.Shape
	l := &lowering{Kernel: Kernel{Sizes: shape, Steps: loop.Steps, FirstStep: loop.FirstStep}, overused: maxFusions, thrifty: thrifty}
	whole := Broadcast(shape, len(shape))
	l.remember(lowered{loop.Counter, whole, l.emit(Instr{Action: Counter, DType: Int64})})
	for i, s := range loop.State {
		state := l.emit(Instr{Action: State, DType: s.DType, Args: []int{l.value(loop.First[i], whole, false)}})
		l.remember(lowered{s, whole, state})
		l.Carries = append(l.Carries, Carry{State: state})
	}
	for i, n := range loop.Next {
		l.Carries[i].Next = l.value(n, whole, false)
	}
	return l
}

// InLoop says which of a program's instructions are done at every step. The others come before the loop, except for
// stores, which come after it.
func (p *Program) InLoop() []bool {
	inLoop := make([]bool, len(p.Code))
	for i, in := range p.Code {
		inLoop[i] = in.Action == Counter || in.Action == State || in.Action != Store && slices.ContainsFunc(in.Args, func(arg int) bool { return inLoop[arg] })
	}
	return inLoop
}

var clock atomic.Uint64

// Now returns a number greater than any before, for DrawnSince.
func Now() uint64 { return clock.Add(1) }

// DrawnSince reports whether the nodes hold a random draw that was made after a moment and does not vary: one that would
// give the same numbers at every step, though whoever made it inside a step meant otherwise.
func DrawnSince(moment uint64, nodes []*Node) bool {
	seen := map[*Node]bool{}
	var search func(n *Node) bool
	search = func(n *Node) bool {
		if seen[n] {
			return false
		}
		seen[n] = true
		f := n.form.Load()
		return n.drawn > moment && !f.weight.varies || slices.ContainsFunc(f.inputs, search)
	}
	return slices.ContainsFunc(nodes, search)
}
