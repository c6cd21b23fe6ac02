package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/evidence"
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
		inPieces(len(in), max(1, taskSize/length)*length, func(start, end int) {
			for ; start < end; start += length {
				accumulate[Sum](out[start:][:length], in[start:])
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
