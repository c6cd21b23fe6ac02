package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// shifted returns the input less its greatest element along the axis, so that no exponential overflows, and that
// element. The shift cancels in every formula here, so it needs no gradient.
func (r reduction) shifted() (x, shift *Tensor) {
	v := r.input.cast(floatType(r.input.DType).Class())
	if r.count == 0 {
		return v.tensor(), Like(v.tensor()).Zeros()
	}
	r.input = value{Node: v.Node, mode: v.mode}
	greatest := r.extreme(maximumOp).tensor()
	shift = Where(greatest.Abs().Eq(math.Inf(1)), 0, greatest) // ∞ - ∞ would be NaN
	return v.tensor().Sub(shift), shift
}

// softmaxKernel returns the softmax or its logarithm from the backend's own kernel, or nil if it has none that fits.
func (r reduction) softmaxKernel(logarithm bool, back func(g, y *Tensor) *Tensor) *Tensor {
	v := r.input.cast(floatType(r.input.DType))
	var out *graph.Node
	var err error
	if axis := r.axes[0]; axis == len(v.Shape)-1 {
		out, err = graph.Softmax(v.Node, logarithm)
	} else {
		out, err = graph.SoftmaxDown(v.Node, axis, logarithm)
	}
	if check(r.op, err); out == nil {
		return nil
	}
	widened := func(s step) *Tensor { return back(s.g.value.widen().tensor(), s.y) }
	return record(r.op, out, []value{v}, keepResult, rules(keepResult, widened).back(1, DType(v.DType))).tensor()
}

// Softmax returns Exp(t) scaled to sum to 1 along an axis.
func (t *Tensor) Softmax(axis int) *Tensor {
	r := t.along("Softmax", axis)
	totals := r.totals
	if y := r.softmaxKernel(false, func(g, y *Tensor) *Tensor { return g.Sub(g.Mul(y).sumTo(totals)).Mul(y) }); y != nil {
		return y
	}
	x, _ := r.shifted()
	e := x.Exp()
	return e.Div(e.sumTo(r.totals)).As(DType(floatType(r.input.DType)))
}

// LogSoftmax returns the logarithm of Softmax, which stays finite where Softmax rounds to 0.
func (t *Tensor) LogSoftmax(axis int) *Tensor {
	r := t.along("LogSoftmax", axis)
	totals := r.totals
	if !r.input.DType.IsHalf() || r.input.history == nil { // the rule would magnify the rounding of a 16-bit result
		if y := r.softmaxKernel(true, func(g, y *Tensor) *Tensor { return g.Sub(y.Exp().Mul(g.sumTo(totals))) }); y != nil {
			return y
		}
	}
	x, _ := r.shifted()
	return x.Sub(x.Exp().sumTo(r.totals).Log()).As(DType(floatType(r.input.DType)))
}

// LogSumExp returns Log(Sum(Exp(t))) along the given axes, or all of them, without overflow.
func (t *Tensor) LogSumExp(axes ...int) *Tensor {
	r := t.along("LogSumExp", axes...)
	x, shift := r.shifted()
	return r.finish(x.Exp().sumTo(r.totals).Log().Add(shift).value, floatType(r.input.DType))
}
