package cpu

import (
	"math"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// EntropyPartials returns how many partial sums of the loss CrossEntropy leaves: one for each band of rows.
func (Backend) EntropyPartials(rows, classes int) int {
	if classes > longestRow() {
		return 0
	}
	return ceil(rows, 4*rowsTogether(classes))
}

// CrossEntropy computes the loss, its gradient, or both. The labels have been checked.
func (Backend) CrossEntropy(e *graph.Entropy) error {
	evidence.Note(label())
	if e.Logits.DType == graph.Float64 {
		return crossEntropy[float64](e)
	}
	return crossEntropy[float32](e)
}

func crossEntropy[T float32 | float64](e *graph.Entropy) error {
	x, grad, class, count := rowsOfNode(e.Logits), rowsOfNode(e.Grad), e.Logits.DType.Class(), e.Labels.Len()
	classes, bytes, band := x.length, x.length*class.Size(), 4*rowsTogether(x.length)
	labels, scale, even := Slice[int](first(e.Labels), count), 1.0, e.Smoothing/float64(classes)
	share := func(int) float64 { return 1 / float64(count) }
	if e.Shares != nil {
		shares := Slice[T](first(e.Shares), count)
		share = func(row int) float64 { return float64(shares[row]) }
	}
	if e.Scale != nil {
		scale = float64(*(*T)(first(e.Scale)))
	}
	ones, zeros, losses := columns[T](nil, classes, 1), columns[T](nil, classes, 0), make([]float64, ceil(count, band))
	err := inBands(count, classes, band, func(w *bench, row, rows int) {
		a, z := w.read(0, x, row, rows), w.space(1, rows*bytes)
		if e.Grad != nil {
			z = w.place(1, grad, row, rows)
		}
		if w.exponentials(class, z, a, bytes, rows, bytes, 1); even > 0 {
			sumOf(class).rows(w.note(2), a, bytes, rows, bytes)
		}
		shifts, sums, totals, loss := Slice[T](w.note(0), rows), Slice[T](w.note(1), rows), Slice[T](w.note(2), rows), 0.0
		for i, label := range labels[row : row+rows] {
			shift, sum := float64(shifts[i]), float64(sums[i])
			if math.IsInf(shift, 0) {
				shift = 0
			}
			gap := shift - float64(*element[T](a, i*classes+label))
			if even > 0 {
				below := float64(classes)*shift - float64(totals[i])
				if math.Abs(shift) > 64 { // the total has lost the digits that this difference needs
					below = 0
					for _, v := range Slice[T](a, rows*classes)[i*classes:][:classes] {
						below += shift - float64(v)
					}
				}
				gap = (1-e.Smoothing)*gap + even*below
			}
			if share(row+i) != 0 {
				loss += share(row+i) * (gap + math.Log(sum))
			}
			// The gradient is (z - even·sum)·share·scale/sum, which has the form of a norm.
			shifts[i], sums[i] = T(even*sum), T(share(row+i)*scale/sum)
		}
		if losses[row/band] += loss; e.Grad == nil {
			return
		}
		Vectors.Passes[class].Norm(z, z, nil, ones, zeros, nil, w.note(0), bytes, rows, bytes)
		for i, label := range labels[row : row+rows] {
			changes := Slice[T](z, rows*classes)[i*classes:][:classes]
			if changes[label] -= T(share(row+i) * scale * (1 - e.Smoothing)); share(row+i) == 0 {
				clear(changes)
			}
		}
		grad.write(row, rows, z)
	})
	for i := 0; i < len(losses) && e.Losses != nil; i++ {
		*element[T](first(e.Losses), i) = T(losses[i])
	}
	return err
}
