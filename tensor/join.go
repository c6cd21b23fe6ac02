package tensor

import (
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Concat joins tensors along an axis. Their other sizes must agree.
func Concat(axis int, tensors ...*Tensor) *Tensor { return join("Concat", axis, tensors) }

// Stack joins tensors of one shape along a new axis.
func Stack(axis int, tensors ...*Tensor) *Tensor {
	parts := make([]*Tensor, len(tensors))
	for i, t := range tensors {
		if shape := t.peek("Stack").Shape; !slices.Equal(shape, tensors[0].Shape()) {
			fail("Stack", "shapes %v and %v differ", tensors[0].Shape(), shape)
		}
		parts[i] = t.Unsqueeze(axis)
	}
	return join("Stack", axis, parts)
}

// Append returns Concat(axis, t, x), but leaves room after it as Go's append does, so that appending to the result
// costs only the new elements. Unlike Go's, it never changes what an earlier result holds: a second Append to the
// same t copies.
func (t *Tensor) Append(axis int, x *Tensor) *Tensor {
	axis, _, parts := joinable("Append", axis, []*Tensor{t, x})
	out, err := graph.Append(parts[0].Node, parts[1].Node, axis)
	check("Append", err)
	return joined("Append", out, axis, parts, []int{0, parts[0].Shape[axis], out.Shape[axis]}).tensor()
}

func join(op string, axis int, tensors []*Tensor) *Tensor {
	return concat(joinable(op, axis, tensors)).tensor()
}

// joinable checks tensors that are to be joined, and returns the axis, the whole's shape and the parts in its type.
func joinable(op string, axis int, tensors []*Tensor) (int, []int, []value) {
	if len(tensors) == 0 {
		fail(op, "there are no tensors to join")
	}
	first := tensors[0].peek(op)
	axis = checkAxis(op, axis, first.Shape)
	parts, shape, dtype := make([]value, len(tensors)), resized(first.Shape, axis, 0), first.DType
	for i, t := range tensors {
		v := t.capture(op)
		sameDevice(op, first.Node, v.Node)
		if len(v.Shape) != len(shape) || !slices.Equal(resized(v.Shape, axis, shape[axis]), shape) {
			fail(op, "shapes %v and %v may differ only along axis %d", first.Shape, v.Shape, axis)
		}
		parts[i], shape, dtype = v, checkShape(op, resized(shape, axis, shape[axis]+v.Shape[axis])), promote(dtype, v.DType)
	}
	for i, v := range parts {
		parts[i] = v.cast(dtype)
	}
	return axis, shape, parts
}

func concat(axis int, shape []int, parts []value) value {
	pieces, starts := make([]graph.Piece, len(parts)), make([]int, len(parts)+1)
	for i, v := range parts {
		pieces[i] = graph.Piece{Value: v.Node, Axes: window(shape, axis, starts[i])}
		starts[i+1] = starts[i] + v.Shape[axis]
	}
	out, err := graph.Join(shape, pieces...)
	check("Concat", err)
	return joined("Concat", out, axis, parts, starts)
}

// joined records that out holds the parts, each from its start to the next.
func joined(op string, out *graph.Node, axis int, parts []value, starts []int) value {
	return record(op, out, parts, keepNothing, func(s autograd.Step[*Tensor]) []*Tensor {
		grads := make([]*Tensor, len(starts)-1)
		for i := range grads {
			if s.Needs(i) {
				grads[i] = s.Grad.Slice(axis, starts[i], starts[i+1])
			}
		}
		return grads
	})
}
