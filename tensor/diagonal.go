package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Diagonals are numbered by their offset: 0 is the main one, 1 is the next above it and -1 the next below.

// Eye returns the Float32 identity matrix of n rows.
func Eye(n int) *Tensor { return Maker{}.Eye(n) }

// EyeOffset returns a Float32 matrix with ones on the diagonal that is offset places above the main one, or below it if
// that is negative.
func EyeOffset(rows, columns, offset int) *Tensor { return Maker{}.EyeOffset(rows, columns, offset) }

// Eye is the package's Eye with m's choices.
func (m Maker) Eye(n int) *Tensor { return m.EyeOffset(n, n, 0) }

// EyeOffset is the package's EyeOffset with m's choices.
func (m Maker) EyeOffset(rows, columns, offset int) *Tensor {
	b, d := m.choose("Eye", graph.Float32)
	checkShape("Eye", []int{rows, columns})
	return byDiagonal("Eye", b, rows, columns, (*Tensor).Eq, offset).As(DType(d))
}

// byDiagonal compares the diagonal that each element of a matrix lies on with an offset.
func byDiagonal(op string, b graph.Backend, rows, columns int, compare func(*Tensor, any) *Tensor, offset int) *Tensor {
	const worthStoring, mostStored = 64, 1 << 24
	if deviceOf(b) != CPU || min(rows, columns) < worthStoring || max(rows, columns) > mostStored {
		return compare(fresh(graph.Counting(b, []int{columns})).Sub(fresh(graph.Counting(b, []int{rows, 1}))), offset)
	}
	// A CPU takes longer over 64-bit indices than over the elements. So each diagonal is compared once, and each row
	// of the result is a window on those answers.
	answers := compare(fresh(graph.Counting(b, []int{rows + columns - 1})).Sub(rows-1), offset)
	windows, err := graph.Windows(answers.value.Node, 0, rows, 1, columns, 1)
	check(op, err)
	return value{Node: windows}.flip(0).tensor()
}

// matrices returns t, which must be a matrix or a batch of them.
func (t *Tensor) matrices(op string) (v value, rows, columns int) {
	if v = t.capture(op); len(v.Shape) < 2 {
		fail(op, "shape %v is not a matrix, or a batch of them", v.Shape)
	}
	_, rows, columns = splitMatrix(v.Shape)
	return v, rows, columns
}

// Tril returns a matrix, or each in a batch, with zeros above a diagonal: 0 is the main one, and 1 the next above.
func (t *Tensor) Tril(offset int) *Tensor {
	v, rows, columns := t.matrices("Tril")
	return Where(byDiagonal("Tril", v.Backend, rows, columns, (*Tensor).Le, offset), t, false)
}

// Triu is Tril with zeros below the diagonal.
func (t *Tensor) Triu(offset int) *Tensor {
	v, rows, columns := t.matrices("Triu")
	return Where(byDiagonal("Triu", v.Backend, rows, columns, (*Tensor).Ge, offset), t, false)
}

// Diagonal returns a view of one diagonal of a matrix, or of each in a batch. The trace is Diagonal(0).Sum(-1).
func (t *Tensor) Diagonal(offset int) *Tensor {
	v, rows, columns := t.matrices("Diagonal")
	offset = min(max(offset, -rows), columns)
	last := len(v.Shape) - 2
	length := min(rows+min(offset, 0), columns-max(offset, 0))
	return v.part("Diagonal", append(slices.Clone(v.Shape[:last]), length), diagonalAxes(v.Shape, offset)).tensor()
}

func diagonalAxes(shape []int, offset int) []graph.Axis {
	last := len(shape) - 2
	axes := window(shape, last, max(-offset, 0))
	axes[last+1] = graph.Axis{From: last, Step: 1, Start: max(offset, 0)}
	return axes
}

// Diag returns the square matrix that has the vector t on one diagonal. As in NumPy, for a matrix it is Diagonal.
func (t *Tensor) Diag(offset int) *Tensor {
	v := t.capture("Diag")
	if len(v.Shape) == 2 {
		return t.Diagonal(offset)
	}
	if len(v.Shape) != 1 || offset < -MaxLen || offset > MaxLen {
		fail("Diag", "shape %v at offset %d: it needs a vector or a matrix, and an offset within 2^48", v.Shape, offset)
	}
	n := v.Len() + max(offset, -offset)
	shape := checkShape("Diag", []int{n, n})
	return v.embed("Diag", shape, diagonalAxes(shape, offset)).tensor()
}
