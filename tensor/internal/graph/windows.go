package graph

import "slices"

// Windows returns a view of n in which an axis is replaced by two: the taps of a sliding window, each a dilation apart,
// and the places at which it stops, each a stride apart. Windows overlap, so it needs n stored.
func Windows(n *Node, axis, taps, dilation, places, stride int) (*Node, error) {
	l, err := n.Layout()
	if err != nil {
		return nil, err
	}
	l.Strides = slices.Concat(l.Strides[:axis], []int{l.Strides[axis] * dilation, l.Strides[axis] * stride}, l.Strides[axis+1:])
	return Stored(n.Backend, n.DType, slices.Concat(n.Shape[:axis], []int{taps, places}, n.Shape[axis+1:]), l), nil
}
