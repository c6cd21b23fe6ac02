package graph

// Layout places a value in a buffer: element (i, j, …) is number Offset + i·Strides[0] + j·Strides[1] + … of it.
type Layout struct {
	Buffer  *Buffer
	Offset  int
	Strides []int
}

// Count returns the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// RowMajor returns the strides of a shape stored with no gaps and its last axis fastest.
func RowMajor(shape []int) []int { return rowMajorInto(make([]int, len(shape)), shape) }

func rowMajorInto(strides, shape []int) []int {
	n := 1
	for i := len(shape) - 1; i >= 0; i-- {
		strides[i] = n
		n *= shape[i]
	}
	return strides
}

// IsRowMajor reports whether a value of that shape lies in l in row-major order with no gaps.
func (l Layout) IsRowMajor(shape []int) bool {
	n := 1
	for i := len(shape) - 1; i >= 0; i-- {
		if shape[i] != 1 && l.Strides[i] != n {
			return Count(shape) == 0
		}
		n *= shape[i]
	}
	return true
}

// through returns the layout as seen by a view. It is given a zero for each of the view's strides, and fills them in.
func (l Layout) through(strides []int, axes []Axis) Layout {
	seen := Layout{Buffer: l.Buffer, Offset: l.Offset, Strides: strides}
	for i, a := range axes {
		seen.Offset += a.Start * l.Strides[i]
		if a.From != Fixed {
			seen.Strides[a.From] += a.Step * l.Strides[i]
		}
	}
	return seen
}

// reshaped returns the strides that give the same row-major order under a new shape, if any do. From the last axis
// on, it takes as many old axes as the next new one needs; those must follow each other in memory with no gap.
func (l Layout) reshaped(old, shape []int) ([]int, bool) {
	if Count(shape) == 0 {
		return RowMajor(shape), true
	}
	strides := make([]int, len(shape))
	i, left, stride := len(old), 1, 1 // left elements, stride apart, are taken and not yet used
	for j := len(shape) - 1; j >= 0; j-- {
		for left%shape[j] != 0 {
			switch i--; {
			case old[i] == 1:
			case left == 1:
				left, stride = old[i], l.Strides[i]
			case l.Strides[i] == left*stride:
				left *= old[i]
			default:
				return nil, false
			}
		}
		strides[j] = stride
		left, stride = left/shape[j], stride*shape[j]
	}
	return strides, true
}
