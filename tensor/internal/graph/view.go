package graph

import "slices"

// Axis says how a view indexes one axis of its input: at Start + Step·i, where i is the view's index along its own
// axis From. Permuting, slicing and broadcasting are all lists of these, and such lists compose, which is how a view
// of a pending expression fuses: it is pushed down to the loads.
type Axis struct{ From, Step, Start int }

// Fixed is the From of an axis that is always indexed at Start.
const Fixed = -1

// Broadcast returns the axes by which a value of the given shape is seen from a broadcast of the given rank.
// With its own rank, that is the view that changes nothing.
func Broadcast(shape []int, rank int) []Axis {
	return broadcastInto(make([]Axis, len(shape)), shape, rank)
}

func broadcastInto(axes []Axis, shape []int, rank int) []Axis {
	for i, size := range shape {
		axes[i] = Axis{From: i + rank - len(shape), Step: 1}
		if size == 1 {
			axes[i] = Axis{From: Fixed}
		}
	}
	return axes
}

// compose fills in the axes of a view of a view: inner indexes the input from a view that outer indexes in turn.
func compose(axes, outer, inner []Axis) []Axis {
	for i, a := range inner {
		if axes[i] = a; a.From != Fixed {
			o := outer[a.From]
			axes[i] = Axis{From: o.From, Step: o.Step * a.Step, Start: a.Start + a.Step*o.Start}
		}
	}
	return axes
}

// View returns n seen through axes, one for each of n's. It copies and computes nothing.
func View(n *Node, shape []int, axes []Axis) *Node {
	switch f := n.form.Load(); f.kind {
	case stored:
		view, l := inBuffer(n.Backend, n.DType, shape, f.layout.Buffer, 0)
		l.Offset = f.layout.through(l.Strides, axes).Offset
		return view
	case constant:
		return Constant(n.Backend, n.DType, shape, f.bits)
	case viewed:
		return View(f.inputs[0], shape, compose(make([]Axis, len(f.axes)), axes, f.axes))
	}
	return newNode(n.Backend, n.DType, shape, form{kind: viewed, axes: slices.Clone(axes)}.from(n))
}

// Reshape returns n's elements, in row-major order, under a shape that holds as many. It copies only if no strides
// can describe that, and evaluates n unless only axes of size 1 come or go.
func Reshape(n *Node, shape []int) (*Node, error) {
	if axes, ok := matchAxes(make([]Axis, 0, 4), n.Shape, shape); ok {
		return View(n, shape, axes), nil
	}
	if f := n.form.Load(); f.kind == constant || f.kind == counting && f.layout.Strides == nil {
		return newNode(n.Backend, n.DType, shape, &form{kind: f.kind, bits: f.bits}), nil
	}
	l, err := n.evalRowMajor()
	if err != nil {
		return nil, err
	}
	strides, ok := l.reshaped(n.Shape, shape)
	if !ok {
		if n, err = Copy(n); err != nil {
			return nil, err
		}
		return Reshape(n, shape)
	}
	return Stored(n.Backend, n.DType, shape, Layout{Buffer: l.Buffer, Offset: l.Offset, Strides: strides}), nil
}

// matchAxes pairs the axes of two shapes that differ only by axes of size 1.
func matchAxes(axes []Axis, old, shape []int) ([]Axis, bool) {
	j := 0
	for _, size := range old {
		if size == 1 {
			axes = append(axes, Axis{From: Fixed})
			continue
		}
		for j < len(shape) && shape[j] == 1 {
			j++
		}
		if j == len(shape) || shape[j] != size {
			return nil, false
		}
		axes = append(axes, Axis{From: j, Step: 1})
		j++
	}
	return axes, true
}
