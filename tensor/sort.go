package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// sortKeyOp is the twin of gpu/kernels/sort_key.cuh, for a backend that does not make keys as it sorts.
var sortKeyOp = &graph.Op{Name: "sortKey", CUDA: "sort_key($a)", Header: "sort_key.cuh", CPU: graph.Loops{
	graph.Float32: loop1(sortKeys[int32](0x7f800000)), graph.Float64: loop1(sortKeys[int64](0x7ff0000000000000)),
}}

// sortKeys returns the loop for floats whose bits are read as a T, given those of infinity.
func sortKeys[T int32 | int64](infinity T) func(z []int64, bits []T) {
	magnitude := infinity | (infinity - 1)
	return func(z []int64, bits []T) {
		for i, b := range bits {
			switch size := b & magnitude; {
			case size > infinity:
				z[i] = int64(infinity) + 1
			case b < 0:
				z[i] = -int64(size)
			default:
				z[i] = int64(size)
			}
		}
	}
}

// order returns the positions that sort v along an axis: all, or at least the wanted ones. Unless o says how many bits the
// keys need, their type does.
func (v value) order(op string, axis int, o graph.Order) *Tensor {
	keys := value{Node: v.Node}.widen()
	switch {
	case o.Bits > 0:
	case v.DType.IsFloat():
		o.Bits = 8 * keys.DType.Size()
	case v.DType == graph.Uint8:
		o.Bits = 9
	default:
		o.Bits = 8 * v.DType.Size()
	}
	if _, ok := v.Backend.(graph.KeyMaker); !ok {
		if v.DType.IsFloat() {
			keys.Node = graph.Apply(sortKeyOp, graph.Int64, v.Shape, v.Node)
		}
		if o.Descending {
			keys, o.Descending = subOp.apply(gradient{}, -1, keys.tensor()).value, false // -key would overflow at the least
		}
	}
	last := len(v.Shape) - 1
	positions, err := graph.Sort(keys.moved(axis, last).Node, o)
	check(op, err)
	return value{Node: positions, mode: v.mode}.moved(last, axis).tensor()
}

// ArgSort returns the Int64 positions that put t in ascending order along an axis. Equal elements keep their order,
// and NaN comes last.
func (t *Tensor) ArgSort(axis int) *Tensor {
	v := t.capture("ArgSort")
	return v.order("ArgSort", checkAxis("ArgSort", axis, v.Shape), graph.Order{})
}

// Sort returns t in ascending order along an axis, with NaN last. For descending order, Flip it or use TopK.
func (t *Tensor) Sort(axis int) *Tensor {
	v := t.capture("Sort")
	axis = checkAxis("Sort", axis, v.Shape)
	if _, ok := v.Backend.(graph.KeyMaker); !ok || v.widen().DType != v.DType {
		return v.tensor().Eval().value.gather("Sort", axis, v.order("Sort", axis, graph.Order{}), distinct).tensor()
	}
	// Looking up the elements of a long row afterwards would take half as long as the sort.
	last := len(v.Shape) - 1
	rows := v.moved(axis, last)
	sorted, positions, err := graph.SortElements(rows.Node, graph.Order{Bits: 8 * v.DType.Size()}, rows.history != nil)
	check("Sort", err)
	shape := rows.Shape
	return rows.derive("Sort", sorted, func(g value) value { return g.scatter("Sort", last, fresh(positions), shape, distinct) }).moved(last, axis).tensor()
}

// TopK returns the k greatest elements along an axis, greatest first, and their Int64 positions. Of equal elements the
// earlier comes first, and NaN counts as greatest, as it does for Max.
func (t *Tensor) TopK(axis, k int) (values, positions *Tensor) {
	v := t.capture("TopK")
	if axis = checkAxis("TopK", axis, v.Shape); k < 0 || k > v.Shape[axis] {
		fail("TopK", "cannot take %d elements along axis %d of shape %v", k, axis, v.Shape)
	}
	check("TopK", graph.Eval(v.Node))
	// Both are stored, so that they do not keep the rest alive.
	positions = v.order("TopK", axis, graph.Order{Descending: true, Wanted: []graph.Ranks{{To: k}}}).Slice(axis, 0, k).Contiguous()
	return v.gather("TopK", axis, positions.Detach(), distinct).tensor().Eval(), positions
}

// Quantile returns the value below which a fraction q of the elements lie, along the given axes or all of them. It
// interpolates linearly between neighbours, as NumPy does. A NaN among the elements, or no elements, gives NaN.
func (t *Tensor) Quantile(q float64, axes ...int) *Tensor {
	if !(q >= 0 && q <= 1) {
		fail("Quantile", "q is %v; it must be from 0 to 1", q)
	}
	return t.along("Quantile", axes...).quantile(q)
}

// Median is Quantile(0.5): of an even number of elements, it is the mean of the middle two.
func (t *Tensor) Median(axes ...int) *Tensor { return t.along("Median", axes...).quantile(0.5) }

func (r reduction) quantile(q float64) *Tensor {
	if r.count == 0 {
		return r.input.tensor().Mean(r.axes...)
	}
	rows := r.rows().tensor().Eval().value
	last := len(rows.Shape) - 1
	rank, fraction := math.Modf(q * float64(r.count-1))
	wanted := []graph.Ranks{{From: int(rank), To: int(math.Ceil(rank+fraction)) + 1}, {From: r.count - 1, To: r.count}}
	order := rows.order(r.op, last, graph.Order{Wanted: wanted})
	ranked := func(rank int) *Tensor {
		return rows.gather(r.op, last, order.Slice(last, rank, rank+1), distinct).cast(graph.Float64).tensor()
	}
	result, greatest := ranked(int(rank)), ranked(r.count-1)
	if fraction > 0 {
		low, high := result, ranked(int(rank)+1)
		gap := high.Sub(low)
		// The first form is exact between equal neighbours; the second takes infinite ones.
		result = Where(gap.IsFinite(), low.Add(gap.Mul(fraction)), low.Mul(1-fraction).Add(high.Mul(fraction)))
	}
	d := floatType(r.input.DType)
	result = Where(greatest.IsNaN(), math.NaN(), result).As(DType(d)).Eval()
	return r.finish(result.value.reshape(r.totals), d)
}
