package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// lying returns the n elements that lie side by side in a layout, or nil if it has no buffer.
func lying[T any](l graph.Layout, n int) []T {
	if l.Buffer == nil {
		return nil
	}
	return Slice[T](unsafe.Pointer(element[T](base(l.Buffer), l.Offset)), n)
}

// inPieces shares n elements among the cores, so many at a time.
func inPieces(n, size int, do func(start, end int)) {
	share(ceil(n, size), n, func(next func() (int, bool)) {
		for task, ok := next(); ok; task, ok = next() {
			do(task*size, min((task+1)*size, n))
		}
	})
}

// RunningSum computes running sums along rows.
func (Backend) RunningSum(r *graph.Rows) error {
	evidence.Note(label())
	n, restarts, out := r.Count*r.Length, lying[bool](r.Guide, r.Length), base(r.Out)
	switch r.DType {
	case graph.Float32:
		runningSum[float64](Slice[float32](out, n), lying[float32](r.In, n), r.Length, restarts)
	case graph.Float64:
		runningSum[float64](Slice[float64](out, n), lying[float64](r.In, n), r.Length, restarts)
	default:
		runningSum[int64](Slice[int64](out, n), lying[int64](r.In, n), r.Length, restarts)
	}
	return nil
}

// runningSum is the twin of gpu/kernels/running_sum.cu. Each block is summed alone, and then given the running sum of
// the blocks before it, so no chain of additions is longer than a block and the error does not grow with the length.
func runningSum[Sum, T Number](out, in []T, length int, restarts []bool) {
	if _, exact := any(Sum(0)).(int64); restarts == nil && (length <= block || len(in) >= 16*length && (exact || unsafe.Sizeof(in[0]) == 4)) {
		// There are rows enough for the cores, and a row's errors are small beside the result's own rounding.
		inRows(len(in)/length, length, func(from, to int) {
			for row := from; row < to; row++ {
				accumulate[Sum](out[row*length:][:length], in[row*length:])
			}
		})
		return
	}
	blocks := ceil(len(in), block)
	totals, restarted := make([]Sum, blocks), make([]bool, blocks)
	unbroken := make([]int, blocks) // how many of a block's elements precede its first restart
	inPieces(len(in), block, func(start, end int) {
		var sum Sum
		head := end
		for i, n, column := start, 0, start%length; i < end; i, column = i+n, (column+n)%length {
			if column == 0 || restarts != nil && restarts[column] {
				head = min(head, i)
			}
			if n = min(end-i, length-column); restarts != nil {
				if next := slices.Index(restarts[column+1:column+n], true); next >= 0 {
					n = next + 1
				}
			}
			sum = accumulate[Sum](out[i:i+n], in[i:])
		}
		totals[start/block], restarted[start/block], unbroken[start/block] = sum, head < end, head-start
	})
	if blocks == 1 {
		return
	}
	runningSum[Sum](totals, totals, blocks, restarted)
	inPieces(len(in), block, func(start, _ int) {
		for i := range unbroken[start/block] {
			out[start+i] = T(totals[start/block-1] + Sum(out[start+i]))
		}
	})
}

// accumulate writes running sums from zero, and returns the last.
func accumulate[Sum, T Number](out, in []T) (sum Sum) {
	for i, v := range in[:len(out)] {
		sum += Sum(v)
		out[i] = T(sum)
	}
	return sum
}

// SumsDown reports whether SumDown takes columns of a height. It adds in turn, so it takes those that runningSum would.
func (Backend) SumsDown(d graph.DType, height, width int) bool {
	return width >= simd.Granule/2 && (height <= block || d != graph.Float64 && width >= simd.Granule)
}

// SumDown adds each row of a strip of columns to the one below, a few rows at a time, in the wider type of runningSum.
func (Backend) SumDown(in, out *graph.Node) error {
	evidence.Note(label())
	a, step := matrixOf(in)
	height, width, wide := in.Shape[1], in.Shape[2], graph.Int64
	if in.DType.IsFloat() {
		wide = graph.Float64
	}
	z, sum, work := matrix{first(out), a.size, width, 1}, sumOf(wide), in.Len()
	strip := roundUp(ceil(width, max(ceil(width, block), ceil(workers(work), in.Shape[0]))), simd.Granule)
	strips, together := ceil(width, strip), min(2*block/strip, height)
	return atBenches(in.Shape[0]*strips, work, func(w *bench, task int) {
		batch, left := task/strips, task%strips*strip
		a := matrix{unsafe.Add(a.p, batch*step), a.size, a.down, 1}
		columns, narrow, sums := min(strip, width-left), w.space(0, 8*together*strip), w.space(1, 8*(together+1)*strip)
		clear(Slice[uint64](narrow, together*strip)) // the idle lanes may hold subnormals, which are slow
		clear(Slice[uint64](sums, strip))            // the row above the first
		for top := 0; top < height; top += together {
			rows := min(together, height-top)
			gather(narrow, strip, a.from(top, left), rows, columns)
			change(sum.at(sums, strip), wide, narrow, in.DType, rows*strip)
			for row := range rows {
				sum.run(strip, wide, sum.at(sums, (row+1)*strip), sum.at(sums, row*strip), sum.at(sums, (row+1)*strip), nil)
			}
			change(narrow, in.DType, sum.at(sums, strip), wide, rows*strip)
			gather(z.from(batch*height+top, left).p, width, matrix{narrow, a.size, strip, 1}, rows, columns)
			sum.copy(sums, sum.at(sums, rows*strip), strip)
		}
	})
}

// Put moves columns to distinct places.
func (Backend) Put(r *graph.Rows, width int) error {
	evidence.Note(label())
	if r.DType.Size() == 4 {
		put[uint32](r, width)
	} else {
		put[uint64](r, width)
	}
	return nil
}

func put[T any](r *graph.Rows, width int) {
	in, places, out := lying[T](r.In, r.Count*r.Length), lying[int](r.Guide, r.Length), Slice[T](base(r.Out), r.Count*width)
	inPieces(len(in), taskSize, func(start, end int) {
		row, column := start/r.Length, start%r.Length
		for _, v := range in[start:end] {
			if place := places[column]; place >= 0 {
				out[row*width+place] = v
			}
			if column++; column == r.Length {
				row, column = row+1, 0
			}
		}
	})
}
