package cpu

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// FindsTrue reports whether FindTrue gives indices along so many axes.
func (Backend) FindsTrue(rank int) bool { return rank > 0 }

// FindTrue returns the indices of a mask's true elements.
func (b Backend) FindTrue(mask *graph.Node, shape []int) (*graph.Node, error) {
	evidence.Note(label())
	bools, found, rank := Slice[uint8](first(mask), mask.Len()), make([]int, ceil(mask.Len(), taskSize)+1), len(shape)
	inPieces(len(bools), taskSize, func(start, end int) { found[start/taskSize+1] = bytes.Count(bools[start:end], []byte{1}) })
	for i := range found[1:] {
		found[i+1] += found[i]
	}
	out, err := graph.Alloc(b, graph.Int64, []int{last(found), rank})
	if err != nil {
		return nil, err
	}
	all := Slice[int](first(out), out.Len())
	inPieces(len(bools), taskSize, func(start, _ int) {
		rows := all[found[start/taskSize]*rank : found[start/taskSize+1]*rank]
		// Every position is written, and only a true one is kept: a branch would often be mispredicted.
		for i, n := start, 0; n < len(rows); i++ {
			rows[n] = i
			n += int(bools[i]) * rank
		}
		if rank > 1 {
			unravel(rows, shape)
		}
	})
	return out, nil
}

// unravel replaces the rising row-major positions at the start of some rows by their indices in a shape. It divides
// only when one has left the last axis of the one before.
func unravel(rows, shape []int) {
	end := len(shape) - 1
	outer, start, stop := make([]int, end), 0, 0
	for ; len(rows) > 0; rows = rows[end+1:] {
		position := rows[0]
		if position >= stop {
			rest := position / shape[end]
			start, stop = rest*shape[end], (rest+1)*shape[end]
			for axis := end - 1; axis >= 0; axis-- {
				rest, outer[axis] = rest/shape[axis], rest%shape[axis]
			}
		}
		for axis, i := range outer { //nolint:staticcheck // too few to be worth a call to copy
			rows[axis] = i
		}
		rows[end] = position - start
	}
}

// Locates reports whether Locate has its vector loops. Its twin is the composed form of ArgMax.
func (Backend) Locates() bool { return Vectors != simd.Plain }

// Locate finds each row's first extreme.
func (Backend) Locate(op *graph.Op, in, out *graph.Node) error {
	evidence.Note(label())
	switch in.DType {
	case graph.Float32:
		return locateIn[float32](op, in, out)
	case graph.Float64:
		return locateIn[float64](op, in, out)
	}
	return locateIn[int64](op, in, out)
}

// locateIn folds a few pieces of a row, and then their extremes. So only one piece is searched, an element at a time.
func locateIn[T Number](op *graph.Op, in, out *graph.Node) error {
	a, _ := matrixOf(in)
	length, found, fold := last(in.Shape), Slice[int](first(out), out.Len()), Vectors.Fold(op.Name, in.DType)
	piece := max(128, ceil(length, 128))
	whole, pieces := length/piece, ceil(length, piece)
	locate := func(w *bench, row, rows int) {
		for i := row; i < row+rows; i++ {
			x, extremes := Slice[T](a.from(i, 0).p, length), Slice[T](w.note(0), pieces)
			if length > cachedRow {
				inPieces(whole*piece, piece, func(start, _ int) {
					fold(unsafe.Pointer(&extremes[start/piece]), unsafe.Pointer(&x[start]), 0, 1, piece*a.size)
				})
			} else if whole > 0 {
				fold(w.note(0), unsafe.Pointer(&x[0]), piece*a.size, whole, piece*a.size)
			}
			if whole < pieces {
				fold(unsafe.Pointer(&extremes[whole]), unsafe.Pointer(&x[whole*piece]), 0, 1, length%piece*a.size)
			}
			best := extremes[0]
			if pieces > 1 {
				fold(w.note(1), w.note(0), 0, 1, pieces*a.size)
				best = *(*T)(w.note(1))
			}
			start := search(extremes, best) * piece
			found[i] = start + search(x[start:], best)
		}
	}
	if length > cachedRow { // the cores share each row
		locate(new(bench), 0, len(found))
		return nil
	}
	return inBands(len(found), length, 4*rowsTogether(length), locate)
}

// search returns the first place of a number that is there. Any NaN counts as any other.
func search[T Number](x []T, v T) int {
	if isNaN(v) {
		return slices.IndexFunc(x, isNaN)
	}
	return slices.Index(x, v)
}
