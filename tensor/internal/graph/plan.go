package graph

import (
	"cmp"
	"slices"
)

// plan gives a lowered kernel its simplest index space: axes of size 1 go, folded and kept axes are gathered, and
// neighbours that every port walks as one axis are joined. Most kernels end with one axis, or two.
// totals is the shape of the folds' results.
func (l *lowering) plan(totals []int) {
	rank := len(l.Sizes)
	kept, folded := l.ints.take(rank)[:0], l.ints.take(rank)[:0]
	for axis, size := range l.Sizes {
		switch {
		case size == 1:
		case len(l.Folds) > 0 && totals[axis] == 1:
			folded = append(folded, axis)
		default:
			kept = append(kept, axis)
		}
	}
	if l.order != nil {
		kept = l.order
	}
	outer, inner := []int(nil), kept
	if len(folded) > 0 {
		// Follow the memory of a full-sized operand, so that neighbouring threads read neighbouring elements.
		distance := l.distances()
		slices.SortStableFunc(folded, func(a, b int) int { return cmp.Compare(distance[b], distance[a]) })
		l.Mode, outer, inner = FoldInner, kept, folded
		if len(kept) > 0 && distance[kept[len(kept)-1]] < distance[folded[len(folded)-1]] {
			l.Mode, outer, inner = FoldOuter, folded, kept
		}
	}

	if len(folded) == 0 && len(l.Carries) == 0 {
		inner = l.tile(inner)
	}

	sizes, axes := l.join(l.ints.take(rank + 1)[:0], l.ints.take(rank)[:0], outer)
	l.Outer = len(sizes)
	sizes, axes = l.join(sizes, axes, inner)
	if len(sizes) == 0 {
		sizes = append(sizes, 1)
	}
	if l.Sizes, l.Rank = sizes, len(sizes); l.Mode == MapTiles && l.Rank < 2 {
		l.Mode = Map
	}
	strides := l.ints.take(len(l.Layouts) * l.Rank)
	for p := range l.Layouts {
		layout, planned := &l.Layouts[p], strides[p*l.Rank:][:l.Rank]
		for i, axis := range axes {
			planned[i] = layout.Strides[axis]
		}
		layout.Strides = planned
		l.Ports[p].Step = layout.step()
	}
}

// tile looks for a load that strides along the last axis and follows memory along another. It moves that axis next to
// the last, so that a backend can work in tiles of the two and use every byte that it fetches.
func (l *lowering) tile(axes []int) []int {
	last := len(axes) - 1
	for _, in := range l.Code {
		if in.Action != Load || last < 1 {
			continue
		}
		strides := l.Layouts[in.Ref].Strides
		apart := func(axis int) int { return max(strides[axis], -strides[axis]) } // a flip changes nothing
		if i := slices.IndexFunc(axes, func(axis int) bool { return apart(axis) == 1 }); i >= 0 && i < last && apart(axes[last]) > 1 {
			l.Mode = MapTiles
			followed := axes[i]
			copy(axes[i:], axes[i+1:last])
			axes[last-1] = followed
			break
		}
	}
	return axes
}

// Turn exchanges the last two axes of a planned kernel with no folds.
func (k *Kernel) Turn() {
	turn := func(s []int) { s[k.Rank-2], s[k.Rank-1] = s[k.Rank-1], s[k.Rank-2] }
	turn(k.Sizes)
	for p, layout := range k.Layouts {
		turn(layout.Strides)
		k.Ports[p].Step = layout.step()
	}
}

// distances says how far apart neighbours lie along each axis, in the first operand that is not broadcast.
func (l *lowering) distances() []int {
	for _, in := range l.Code {
		if in.Action != Load {
			continue
		}
		distance, broadcast := l.ints.take(len(l.Sizes)), false
		for axis, stride := range l.Layouts[in.Ref].Strides {
			distance[axis] = max(stride, -stride)
			broadcast = broadcast || stride == 0 && l.Sizes[axis] > 1
		}
		if !broadcast {
			return distance
		}
	}
	return rowMajorInto(l.ints.take(len(l.Sizes)), l.Sizes)
}

// join appends a group of axes to a planned index space. axes holds, for each planned one, the innermost of the
// original axes that make it up, whose stride it takes.
func (l *lowering) join(sizes, axes, group []int) ([]int, []int) {
	for i, axis := range group {
		apart := func(port Layout) bool { return port.Strides[group[i-1]] != port.Strides[axis]*l.Sizes[axis] }
		if i == 0 || slices.ContainsFunc(l.Layouts, apart) {
			sizes, axes = append(sizes, 1), append(axes, 0)
		}
		sizes[len(sizes)-1] *= l.Sizes[axis]
		axes[len(axes)-1] = axis
	}
	return sizes, axes
}

func (l Layout) step() Step {
	switch stride := l.Strides[len(l.Strides)-1]; {
	case stride == 0:
		return StepZero
	case stride != 1:
		return StepAny
	case l.Buffer == nil && l.RowsAligned(4):
		return StepQuad
	}
	return StepOne
}

// RowsAligned reports whether every row, a run along the last axis, starts at a multiple of n elements.
func (l Layout) RowsAligned(n int) bool {
	return l.Offset%n == 0 && !slices.ContainsFunc(l.Strides[:len(l.Strides)-1], func(s int) bool { return s%n != 0 })
}
