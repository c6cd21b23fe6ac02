package cpu

import (
	"math"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// Roll computes a statistic of each window along rows.
func (Backend) Roll(r *graph.Rows, w graph.Window) error {
	evidence.Note(label())
	if r.DType == graph.Float32 {
		roll[float32](r, w)
	} else {
		roll[float64](r, w)
	}
	return nil
}

// roll cuts each row into segments as long as the window (van Herk; Gil and Werman). Every window is then the end of
// one segment and the start of the next, so it costs two additions and a merge, and nothing is ever subtracted.
func roll[T float32 | float64](r *graph.Rows, w graph.Window) {
	n := r.Count * r.Length
	in, out := lying[T](r.In, n), Slice[T](base(r.Out), n)
	segments := ceil(r.Length, w.Size)
	each := ceil(1<<14, w.Size) // segments in a task
	share(ceil(r.Count*segments, each), 8*n, func(next func() (int, bool)) {
		var ends []moments // ends[k] is what the window that stops at k takes from the segment before
		for task, ok := next(); ok; task, ok = next() {
			for s := task * each; s < min((task+1)*each, r.Count*segments); s++ {
				column := s % segments * w.Size
				first, size := s/segments*r.Length+column, min(w.Size, r.Length-column)
				if column > 0 {
					if ends == nil {
						ends = make([]moments, w.Size)
					}
					var end moments
					for k := w.Size - 2; k >= 0; k-- {
						end = end.with(float64(in[first-w.Size+k+1]))
						ends[k] = end
					}
				}
				var start moments
				for k, x := range in[first : first+size] {
					start = start.with(float64(x))
					window := start
					if column > 0 {
						window = window.joined(ends[k])
					}
					out[first+k] = T(window.statistic(w))
				}
			}
		}
	})
}

// moments is the twin of the struct in gpu/kernels/rolling.cuh.
type moments struct{ anchor, sum, squares, count float64 }

func (m moments) with(x float64) moments {
	switch {
	case !(math.Abs(x) <= math.MaxFloat64):
		return m
	case m.count == 0:
		return moments{anchor: x, count: 1}
	}
	d := x - m.anchor
	return moments{m.anchor, m.sum + d, m.squares + d*d, m.count + 1}
}

func (m moments) joined(o moments) moments {
	if m.count == 0 {
		return o
	}
	d := o.anchor - m.anchor
	moved := o.sum + o.count*d
	return moments{m.anchor, m.sum + moved, m.squares + o.squares + d*(o.sum+moved), m.count + o.count}
}

func (m moments) statistic(w graph.Window) float64 {
	switch correction := float64(w.Correction); {
	case m.count < float64(w.Least) || m.count <= correction:
		return math.NaN()
	case w.Correction == graph.WindowSum:
		return m.count*m.anchor + m.sum
	case w.Correction == graph.WindowMean:
		return m.anchor + m.sum/m.count
	default:
		return math.Sqrt(max(m.count*m.squares-m.sum*m.sum, 0) / (m.count * (m.count - correction)))
	}
}
