package tensor

import (
	"unsafe"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// inRangeOp is graph.FromEitherEnd without the negative indices. The CPU looks first, and needs neither.
var inRangeOp = &graph.Op{Name: "in_range", CUDA: "in_range($a, $b, $c)", Header: "in_range.cuh"}

// looksAtOnce reports whether operands on a backend are checked by reading them, which a card is not made to wait for.
func looksAtOnce(b graph.Backend) bool {
	return deviceOf(b) == CPU || deviceOf(b) == Sim && graph.Observed() == nil
}

// InRange returns integers as Int64, and insists that they are from 0 to size-1; op is the name for the error to give.
//
// It does not wait for a card. There the check is part of whichever kernel uses the result. A bad index counts as 0, and
// the next read of a tensor on that card, or Synchronize, panics, in whichever goroutine. Select and Gather do the same.
func (t *Tensor) InRange(op string, size int) *Tensor {
	v := t.capture(op)
	if v.DType.IsFloat() || v.DType == graph.Bool {
		fail(op, "the indices are %v, not integers; convert them with As(tensor.Int64)", v.DType)
	}
	return v.within(op, inRangeOp, size, func(i int) {
		if i < 0 || i >= size {
			fail(op, "%w", cuda.OutOfRange(int64(i), int64(size)))
		}
	})
}

// within returns integers as Int64s from 0 to size-1. Where it can look at them now it gives the extremes to refuse.
func (v value) within(op string, guard *graph.Op, size int, refuse func(i int)) *Tensor {
	// Stored, since a kernel also computes for the lanes past the end of a row, and there a load gives 0, which is in range.
	index := v.tensor().Eval().As(Int64)
	if v.Len() == 0 {
		return index
	}
	if size < 1 {
		refuse(0) // as it would any other
	}
	if looksAtOnce(v.Backend) {
		elements, err := graph.Fetch(v.Node)
		check(op, err)
		numbers := cpu.Slice[int64](unsafe.Pointer(&elements[0]), len(elements)/8)
		if v.DType != graph.Int64 {
			numbers = converted[int64](op, elements, v.Node, graph.Int64)
		}
		low, high := cpu.Extremes(numbers)
		refuse(int(low))
		refuse(int(high))
		if deviceOf(v.Backend) == CPU && low < 0 {
			return Where(index.Lt(0), index.Add(size), index)
		}
	}
	if deviceOf(v.Backend) == CPU {
		return index
	}
	var record driver.Ptr
	if gpu, ok := v.Backend.(*cuda.Backend); ok { // and not a rehearsal
		var err error
		record, err = gpu.RangeRecord(op)
		check(op, err)
	}
	number := func(n uint64) *graph.Node { return graph.Constant(v.Backend, graph.Int64, nil, n) }
	checked := graph.Apply(guard, graph.Int64, v.Shape, index.capture(op).Node, number(uint64(size)), number(uint64(record)))
	return value{Node: checked, mode: v.mode}.tensor()
}
