package cpu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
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

// shortWindow is the longest for which a vector loop over all of each window beats two additions and a merge in Go.
const shortWindow = 64

// roller works along one row.
type roller[T float32 | float64] struct {
	graph.Window
	in, out []T
	ends    []moments // ends[k] is what the window that stops at k takes from the segment before
	padded  [2][shortWindow + simd.Granule]T
}

// roll cuts each row into segments as long as the window. A vector loop does the full windows if they are short.
func roll[T float32 | float64](r *graph.Rows, w graph.Window) {
	n := r.Count * r.Length
	in, out := lying[T](r.In, n), Slice[T](base(r.Out), n)
	var vector simd.Loop
	if w.Size > max(1, w.Correction) && w.Size >= w.Least && w.Size <= shortWindow {
		switch w.Correction {
		case graph.WindowSum:
			vector = Vectors.WindowSum[r.DType]
		case graph.WindowMean:
			vector = Vectors.WindowMean[r.DType]
		default:
			vector = Vectors.WindowDeviation[r.DType]
		}
	}
	full := &simd.Window{Earlier: w.Size - 1, Count: float64(w.Size), Divisor: float64(w.Size * (w.Size - w.Correction))}
	piece := roundUp(taskSize, w.Size)
	pieces, each := ceil(r.Length, piece), ceil(taskSize, r.Length) // of a row, and in a task
	share(ceil(r.Count*pieces, each), 8*n, func(next func() (int, bool)) {
		o := roller[T]{Window: w}
		for task, ok := next(); ok; task, ok = next() {
			for i := task * each; i < min((task+1)*each, r.Count*pieces); i++ {
				o.in, o.out = in[i/pieces*r.Length:][:r.Length], out[i/pieces*r.Length:][:r.Length]
				o.stretch(i%pieces*piece, min((i%pieces+1)*piece, r.Length), vector, full)
			}
		}
	})
}

// stretch does the segments from one column up to another.
func (o *roller[T]) stretch(from, to int, vector simd.Loop, full *simd.Window) {
	if from == 0 {
		o.segment(0, false)
		from = o.Size
	}
	begun, unfinished := vector != nil && to > from, false
	if begun && to-from < simd.Granule { // the loop even so, or a result's bits would depend on how many follow it
		in, out := &o.padded[0], &o.padded[1]
		copy(in[:], o.in[from-o.Size:to])
		unfinished = vector(simd.Granule, unsafe.Pointer(out), unsafe.Pointer(&in[o.Size]), unsafe.Pointer(full), nil)
		copy(o.out[from:to], out[:])
	} else if begun {
		for _, part := range cover(to-from, simd.Granule) {
			if at := from + part.start; vector(part.n, unsafe.Pointer(&o.out[at]), unsafe.Pointer(&o.in[at]), unsafe.Pointer(full), nil) {
				unfinished = true
			}
		}
	}
	for column := from; column < to && (unfinished || !begun); column += o.Size {
		if !begun || slices.ContainsFunc(o.out[column:min(column+o.Size, to)], isNaN) {
			o.segment(column, begun)
		}
	}
}

// segment does the windows that end in the segment that starts at a column, or only those whose results are NaN so far.
// Each is the end of one segment and the start of the next (van Herk; Gil and Werman), so it costs two additions and a
// merge, and nothing is ever subtracted.
func (o *roller[T]) segment(column int, begun bool) {
	if column > 0 {
		if o.ends == nil {
			o.ends = make([]moments, o.Size)
		}
		var end moments
		for k := o.Size - 2; k >= 0; k-- {
			end = end.with(float64(o.in[column-o.Size+k+1]))
			o.ends[k] = end
		}
	}
	var start moments
	for k, x := range o.in[column:min(column+o.Size, len(o.in))] {
		start = start.with(float64(x))
		window := start
		if column > 0 {
			window = window.joined(o.ends[k])
		}
		if !begun || isNaN(o.out[column+k]) {
			o.out[column+k] = T(window.statistic(o.Window))
		}
	}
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
