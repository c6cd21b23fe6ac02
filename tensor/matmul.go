package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// MatMul returns the matrix product t·x. Axes before the last two are a batch, and broadcast. A vector counts as a row
// on the left and a column on the right, and that axis is dropped from the result. 16-bit floats are summed
// in Float32, on a GPU's tensor cores. Float32 uses those only after AllowTF32.
func (t *Tensor) MatMul(x *Tensor) *Tensor {
	left, right := t.capture("MatMul"), x.capture("MatMul")
	sameDevice("MatMul", left.Node, right.Node)
	if len(left.Shape) == 0 || len(right.Shape) == 0 {
		fail("MatMul", "%v × %v: a scalar has no matrix product; use Mul", left.Shape, right.Shape)
	}
	dtype := sumType(promote(left.DType, right.DType))
	a, b := left.cast(dtype), right.cast(dtype)
	if !fuses(a.Backend, dtype) {
		a, b = a.widen(), b.widen()
	}
	if len(a.Shape) == 1 {
		a = a.reshape([]int{1, a.Shape[0]})
	}
	if len(b.Shape) == 1 {
		b = b.reshape([]int{b.Shape[0], 1})
	}
	aBatch, m, k := splitMatrix(a.Shape)
	bBatch, inner, n := splitMatrix(b.Shape)
	if k != inner {
		fail("MatMul", "%v × %v: inner sizes %d and %d differ", left.Shape, right.Shape, k, inner)
	}
	batch := broadcast("MatMul's batch", aBatch, bBatch)
	shape := slices.Clone(batch)
	if len(left.Shape) > 1 {
		shape = append(shape, m)
	}
	if len(right.Shape) > 1 {
		shape = append(shape, n)
	}
	checkShape("MatMul", shape)

	if count := graph.Count(batch); len(bBatch) == 0 {
		a = a.reshape([]int{count * m, k}) // a batch against one matrix is one tall product
	} else {
		a = a.expand(slices.Concat(batch, []int{m, k})).reshape([]int{count, m, k})
		b = b.expand(slices.Concat(batch, []int{k, n})).reshape([]int{count, k, n})
	}
	return product(a, b).reshape(shape).cast(dtype).tensor()
}

func splitMatrix(shape []int) (batch []int, rows, columns int) {
	last := len(shape) - 1
	return shape[:last-1], shape[last-1], shape[last]
}

// fuses reports whether a device multiplies floats of a type as they are, and can fuse Linear in it.
func fuses(b graph.Backend, d graph.DType) bool {
	fuser, ok := b.(graph.Fuser)
	return ok && fuser.FusesProducts(d)
}

// product multiplies two matrices, or two batches of one length.
func product(a, b value) value {
	tf32 := (a.mode | b.mode) & allowingTF32
	return record("MatMul", multiplied(a.Node, b.Node, tf32 != 0), []value{a, b}, keepOperands, rules(keepOperands,
		func(s step) *Tensor { return s.g.marked(tf32).MatMul(s.b.T()) },
		func(s step) *Tensor { return s.a.T().MatMul(s.g.marked(tf32)) }).back(2, DType(a.DType)))
}

// multiplied is product without its history.
func multiplied(a, b *graph.Node, tf32 bool) *graph.Node {
	if _, _, k := splitMatrix(a.Shape); k == 1 && a.DType.IsFloat() {
		// An outer product has nothing to stage. Adding 0 turns -0 into 0, as a longer sum would.
		return value{Node: a}.tensor().Mul(value{Node: b}.tensor()).Add(0).Eval().value.Node
	}
	out, _, err := graph.MatMul(a, b, graph.Finish{TF32: tf32})
	check("MatMul", err)
	return out
}

// marked returns t in some more modes.
func (t *Tensor) marked(m mode) *Tensor {
	if m == 0 {
		return t
	}
	v := t.capture("MatMul")
	v.mode |= m
	return v.tensor()
}
