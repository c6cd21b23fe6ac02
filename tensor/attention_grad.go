package tensor

import (
	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

func (a attention) values(tensors []*Tensor) []value {
	values := make([]value, len(tensors))
	for i, t := range tensors {
		values[i] = t.capture(a.op)
	}
	return values
}

// back returns attention's rule. fused is what the forward kernel left, or nil if the composed form ran.
//
// Each gradient is recorded as one op. So tensor.Grad runs the kernels too, in linear memory, and only a second
// derivative that is really taken pays for the composed form's history.
func (a attention) back(fused *graph.Attention) autograd.Rule[*Tensor] {
	return func(s autograd.Step[*Tensor]) []*Tensor {
		used := append(a.values(s.In), s.Grad.capture(a.op))
		plain, n := a.bare(used), len(s.In)
		var grads []value
		if fused != nil {
			grads = a.fusedGradients(fused, plain[:n], plain[n])
		} else {
			grads = a.composedGradients(plain[:n], plain[n])
		}
		results := make([]*Tensor, n)
		for i, g := range grads {
			results[i] = record(a.op+"'s gradient", g.Node, used, keepOperands, a.backAgain(i)).tensor()
		}
		return results
	}
}

func (a attention) fusedGradients(fused *graph.Attention, in []value, grad value) []value {
	grads := make([]value, len(in))
	for i, x := range in {
		// A gradient is stored as its input is, so that undoing the input's Transpose and Reshape copies nothing.
		l, err := x.Layout()
		check(a.op, err)
		swapped := a.packedHeads == 0 && l.Strides[1] < l.Strides[2]
		if swapped {
			x = swapHeads(x)
		}
		grads[i].Node, err = graph.Alloc(x.Backend, x.DType, x.Shape)
		if check(a.op, err); swapped {
			grads[i] = swapHeads(grads[i])
		}
	}
	dq, dk, dv := a.operands(grads)
	check(a.op, fused.Gradients(grad.Node, dq.Node, dk.Node, dv.Node))
	return grads
}

// backAgain returns the rule of one input's gradient, a function of the inputs and of the result's gradient.
func (a attention) backAgain(input int) autograd.Rule[*Tensor] {
	return func(s autograd.Step[*Tensor]) []*Tensor {
		// Each operand gets a node of its own, since one tensor may be both keys and values.
		used, n := a.values(s.In), len(s.In)-1
		var targets []*history
		for i, x := range used {
			if !s.Needs(i) {
				continue
			}
			if x.history == nil {
				x.history = newLeaf(x.Node)
			}
			used[i] = x.derive(a.op, x.Node, func(g value) value { return g })
			targets = append(targets, used[i].history)
		}
		var found map[*history]*Tensor
		if root := a.composedGradients(used[:n], used[n])[input].history; root != nil {
			var err error
			found, err = engine().Partials(root, s.Grad, targets...)
			checkWalk(a.op, err)
		}
		grads := make([]*Tensor, len(used))
		for i, x := range used {
			switch g := found[x.history]; {
			case g == nil: // the values' gradient, for one, does not depend on the values
				grads[i] = fresh(graph.Constant(x.Backend, x.DType, x.Shape, 0))
			case s.Recording:
				grads[i] = g
			default:
				grads[i] = value{Node: g.value.Node, mode: g.value.mode}.tensor()
			}
		}
		return grads
	}
}
