package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// LongestNorm returns the longest row that Norm takes.
func (Backend) LongestNorm() int { return longestRow() }

// Norm computes a layer norm or an RMS norm.
func (Backend) Norm(n *graph.Norm) error {
	evidence.Note(label())
	if n.In.DType == graph.Float64 {
		return norm[float64](n)
	}
	return norm[float32](n)
}

// columns returns a stored vector, or if it is nil one that holds a number throughout.
func columns[T float32 | float64](n *graph.Node, length int, absent T) unsafe.Pointer {
	if n != nil {
		return rowsOfNode(n).p
	}
	v := scratch[T](length)
	v[0] = absent
	fill(unsafe.Pointer(&v[0]), unsafe.Pointer(&v[0]), int(unsafe.Sizeof(absent)), length)
	return unsafe.Pointer(&v[0])
}

func norm[T float32 | float64](n *graph.Norm) error {
	rows, length := n.Rows()
	x, y, moments, class := rowsOfNode(n.In), rowsOfNode(n.Out).asResult(rows), rowsOfNode(n.Moments), n.In.DType.Class()
	weight, bias, sum := columns[T](n.Weight, length, 1), columns[T](n.Bias, length, 0), sumOf(class)
	passes, bytes := &Vectors.Passes[class], length*class.Size()
	return inBands(rows, length, 4*rowsTogether(length), func(w *bench, row, rows int) {
		if n.Terms[0] != nil {
			a := w.place(0, x, row, rows)
			sum.within(rows*length, sum.size, a, w.read(1, rowsOfNode(n.Terms[0]), row, rows), w.read(2, rowsOfNode(n.Terms[1]), row, rows))
			x.write(row, rows, a)
		}
		a, z := w.read(0, x, row, rows), w.place(1, y, row, rows)
		means, scales := Slice[T](w.note(0), rows), Slice[T](w.note(1), rows)
		if clear(means); n.Centred {
			sum.rows(w.note(0), a, bytes, rows, bytes)
			divide(means, length)
		}
		passes.Squares(nil, a, nil, nil, nil, nil, w.note(0), bytes, rows, bytes)
		for i, squares := range scales {
			if scales[i] = T(1 / math.Sqrt(float64(squares)/float64(length)+n.Epsilon)); n.Moments != nil {
				*(*[2]T)(moments.at(row + i)) = [2]T{means[i], scales[i]}
			}
		}
		passes.Norm(z, a, nil, weight, bias, nil, w.note(0), bytes, rows, bytes)
		y.write(row, rows, z)
	})
}

func divide[T float32 | float64](x []T, n int) {
	for i := range x {
		x[i] /= T(n)
	}
}

// normBand is how many rows add to one row of partial sums.
func normBand(n *graph.Norm) int {
	_, length := n.Rows()
	return max(32, rowsTogether(length))
}

// NormPartials returns how many rows of partial sums NormBack leaves.
func (Backend) NormPartials(n *graph.Norm) int {
	rows, _ := n.Rows()
	return ceil(rows, normBand(n))
}

// NormBack computes a norm's gradients.
func (Backend) NormBack(n *graph.Norm, g *graph.NormGrads) error {
	evidence.Note(label())
	if n.In.DType == graph.Float64 {
		return normBack[float64](n, g)
	}
	return normBack[float32](n, g)
}

func normBack[T float32 | float64](n *graph.Norm, g *graph.NormGrads) error {
	rows, length := n.Rows()
	x, grad, dx, moments, class := rowsOfNode(n.In), rowsOfNode(g.Out), rowsOfNode(g.In).asResult(rows), rowsOfNode(n.Moments), n.In.DType.Class()
	weight, sum, band := columns[T](n.Weight, length, 1), sumOf(class), normBand(n)
	passes, bytes := &Vectors.Passes[class], length*class.Size()
	return inBands(rows, length, band, func(w *bench, row, rows int) {
		// What is not wanted is computed all the same, in the bench's rooms.
		a, b, z := w.read(0, x, row, rows), w.read(1, grad, row, rows), w.space(2, rows*bytes)
		if g.In != nil {
			z = w.place(2, dx, row, rows)
		}
		var partials [2]unsafe.Pointer
		for i, wanted := range []*graph.Node{g.Weight, g.Bias} {
			if partials[i] = w.space(3, bytes); wanted != nil {
				partials[i] = rowsOfNode(wanted).at(row / band)
			}
			if row%band == 0 {
				clear(Slice[T](partials[i], length))
			}
		}
		for i, m := range Slice[[2]T](moments.at(row), rows) {
			*element[T](w.note(0), i), *element[T](w.note(1), i) = m[0], m[1]
		}
		passes.NormTotals(nil, a, b, weight, nil, nil, w.note(0), bytes, rows, bytes)
		if !n.Centred {
			clear(Slice[T](w.note(2), rows))
		}
		divide(Slice[T](w.note(2), rows), length)
		divide(Slice[T](w.note(3), rows), length)
		passes.NormBack(z, a, b, weight, partials[0], partials[1], w.note(0), bytes, rows, bytes)
		if g.In == nil {
			return
		}
		if g.Earlier != nil {
			sum.within(rows*length, sum.size, z, z, w.read(0, rowsOfNode(g.Earlier), row, rows))
		}
		dx.write(row, rows, z)
	})
}
