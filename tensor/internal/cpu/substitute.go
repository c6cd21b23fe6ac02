package cpu

import "github.com/weft/weft/tensor/internal/graph"

// Substitute solves by forward substitution.
func (Backend) Substitute(s *graph.System) error {
	if s.DType == graph.Float32 {
		substitute[float32](s)
	} else {
		substitute[float64](s)
	}
	return nil
}

func substitute[T float32 | float64](s *graph.System) {
	const strip = 128 // columns at a time, so that the rows solved so far stay in the cache
	n, width, strips := s.Size, s.Columns, ceil(s.Columns, strip)
	all := func(l graph.Layout, each int) []T { return Slice[T](base(l.Buffer), l.Offset+s.Batch*each)[l.Offset:] }
	lower, known, x := all(s.Lower, n*n), all(s.Known, n*width), all(graph.Layout{Buffer: s.X}, n*width)
	share(s.Batch*strips, s.Batch*n*n*width/2, func(next func() (int, bool)) {
		for task, ok := next(); ok; task, ok = next() {
			matrix, column := task/strips, task%strips*strip
			row := func(of []T, i int) []T { return of[(matrix*n+i)*width+column:][:min(strip, width-column)] }
			for i := range n {
				factors, sum := lower[(matrix*n+i)*n:][:n], row(x, i)
				copy(sum, row(known, i))
				for j, factor := range factors[:i] {
					for c, solved := range row(x, j)[:len(sum)] {
						sum[c] -= factor * solved
					}
				}
				for c := range sum {
					sum[c] /= factors[i]
				}
			}
		}
	})
}
