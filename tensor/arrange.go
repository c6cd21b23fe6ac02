package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// part returns a view in which no element appears twice. Its gradient is the same view, written into zeros.
func (v value) part(op string, shape []int, axes []graph.Axis) value {
	whole := v.Shape
	return v.derive(op, graph.View(v.Node, shape, axes), func(g value) value { return g.embed(op, whole, axes) })
}

// embed returns zeros of a shape, with v where a view through those axes would look.
func (v value) embed(op string, shape []int, axes []graph.Axis) value {
	own := v.Shape
	zeros := graph.Piece{Value: graph.Constant(v.Backend, v.DType, shape, 0), Axes: graph.Broadcast(shape, len(shape))}
	out, err := graph.Assemble(shape, zeros, graph.Piece{Value: v.Node, Axes: axes})
	check(op, err)
	return v.derive(op, out, func(g value) value { return g.part(op, own, axes) })
}

// spaced returns the view of so many elements along an axis, a step apart.
func (v value) spaced(op string, axis, start, step, count int) value {
	return v.part(op, resized(v.Shape, axis, count), stepped(v.Shape, axis, start, step, count))
}

func stepped(shape []int, axis, start, step, count int) []graph.Axis {
	axes := window(shape, axis, start)
	if count > 1 {
		axes[axis].Step = step
	}
	return axes
}

// Step returns a view of every nth element along an axis, as NumPy's t[::n] does: from the first, or if n is negative,
// backwards from the last. NumPy's t[2:9:3] is t.Slice(0, 2, 9).Step(0, 3).
func (t *Tensor) Step(axis, n int) *Tensor {
	v := t.capture("Step")
	axis = checkAxis("Step", axis, v.Shape)
	last := v.Shape[axis] - 1
	switch {
	case n == 0:
		fail("Step", "a step of 0 along axis %d of shape %v goes nowhere", axis, v.Shape)
	case last < 0:
		return v.tensor()
	case n < 0:
		return v.spaced("Step", axis, last, n, 1-last/n).tensor()
	}
	return v.spaced("Step", axis, 0, n, 1+last/n).tensor()
}

// Flip returns a view of t reversed along the given axes, or all of them.
func (t *Tensor) Flip(axes ...int) *Tensor {
	r := t.along("Flip", axes...)
	return r.input.flip(r.axes...).tensor()
}

func (v value) flip(along ...int) value {
	axes := graph.Broadcast(v.Shape, len(v.Shape))
	for _, axis := range along {
		if size := v.Shape[axis]; size > 1 {
			axes[axis] = graph.Axis{From: axis, Step: -1, Start: size - 1}
		}
	}
	return v.derive("Flip", graph.View(v.Node, v.Shape, axes), func(g value) value { return g.flip(along...) })
}

// Flatten returns t's elements along one axis, in row-major order.
func (t *Tensor) Flatten() *Tensor { return t.capture("Flatten").flattened().tensor() }

func (v value) flattened() value { return v.reshape([]int{v.Len()}) }

// moved returns v with one axis taken out and put in again at another place.
func (v value) moved(from, to int) value {
	if from == to {
		return v
	}
	return v.permute(slices.Insert(slices.Delete(allAxes(v.Shape), from, from+1), to, from))
}

// Split cuts t along an axis into views of the given sizes, one of which may be -1 for whatever is left.
func (t *Tensor) Split(axis int, sizes ...int) []*Tensor {
	v := t.capture("Split")
	axis = checkAxis("Split", axis, v.Shape)
	rest, left, fitted := slices.Index(sizes, -1), v.Shape[axis], slices.Clone(sizes)
	for i, size := range sizes {
		if i == rest {
			continue
		}
		if size < 0 || size > left {
			left = -1
			break
		}
		left -= size
	}
	if left < 0 || left > 0 && rest < 0 {
		fail("Split", "sizes %v do not add up to axis %d of shape %v", sizes, axis, v.Shape)
	}
	if rest >= 0 {
		fitted[rest] = left
	}
	return v.split(nil, axis, fitted)
}

// Chunk cuts t along an axis into n views whose sizes differ by at most 1, the larger first.
func (t *Tensor) Chunk(axis, n int) []*Tensor {
	v := t.capture("Chunk")
	axis = checkAxis("Chunk", axis, v.Shape)
	if size := v.Shape[axis]; n < 1 || n > max(size, 1) {
		fail("Chunk", "axis %d of shape %v cannot be cut into %d parts", axis, v.Shape, n)
	}
	sizes := make([]int, n)
	for i := range sizes {
		sizes[i] = (v.Shape[axis] + n - 1 - i) / n
	}
	return v.split(nil, axis, sizes)
}

// split appends the parts. It cuts by halves, since a slice's gradient is as large as what it was cut from.
func (v value) split(parts []*Tensor, axis int, sizes []int) []*Tensor {
	switch len(sizes) {
	case 0:
		return parts
	case 1:
		return append(parts, v.tensor())
	}
	half, middle := len(sizes)/2, 0
	for _, size := range sizes[:half] {
		middle += size
	}
	parts = v.slice(axis, 0, middle).split(parts, axis, sizes[:half])
	return v.slice(axis, middle, v.Shape[axis]).split(parts, axis, sizes[half:])
}

// Pad returns t with so many zeros before and after it along an axis.
func (t *Tensor) Pad(axis, before, after int) *Tensor { return t.PadWith(0, axis, before, after) }

// PadWith is Pad with another Go number, which is converted to t's type.
func (t *Tensor) PadWith(fill any, axis, before, after int) *Tensor {
	v := t.capture("Pad")
	axis = checkAxis("Pad", axis, v.Shape)
	if min(before, after) < 0 || max(before, after) > MaxLen {
		fail("Pad", "%d before and %d after: each must be from 0 to 2^48; Slice removes elements", before, after)
	}
	bits := numberOf("Pad", fill).bits(v.DType)
	if before+after == 0 {
		return v.tensor()
	}
	shape := checkShape("Pad", resized(v.Shape, axis, before+v.Shape[axis]+after))
	margin := func(n int) value {
		return value{Node: graph.Constant(v.Backend, v.DType, resized(shape, axis, n), bits)}
	}
	return concat(axis, shape, []value{margin(before), v, margin(after)}).tensor()
}

// IsContiguous evaluates t and reports whether it lies in storage in row-major order with no gaps.
func (t *Tensor) IsContiguous() bool {
	v := t.peek("IsContiguous")
	l, err := v.Layout()
	check("IsContiguous", err)
	return l.IsRowMajor(v.Shape)
}

// SharesStorage evaluates t and x and reports whether they lie in one allocation, though perhaps in different parts of
// it. A view shares with a tensor that was stored when the view was made; one of a pending expression may be computed
// by itself.
func (t *Tensor) SharesStorage(x *Tensor) bool {
	a, err := t.peek("SharesStorage").Layout()
	check("SharesStorage", err)
	b, err := x.peek("SharesStorage").Layout()
	check("SharesStorage", err)
	return a.Buffer == b.Buffer
}
