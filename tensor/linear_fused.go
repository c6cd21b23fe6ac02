package tensor

import (
	"math"
	"slices"
	"sync"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// layer is what a fused Linear keeps for its backward pass, which is two more products. The weight's also gives the bias's
// gradient. The input's also undoes the activation of the layer before, so a network makes no other pass over memory.
type layer struct {
	x, w      *graph.Node // as matrices, in the type of the product
	tf32      bool
	own, last *activated // this layer's activation, and the one that made x; either may be nil
}

// activated is an activation that has been applied, between its layer and the next.
type activated struct {
	kind   Activation
	slope  *graph.Node // for ReLU, the result
	on     *origin     // where the next layer finds it
	undone sync.Map    // the gradients that that layer has multiplied by the slope already; several walks may be under way
}

func reshaped(n *graph.Node, shape ...int) *graph.Node {
	return value{Node: n}.reshape(shape).Node
}

func multiply(a, b *graph.Node, f graph.Finish) (product, totals *graph.Node) {
	product, totals, err := graph.MatMul(a, b, f)
	check("Linear", err)
	return product, totals
}

func fusedLinear(inputs []value, d graph.DType, shape []int, activation Activation) value {
	m := modeOf(inputs)
	x, w := inputs[0], inputs[1]
	l := &layer{x: reshaped(graph.Cast(x.Node, d), x.Len()/w.Shape[0], w.Shape[0]), w: graph.Cast(w.Node, d), tf32: m&allowingTF32 != 0}
	f := graph.Finish{Activation: graph.Activation(activation), TF32: l.tf32}
	if len(inputs) > 2 {
		f.Bias = graph.Cast(inputs[2].Node, d.Class())
	}
	recorded := m&inference == 0 && slices.ContainsFunc(inputs, func(v value) bool { return v.history != nil })
	if recorded && activation == GELU {
		var err error
		f.Slope, err = graph.Alloc(x.Backend, d, []int{l.x.Shape[0], w.Shape[1]})
		check("Linear", err)
	}
	y, _ := multiply(l.x, l.w, f)
	out := record("Linear", reshaped(y, shape...), inputs, keepOperands, l.back)
	if !recorded {
		return out
	}
	if activation != NoActivation {
		if l.own = (&activated{kind: activation, slope: f.Slope, on: out.history.Tag.(*origin)}); activation == ReLU {
			l.own.slope = y
		}
		l.own.on.activated.Store(l.own)
	}
	if x.history != nil && x.DType == d {
		l.last = x.history.Tag.(*origin).activated.Load()
	}
	return out
}

func (l *layer) back(s autograd.Step[*Tensor]) []*Tensor {
	if s.Recording {
		return l.backComposed(s)
	}
	given := s.Grad.capture("Linear").Node
	g := reshaped(given, l.x.Shape[0], l.w.Shape[1])
	if l.own != nil {
		if _, done := l.own.undone.LoadAndDelete(given); !done {
			g = l.own.undo(value{Node: g}.tensor()).value.Node
		}
		l.own.on.activated.Store(nil) // the history outlives this pass, and the slope must not
	}

	grads := make([]*Tensor, len(s.In))
	give := func(i int, grad *graph.Node) *graph.Node {
		like := s.In[i].value
		grads[i] = value{Node: graph.Cast(reshaped(grad, like.Shape...), like.DType)}.tensor()
		return grads[i].value.Node
	}
	transposed := func(n *graph.Node) *graph.Node { return value{Node: n}.tensor().T().value.Node }
	if s.Needs(0) {
		f := graph.Finish{TF32: l.tf32}
		undoing := l.last != nil && s.Sole(0)
		if undoing {
			f.Activation, f.Slope = graph.Activation(l.last.kind)+graph.BackReLU-graph.ReLU, l.last.slope
		}
		dx, _ := multiply(g, transposed(l.w), f)
		if dx = give(0, dx); undoing {
			l.last.undone.Store(dx, nil)
		}
	}
	var totals *graph.Node
	biased := len(s.In) > 2 && s.Needs(2)
	if s.Needs(1) {
		var dw *graph.Node
		dw, totals = multiply(transposed(l.x), g, graph.Finish{Widen: true, TF32: l.tf32, Totals: biased})
		give(1, dw)
	}
	if biased {
		if totals == nil {
			totals = value{Node: g}.widen().tensor().Sum(0).value.Node
		}
		give(2, totals)
	}
	return grads
}

// undo turns the gradient of an activation's result into that of its operand.
func (a *activated) undo(g *Tensor) *Tensor {
	slope := value{Node: a.slope}.tensor()
	if a.kind == ReLU {
		return Where(slope.Le(0), 0, g)
	}
	return g.Mul(slope)
}

// backComposed is back in ops that can be differentiated again.
func (l *layer) backComposed(s autograd.Step[*Tensor]) []*Tensor {
	d, wide := DType(l.x.DType), DType(l.x.DType.Class())
	x, w := s.In[0].As(d).Reshape(l.x.Shape...), s.In[1].As(d)
	g := s.Grad.Reshape(l.x.Shape[0], -1)
	if l.own != nil {
		var bias *Tensor
		if len(s.In) > 2 {
			bias = s.In[2]
		}
		z := x.Linear(w, bias, NoActivation).As(wide)
		if l.own.kind == ReLU {
			g = Where(z.Le(0), 0, g)
		} else {
			g = z.Mul(z).Mul(-0.5).Exp().Mul(z).Mul(1 / (math.Sqrt2 * math.SqrtPi)).Add(z.NormCDF()).Mul(g).As(d)
		}
	}
	grads := make([]*Tensor, len(s.In))
	for i, rule := range []func() *Tensor{
		func() *Tensor { return g.MatMul(w.T()).Reshape(s.In[0].Shape()...) },
		func() *Tensor { return x.As(wide).T().MatMul(g.As(wide)) },
		func() *Tensor { return g.As(wide).Sum(0) },
	}[:len(grads)] {
		if s.Needs(i) {
			grads[i] = rule().As(s.In[i].DType())
		}
	}
	return grads
}
