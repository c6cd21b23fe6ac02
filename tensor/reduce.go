package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// reduction is a tensor about to be reduced.
type reduction struct {
	op     string
	input  value
	axes   []int
	totals []int // the input's shape, with 1 along those axes
	count  int   // elements in each total
}

func (t *Tensor) along(op string, axes ...int) reduction {
	r := reduction{op: op, input: t.capture(op), count: 1}
	r.axes, r.totals = checkAxes(op, axes, r.input.Shape), slices.Clone(r.input.Shape)
	if len(axes) == 0 {
		r.axes = allAxes(r.totals)
	}
	for _, axis := range r.axes {
		r.totals[axis], r.count = 1, r.count*r.totals[axis]
	}
	return r
}

// finish drops the reduced axes. It also computes the result, which would otherwise keep its much larger input
// alive, unless it has a history: that keeps the input anyway, and Backward may then do both jobs in one kernel.
func (r reduction) finish(totals value, d graph.DType) *Tensor {
	out := totals.cast(d)
	if out.history == nil {
		check(r.op, graph.EvalTotals(out.Node))
	}
	return out.without(r.axes...).tensor()
}

// widen converts to the type in which totals are kept: Int64, Float32 or Float64.
func (v value) widen() value { return v.cast(max(v.DType.Class(), graph.Int64)) }

// totalType is the type of a sum or product.
func totalType(d graph.DType) graph.DType { return max(d, graph.Int64) }

// floatType is the type of a result that cannot be an integer.
func floatType(d graph.DType) graph.DType {
	if d.IsFloat() {
		return d
	}
	return graph.Float32
}

// fold reduces a widened value, lazily, into its shape with 1 along some axes. Its rule's g and y have that shape.
func (v value) fold(name string, op *row, totals []int, k keep, back rule) value {
	out := graph.Reduce(&op.Op, v.Node, totals)
	check(name, graph.Bound(out))
	return record(name, out, []value{v}, k, rules(k, back).back(1, DType(v.DType)))
}

func (v value) sum(totals []int) value {
	shape := v.Shape
	return v.fold("Sum", addOp, totals, keepNothing, func(s step) *Tensor { return s.g.Expand(shape...) })
}

// sumTo is sum for use in formulas.
func (t *Tensor) sumTo(totals []int) *Tensor { return t.capture("Sum").widen().sum(totals).tensor() }

// Sum adds along the given axes, or all of them, and drops those axes. Integers and bools give Int64. The order of the
// additions keeps the error small at any length, and is the same in every run.
func (t *Tensor) Sum(axes ...int) *Tensor {
	r := t.along("Sum", axes...)
	return r.finish(r.input.widen().sum(r.totals), totalType(r.input.DType))
}

// Mean averages along the given axes, or all of them. The mean of nothing is NaN.
func (t *Tensor) Mean(axes ...int) *Tensor {
	r := t.along("Mean", axes...)
	sum := r.input.widen().sum(r.totals).tensor()
	return r.finish(sum.Div(r.count).value, floatType(r.input.DType))
}

// Prod multiplies along the given axes, or all of them.
func (t *Tensor) Prod(axes ...int) *Tensor {
	r := t.along("Prod", axes...)
	return r.finish(r.input.widen().prod(r.totals), totalType(r.input.DType))
}

func (v value) prod(totals []int) value {
	return v.fold("Prod", mulOp, totals, keepOperands, func(s step) *Tensor {
		r := reduction{input: s.a.capture("Prod"), count: 1}
		for axis, size := range r.input.Shape {
			if size != totals[axis] {
				r.axes, r.count = append(r.axes, axis), r.count*size
			}
		}
		order := r.foldedLast()
		back := make([]int, len(order))
		for i, axis := range order {
			back[axis] = i
		}
		return s.g.Mul(others(r.rows().tensor()).Reshape(s.a.Permute(order...).Shape()...).Permute(back...))
	})
}

// others returns, for each element, the product of the rest of its row: its neighbour, times the other pairs. Dividing
// the whole product by the element would fail at zeros; this only multiplies, so every derivative is right.
func others(x *Tensor) *Tensor {
	shape := x.Shape()
	last := len(shape) - 1
	n := shape[last]
	if n <= 1 {
		return Like(x).Ones(shape...)
	}
	pairs := x.PadWith(1, last, 0, n%2).Reshape(append(shape[:last:last], (n+1)/2, 2)...)
	rest := others(pairs.Index(-1, 0).Mul(pairs.Index(-1, 1)))
	return pairs.Flip(-1).Mul(rest.Unsqueeze(-1)).Reshape(resized(shape, last, n+n%2)...).Slice(last, 0, n)
}

// foldedLast returns the axes that are kept, and then those that are reduced.
func (r reduction) foldedLast() []int {
	kept := slices.DeleteFunc(allAxes(r.input.Shape), func(axis int) bool { return slices.Contains(r.axes, axis) })
	return append(kept, r.axes...)
}

// rows returns the input as a matrix with a row for each total.
func (r reduction) rows() value {
	v := r.input.permute(r.foldedLast())
	return v.reshape([]int{graph.Count(v.Shape[:len(v.Shape)-len(r.axes)]), r.count})
}

// Max returns the greatest element along the given axes, or all of them, or NaN if there is one. Ties share the
// gradient equally.
func (t *Tensor) Max(axes ...int) *Tensor {
	r := t.along("Max", axes...)
	return r.finish(r.extreme(maximumOp), r.input.DType)
}

// Min is Max for the least element.
func (t *Tensor) Min(axes ...int) *Tensor {
	r := t.along("Min", axes...)
	return r.finish(r.extreme(minimumOp), r.input.DType)
}

func (r reduction) extreme(op *row) value {
	if r.count == 0 {
		fail(r.op, "shape %v has no elements along axes %v to choose from", r.input.Shape, r.axes)
	}
	totals := r.totals // the rule must not hold r, and with it the input
	return r.input.widen().fold(r.op, op, totals, keepOperands|keepResult, func(s step) *Tensor {
		chosen := attains(s.a, s.y)
		return Where(chosen, s.g.Div(chosen.sumTo(totals)), 0)
	})
}

// attains returns which elements are the extreme. A NaN anywhere is the extreme.
func attains(x, extreme *Tensor) *Tensor { return x.Eq(extreme).Or(x.IsNaN()) }

// Any reports whether some element along the given axes, or all of them, is true or not zero.
func (t *Tensor) Any(axes ...int) *Tensor {
	r := t.As(Bool).along("Any", axes...)
	return r.finish(r.input.tensor().sumTo(r.totals).Gt(0).value, graph.Bool)
}

// All reports whether every element along the given axes, or all of them, is true or not zero.
func (t *Tensor) All(axes ...int) *Tensor {
	r := t.As(Bool).along("All", axes...)
	return r.finish(r.input.tensor().sumTo(r.totals).Eq(r.count).value, graph.Bool)
}
