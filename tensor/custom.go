package tensor

import (
	"cmp"
	"slices"

	"github.com/weft/weft/autograd"
)

// Op is an op of your own, such as a kernel launched with package cudakern, with its own gradient.
type Op struct {
	Name string
	// Forward computes the result. It is given new handles to the inputs, without their history.
	Forward func(in []*Tensor) (*Tensor, error)
	// Backward returns the gradient of each input, given that of the result, and what Forward took and gave. A
	// gradient has its input's shape; it may be nil for an input that requires none.
	Backward func(grad *Tensor, in []*Tensor, out *Tensor) ([]*Tensor, error)
	// Twice promises that Backward is written wholly in differentiable ops. Without it a second derivative is
	// refused, since whatever a kernel computed would silently count as a constant.
	Twice bool
}

// Apply runs the op, and records it if an input requires a gradient.
func (op Op) Apply(inputs ...*Tensor) *Tensor {
	op.Name = cmp.Or(op.Name, "Op")
	if op.Forward == nil {
		fail(op.Name, "the op has no Forward")
	}
	values := make([]value, len(inputs))
	for i, t := range inputs {
		values[i] = t.capture(op.Name)
	}
	out, err := op.Forward(withoutHistory(op.Name, inputs))
	check(op.Name, err)
	if out == nil {
		fail(op.Name, "Forward returned no tensor")
	}
	if out.RequiresGrad() {
		fail(op.Name, "Forward used a parameter that is not among the op's inputs, so its gradient would be lost; pass it to Apply")
	}
	noteOwnRule()
	return record(op.Name, out.capture(op.Name).Node, values, keepOperands|keepResult, op.back).tensor()
}

func withoutHistory(op string, tensors []*Tensor) []*Tensor {
	plain := make([]*Tensor, len(tensors))
	for i, t := range tensors {
		plain[i] = value{Node: t.capture(op).Node}.tensor()
	}
	return plain
}

func (op Op) back(s autograd.Step[*Tensor]) []*Tensor {
	if op.Backward == nil {
		fail(op.Name, "the op has no Backward; give it one, or Detach its inputs")
	}
	// Backward gets handles of its own, which its kernels may write.
	var used []value
	var given []*Tensor
	for _, t := range slices.Concat(s.In, []*Tensor{s.Grad, s.Out}) {
		used = append(used, t.capture(op.Name))
		given = append(given, used[len(used)-1].tensor())
	}
	if !op.Twice {
		given = withoutHistory(op.Name, given)
	}
	n := len(s.In)
	grads, err := op.Backward(given[n], given[:n:n], given[n+1])
	check(op.Name, err)
	if len(grads) != n {
		fail(op.Name, "Backward returned %d gradients for %d inputs", len(grads), n)
	}
	checked := make([]*Tensor, n)
	for i, t := range grads {
		if !s.Needs(i) {
			continue
		}
		if t == nil {
			fail(op.Name, "Backward returned no gradient for input %d, which requires one", i)
		}
		g := t.capture(op.Name)
		if !slices.Equal(g.Shape, used[i].Shape) || g.Backend != used[i].Backend {
			fail(op.Name, "Backward returned a gradient that is %s for input %d, which is %s", describe(g.Node), i, describe(used[i].Node))
		}
		if !op.Twice {
			g = record(op.Name+"'s gradient", g.Node, used, keepNothing, op.refuse)
		}
		checked[i] = g.cast(used[i].DType).tensor()
	}
	return checked
}

func (op Op) refuse(autograd.Step[*Tensor]) []*Tensor {
	fail(op.Name, "its gradient cannot be differentiated; write Backward in tensor ops, or other Ops, and set Twice")
	return nil
}
