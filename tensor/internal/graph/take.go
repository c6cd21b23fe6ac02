package graph

import "slices"

// Table evaluates a value from which so many elements are to be taken, and returns the layout to take them from. That is
// its own, be it a slice or a broadcast, unless so much would be read out of order that a row-major copy repays its making.
func Table(n *Node, taken int) (Layout, error) {
	l, err := n.evalRowMajor()
	if err != nil || taken <= max(mostScattered, n.Len()/8) {
		return l, err
	}
	for axis, size := range slices.Backward(n.Shape) {
		if stride := l.Strides[axis]; size > 1 && max(stride, -stride) > 1 {
			return Contiguous(n)
		} else if size > 1 {
			break
		}
	}
	return l, nil
}

// Offsets returns, as an Int64 value that takes no memory, how far each element of a view lies from its first, given the
// strides of what is viewed.
func Offsets(b Backend, strides, shape []int, axes []Axis) *Node {
	return newNode(b, Int64, shape, &form{kind: counting, layout: Layout{Strides: strides}.through(make([]int, len(shape)), axes)})
}

// Take returns the elements of type d that lie an Int64 value's numbers on from the first of a layout. Each must be one of
// the layout's own. The result is pending, and fuses as a load does.
func Take(d DType, table Layout, offsets *Node) *Node {
	return newNode(offsets.Backend, d, offsets.Shape, &form{kind: taken, layout: table, inputs: []*Node{offsets}})
}
