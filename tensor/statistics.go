package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// CumSum returns the running sums along an axis. Integers and bools give Int64. Like Sum, it stays accurate at any
// length and gives the same bits in every run.
func (t *Tensor) CumSum(axis int) *Tensor {
	v := t.capture("CumSum")
	return v.widen().cumSum(checkAxis("CumSum", axis, v.Shape)).cast(totalType(v.DType)).tensor()
}

func (v value) cumSum(axis int) value {
	sums, err := graph.SumDown(v.Node, axis)
	if check("CumSum", err); sums == nil {
		last := len(v.Shape) - 1
		sums, err = graph.RunningSum(value{Node: v.Node}.moved(axis, last).Node, nil)
		check("CumSum", err)
		sums = value{Node: sums}.moved(last, axis).Node
	}
	return v.derive("CumSum", sums, func(g value) value {
		return g.flip(axis).cumSum(axis).flip(axis) // an element is in every sum from its own on
	})
}

// Var returns the variance along the given axes, or all of them. It divides by the number of elements less correction:
// 0 gives a population's variance, and 1 the unbiased estimate from a sample. A large mean costs no accuracy.
func (t *Tensor) Var(correction int, axes ...int) *Tensor {
	r := t.along("Var", axes...)
	return r.finish(r.variance(correction).value, floatType(r.input.DType))
}

// Std returns the square root of Var. Where that is 0, so is its gradient.
func (t *Tensor) Std(correction int, axes ...int) *Tensor {
	r := t.along("Std", axes...)
	return r.finish(rootOf(r.variance(correction)).value, floatType(r.input.DType))
}

func (r reduction) variance(correction int) *Tensor {
	if correction < 0 {
		fail(r.op, "the correction is %d; give 0 to divide by n or 1 to divide by n-1, and then the axes", correction)
	}
	// Σd² - (Σd)²/n is the same whatever d is measured from, so the origin needs no gradient. From the mean nothing cancels,
	// but that takes a pass of its own. From one of the elements, Σd² is at most n times the spread, so log₂ n bits may
	// cancel; and Float64 has 29 more than a Float32 result needs.
	x, freedom := r.input.cast(graph.Float64), max(r.count-correction, 0) // in Float64, as in norm
	if r.input.DType != graph.Float64 && r.count > 0 && r.count <= 1<<26 {
		return r.spread(x.tensor().Sub(r.first())).Div(freedom)
	}
	spread := r.spread(x.tensor().Sub(value{Node: x.Node}.tensor().sumTo(r.totals).Div(r.count)))
	return Where(spread.Lt(0), 0, spread).Div(freedom)
}

// spread returns the sum of the squares of d's distances from its mean.
func (r reduction) spread(d *Tensor) *Tensor {
	sum := d.sumTo(r.totals)
	return d.Mul(d).sumTo(r.totals).Sub(sum.Mul(sum.Div(r.count)))
}

// first returns the first element of each total, with no history.
func (r reduction) first() *Tensor {
	x := graph.View(r.input.Node, r.totals, graph.Broadcast(r.totals, len(r.totals)))
	check(r.op, graph.Eval(x)) // or a pending input would be stored whole, for being read at two sets of positions
	return fresh(graph.Cast(x, graph.Float64))
}

// rootOf is Sqrt with a gradient of 0 at 0.
func rootOf(x *Tensor) *Tensor {
	if !x.RequiresGrad() {
		return x.Sqrt()
	}
	return Where(x.Eq(0), 0, orOne(x).Sqrt())
}

// Norm returns the Euclidean length along the given axes, or all of them. The squares neither overflow nor underflow,
// and the gradient at 0 is 0.
func (t *Tensor) Norm(axes ...int) *Tensor {
	r := t.along("Norm", axes...)
	return r.finish(r.norm().value, floatType(r.input.DType))
}

// norm works in Float64, which has room for the square of any narrower type.
func (r reduction) norm() *Tensor {
	x := r.input.cast(graph.Float64).tensor()
	if r.input.DType != graph.Float64 || r.count == 0 {
		return rootOf(x.Mul(x).sumTo(r.totals))
	}
	r.input = value{Node: r.input.Node}.tensor().Abs().value
	greatest := r.extreme(maximumOp).tensor()
	// Scaling by a power of two is exact.
	scale := Where(greatest.Gt(0x1p450), 0x1p-600, Where(greatest.Lt(0x1p-450), 0x1p600, Like(x).Ones()))
	x = x.Mul(scale)
	return rootOf(x.Mul(x).sumTo(r.totals)).Div(scale)
}

// ClipNorm returns t scaled down, if need be, so that its Norm along the given axes, or all of them, is at most limit.
func (t *Tensor) ClipNorm(limit float64, axes ...int) *Tensor {
	r := t.along("ClipNorm", axes...)
	return r.input.clipped(r.norm(), limit)
}

// ClipNorm scales several tensors, such as a model's gradients, by one factor, so that the Norm of all their elements
// together is at most limit.
func ClipNorm(limit float64, tensors ...*Tensor) []*Tensor {
	clipped := make([]*Tensor, len(tensors))
	var total *Tensor
	for _, t := range tensors {
		if norm := t.along("ClipNorm").norm().Reshape(); total == nil {
			total = norm
		} else {
			total = total.Hypot(norm)
		}
	}
	for i, t := range tensors {
		clipped[i] = t.capture("ClipNorm").clipped(total.Eval(), limit)
	}
	return clipped
}

func (v value) clipped(norm *Tensor, limit float64) *Tensor {
	if limit < 0 || math.IsNaN(limit) {
		fail("ClipNorm", "the limit is %v; it must be 0 or more", limit)
	}
	over := norm.Gt(limit)
	factor := divide(Where(over, limit, Like(norm).Ones()), Where(over, norm, 1))
	return v.tensor().Mul(factor).As(DType(floatType(v.DType)))
}
