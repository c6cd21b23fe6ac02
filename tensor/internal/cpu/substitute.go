package cpu

import (
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// Substitute solves by forward substitution.
func (Backend) Substitute(s *graph.System) error {
	if s.DType == graph.Float32 {
		return substitute[float32](s)
	}
	return substitute[float64](s)
}

func substitute[T float32 | float64](s *graph.System) error {
	evidence.Note(label())
	const strip = 128 // columns at a time, so that the rows solved so far stay in the cache
	n, width, strips := s.Size, s.Columns, ceil(s.Columns, strip)
	all := func(l graph.Layout, each int) []T { return Slice[T](base(l.Buffer), l.Offset+s.Batch*each)[l.Offset:] }
	lower, known, x := all(s.Lower, n*n), all(s.Known, n*width), all(graph.Layout{Buffer: s.X}, n*width)
	size := s.DType.Size()
	return atBenches(s.Batch*strips, s.Batch*n*n*width/8, func(w *bench, task int) {
		batch, column := task/strips, task%strips*strip
		row := func(of []T, i int) []T { return of[(batch*n+i)*width+column:][:min(strip, width-column)] }
		for i := range n {
			factors, sum := lower[(batch*n+i)*n:][:n], row(x, i)
			if clear(sum); i > 0 {
				at := func(first *T) matrix { return matrix{unsafe.Pointer(first), size, width, 1} }
				w.multiply(&product{s.DType, at(&factors[0]), at(&row(x, 0)[0]), at(&sum[0]), 1, len(sum), i}, byPatches, 0)
			}
			for c, v := range row(known, i) {
				sum[c] = (v - sum[c]) / factors[i]
			}
		}
	})
}
