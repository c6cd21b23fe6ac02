package tensor

import (
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// mode is a way of running ops. It travels with a value to everything computed from it, so that one goroutine's choice
// cannot affect another's work.
type mode uint8

const (
	inference mode = 1 << iota
	checkingNaN
	allowingTF32
)

func modeOf(inputs []value) (m mode) {
	for _, v := range inputs {
		m |= v.mode
	}
	return m
}

// Inference returns t's value, marked so that nothing computed from it is recorded, even with a parameter as another
// operand. Give a network its input this way and it keeps no activations. Detach removes the mark.
func (t *Tensor) Inference() *Tensor {
	v := t.Detach().value
	v.mode |= inference
	return v.tensor()
}

// IsInference reports whether t carries that mark. Layers such as dropout take it to mean evaluation, not training.
func (t *Tensor) IsInference() bool { return t.peek("IsInference").mode&inference != 0 }

// CheckNaN returns t, marked so that each op on it or its results panics, naming itself, if it makes a NaN from operands
// that had none. So does each op's gradient during Backward or Grad. Those ops run one at a time, and slowly.
func (t *Tensor) CheckNaN() *Tensor {
	v := t.capture("CheckNaN")
	if count := countNaN(v.Node); count > 0 {
		fail("CheckNaN", "the tensor already has %d NaNs", count)
	}
	v = v.derive("CheckNaN", v.Node, func(g value) value { return g })
	v.mode |= checkingNaN
	return v.tensor()
}

// AllowTF32 returns t, marked so that Float32 products of it or its results, and their gradients, may round their operands to
// TF32's 10 bits of fraction and use the tensor cores of sm_80 and later. Detach removes the mark.
func (t *Tensor) AllowTF32() *Tensor {
	v := t.capture("AllowTF32")
	v = v.derive("AllowTF32", v.Node, func(g value) value { return g })
	v.mode |= allowingTF32
	return v.tensor()
}

func countNaN(n *graph.Node) int {
	if !n.DType.IsFloat() || n.Varies() { // inside Scan there is nothing to look at; its result is checked
		return 0
	}
	return int(value{Node: n}.tensor().Eval().IsNaN().Sum().Item())
}

// blame panics if out has a NaN.
func blame(op, what string, out *graph.Node, inputs []value) {
	count := countNaN(out)
	if count == 0 {
		return
	}
	if i := slices.IndexFunc(inputs, func(v value) bool { return v.Node != nil && countNaN(v.Node) > 0 }); i >= 0 {
		fail(op, "operand %d, which is %s, brought in a NaN; call CheckNaN on what it was computed from", i+1, describe(inputs[i].Node))
	}
	first := int(value{Node: out}.tensor().IsNaN().Reshape(-1).ArgMax(0).Item())
	index := make([]int, len(out.Shape))
	for axis, size := range slices.Backward(out.Shape) {
		index[axis], first = first%size, first/size
	}
	fail(op, "%s made the first NaN, at index %v of %v (%d in all)", what, index, out.Shape, count)
}

// checked returns a rule that blames its op for any NaN that it makes.
func checked(op string, back autograd.Rule[*Tensor]) autograd.Rule[*Tensor] {
	return func(s autograd.Step[*Tensor]) []*Tensor {
		grads := back(s)
		for i, g := range grads {
			if s.Needs(i) {
				blame(op, "its gradient", g.value.Node, nil)
			}
		}
		return grads
	}
}
