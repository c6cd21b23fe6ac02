package graph

import (
	"slices"
	"sync/atomic"
)

// room describes a row-major buffer that is filled along one axis only so far. No value can see the rest, so writing
// there keeps the rule that storage is written once.
type room struct {
	shape  []int
	axis   int
	filled atomic.Int64
}

// claim takes the room that follows a value for one of a longer shape, if the value is all that has been filled.
func (r *room) claim(n *Node, l Layout, axis int, shape []int) bool {
	if r == nil || r.axis != axis || l.Offset != 0 || !slices.Equal(l.Strides, RowMajor(r.shape)) {
		return false
	}
	for i, size := range r.shape {
		if shape[i] > size || i != axis && shape[i] != size {
			return false
		}
	}
	return r.filled.CompareAndSwap(int64(n.Shape[axis]), int64(shape[axis]))
}

// Append returns n followed by more along an axis: in n's own buffer if there is room, or else in a new one that is
// half as long again as it need be.
func Append(n, more *Node, axis int) (*Node, error) {
	shape := slices.Clone(n.Shape)
	shape[axis] += more.Shape[axis]
	l, err := n.Layout()
	if err != nil {
		return nil, err
	}
	from := func(start int) []Axis {
		axes := Broadcast(shape, len(shape))
		axes[axis] = Axis{From: axis, Step: 1, Start: start}
		return axes
	}
	pieces := []Piece{{more, from(n.Shape[axis])}}
	if Observed() != nil || !l.Buffer.room.claim(n, l, axis, shape) { // a replay could not tell whether there is room
		r := &room{shape: slices.Clone(shape), axis: axis}
		r.shape[axis] += shape[axis]/2 + 1
		r.filled.Store(int64(shape[axis]))
		if l, err = allocate(n.Backend, n.DType, r.shape); err != nil {
			return nil, err
		}
		l.Buffer.room, pieces = r, append(pieces, Piece{n, from(0)})
	}
	return Stored(n.Backend, n.DType, shape, l), storeTogether(l, pieces...)
}
