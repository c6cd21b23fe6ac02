package tensor

import (
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// LayerNorm returns (t - mean) / Sqrt(variance + epsilon) · weight + bias, with the mean and the biased variance taken
// along the last axis. weight and bias are vectors of that length, or nil. A 16-bit t is computed in Float32 and
// rounded once, and keeps its type beside Float32 parameters.
func (t *Tensor) LayerNorm(weight, bias *Tensor, epsilon float64) *Tensor {
	return norm{op: "LayerNorm", centred: true, epsilon: epsilon}.apply(t, weight, bias)
}

// RMSNorm is LayerNorm without the mean or a bias: t / Sqrt(Mean(t²) + epsilon) · weight.
func (t *Tensor) RMSNorm(weight *Tensor, epsilon float64) *Tensor {
	return norm{op: "RMSNorm", epsilon: epsilon}.apply(t, weight, nil)
}

type norm struct {
	op      string
	centred bool
	epsilon float64
}

func (n norm) apply(t, weight, bias *Tensor) *Tensor {
	in := []value{t.capture(n.op), {}, {}}
	x := in[0]
	if len(x.Shape) == 0 || !(n.epsilon >= 0) {
		fail(n.op, "shape %v and epsilon %v: it needs an axis to normalise along, and an epsilon that is not negative", x.Shape, n.epsilon)
	}
	in[0] = x.cast(floatType(x.DType))
	for i, p := range []*Tensor{weight, bias} {
		if p == nil {
			continue
		}
		v := p.capture(n.op)
		if sameDevice(n.op, x.Node, v.Node); !slices.Equal(v.Shape, x.Shape[len(x.Shape)-1:]) {
			fail(n.op, "shape %v with a weight or bias of shape %v: they must be vectors as long as its last axis", x.Shape, v.Shape)
		}
		in[i+1] = v.cast(in[0].DType.Class())
	}
	fast := &graph.Norm{Centred: n.centred, Epsilon: n.epsilon, In: in[0].Node, Weight: in[1].Node, Bias: in[2].Node}
	recorded := modeOf(in)&inference == 0 && slices.ContainsFunc(in, func(v value) bool { return v.history != nil })
	out, err := fast.Run(&addOp.Op, recorded)
	if check(n.op, err); out == nil {
		return n.composed(in)
	}
	return record(n.op, out, in, keepOperands, func(s autograd.Step[*Tensor]) []*Tensor {
		if s.Recording {
			return n.composedBack(s, fast.Weight != nil)
		}
		return n.fusedBack(s, fast)
	}).tensor()
}

// rowMean is the mean along the last axis, which it keeps.
func rowMean(x *Tensor) *Tensor {
	shape := x.Shape()
	return x.sumTo(resized(shape, len(shape)-1, 1)).Div(shape[len(shape)-1])
}

// normalised returns the rows before any weight or bias, and what each was multiplied by.
func (n norm) normalised(v value) (rows, scale *Tensor) {
	x := v.widen().tensor()
	if n.centred {
		x = x.Sub(rowMean(x))
	}
	scale = rowMean(x.Mul(x)).Add(n.epsilon).Rsqrt()
	return x.Mul(scale), scale
}

// composed is the definition.
func (n norm) composed(in []value) *Tensor {
	y, _ := n.normalised(in[0])
	if in[1].Node != nil {
		y = y.Mul(in[1].tensor())
	}
	if in[2].Node != nil {
		y = y.Add(in[2].tensor())
	}
	return y.As(DType(in[0].DType))
}

// composedBack is norm_rows_back.cu in ops that can be differentiated again.
func (n norm) composedBack(s autograd.Step[*Tensor], weighted bool) []*Tensor {
	x, g := s.In[0].capture(n.op), s.Grad.capture(n.op).widen().tensor()
	rows, scale := n.normalised(x)
	h := g
	if weighted {
		h = g.Mul(s.In[1])
	}
	change := h.Sub(rows.Mul(rowMean(h.Mul(rows))))
	if n.centred {
		change = change.Sub(rowMean(h))
	}
	return []*Tensor{change.Mul(scale).As(DType(x.DType)), columnSums(g.Mul(rows).value), columnSums(g.value)}
}

// columnSums adds along every axis but the last. The sums stay pending, so that Backward computes those of all of a
// network's norms together.
func columnSums(v value) *Tensor {
	last := len(v.Shape) - 1
	return v.sum(append(slices.Repeat([]int{1}, last), v.Shape[last])).reshape(v.Shape[last:]).tensor()
}

func (n norm) fusedBack(s autograd.Step[*Tensor], fast *graph.Norm) []*Tensor {
	var earlier *graph.Node
	if t, ok := s.TakeEarlier(0); ok {
		earlier = t.capture(n.op).Node
	}
	nodes, err := fast.Back(s.Grad.capture(n.op).Node, earlier, [3]bool{s.Needs(0), s.Needs(1), s.Needs(2)})
	check(n.op, err)
	grads := []*Tensor{value{Node: nodes[0]}.tensor(), nil, nil}
	for i, partials := range nodes[1:] {
		if partials != nil {
			grads[i+1] = columnSums(value{Node: partials})
		}
	}
	return grads
}
