package tensor

import (
	"math"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// ArgMax returns the Int64 index of the greatest element along an axis: the first of them, or of the NaNs. Along several
// axes, or all if none is given, the index counts through them in row-major order.
func (t *Tensor) ArgMax(axes ...int) *Tensor { return t.along("ArgMax", axes...).position(maximumOp) }

// ArgMin is ArgMax for the least element.
func (t *Tensor) ArgMin(axes ...int) *Tensor { return t.along("ArgMin", axes...).position(minimumOp) }

func (r reduction) position(op *row) *Tensor {
	r.input.history = nil
	if kept := len(r.totals) - len(r.axes); slices.Equal(r.axes, allAxes(r.totals)[kept:]) {
		found, err := graph.Locate(&op.Op, r.input.widen().Node, r.count, r.totals[:kept])
		if check(r.op, err); found != nil {
			return value{Node: found, mode: r.input.mode}.tensor()
		}
	}
	line := slices.Repeat([]int{1}, len(r.totals))
	for _, axis := range r.axes {
		line[axis] = r.input.Shape[axis]
	}
	index := graph.Counting(r.input.Backend, line)
	if deviceOf(r.input.Backend) != CPU && r.input.DType.Size() <= 4 && r.count > 0 && r.count <= math.MaxInt32 {
		r.input.Node = graph.Apply(rankOp, graph.Int64, r.input.Shape, r.input.merit(op), index)
		return r.finish(r.extreme(minimumOp).cast(graph.Int32), graph.Int64) // the lower half
	}
	// With no room for both in one number, it takes two passes: for the extreme, and for the first place that holds it.
	r.input = Where(attains(r.input.tensor(), r.extreme(op).tensor()), fresh(index), r.count).value
	return r.finish(r.extreme(minimumOp), graph.Int64)
}

// merit returns integers that fit 32 bits, and are greater for the elements that op would rather keep.
func (v value) merit(op *row) *graph.Node {
	x := value{Node: v.Node}.widen().tensor()
	if !v.DType.IsFloat() {
		if op == minimumOp {
			x = subOp.apply(gradient{}, -1, x) // -x would overflow at the least
		}
		return x.value.Node
	}
	if op == minimumOp {
		x = x.Neg() // a NaN stays the greatest
	}
	return graph.Apply(sortKeyOp, graph.Int64, v.Shape, x.value.Node)
}

// rankOp packs a merit and an index into one number, which is least for the greatest merit and, among equals, for the first
// index. So a plain minimum carries the position along with the value. The CPU has graph.Locate instead.
var rankOp = &graph.Op{Name: "rank", CUDA: "(long long)(~Bits($a) << 32 | unsigned($b))"}
