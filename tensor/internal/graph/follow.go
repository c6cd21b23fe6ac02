package graph

import (
	"cmp"
	"slices"
)

// Follower is a backend on which transposing costs several times as much as a cheap op. There the result of an
// element-wise kernel lies in memory as its operands do, if they agree.
type Follower interface{ FollowsOperands() }

// commonOrder returns the axes of a lowered kernel with no folds, from the slowest to the fastest in the memory of all
// its operands. It is nil if that is row-major, or if there is no such order.
func (l *lowering) commonOrder() []int {
	if len(l.Sizes) < 2 {
		return nil
	}
	distance, order := l.distances(), l.ints.take(len(l.Sizes))[:0]
	for axis, size := range l.Sizes {
		if size > 1 {
			order = append(order, axis)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance[b], distance[a]) })
	disagrees := func(port Layout) bool { return port.Strides != nil && !port.nests(order, l.Sizes) }
	if slices.IsSorted(order) || slices.ContainsFunc(l.Layouts, disagrees) {
		return nil
	}
	return order
}

// nests reports whether a step along each of some axes passes over all of those after it. Repeated axes fit anywhere.
func (l Layout) nests(order, sizes []int) bool {
	reach := 0
	for _, axis := range slices.Backward(order) {
		stride := max(l.Strides[axis], -l.Strides[axis])
		if stride != 0 && stride <= reach {
			return false
		}
		reach += stride * (sizes[axis] - 1)
	}
	return true
}

// layInOrder changes row-major strides so that the axes come in another order, with no gaps.
func layInOrder(strides, shape, order []int) {
	n := 1
	for _, axis := range slices.Backward(order) {
		strides[axis], n = n, n*shape[axis]
	}
}

// evalRowMajor is Layout for a caller that would copy a result that followed its operands.
func (n *Node) evalRowMajor() (Layout, error) {
	if n.Pending() {
		if err := eval(false, n); err != nil {
			return Layout{}, err
		}
	}
	return n.Layout()
}
