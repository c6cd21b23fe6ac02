package tensor

import (
	"math"
	"math/bits"

	"github.com/weft/weft/tensor/internal/graph"
)

// These draws are made from uniforms by exact arithmetic, so a seed gives the same result on every device.

// RandInt returns an Int64 tensor of uniform integers from low up to, but not including, high.
func RandInt(low, high int, shape ...int) *Tensor { return Maker{}.RandInt(low, high, shape...) }

// Perm returns the Int64 numbers 0 to n-1 in random order.
func Perm(n int) *Tensor { return Maker{}.Perm(n) }

// Shuffle returns t with its slices along an axis in random order. To shuffle several tensors alike, Select from each
// by one Perm.
func (t *Tensor) Shuffle(axis int) *Tensor {
	v := t.capture("Shuffle")
	axis = checkAxis("Shuffle", axis, v.Shape)
	return v.lookUp("Shuffle", axis, On(t.Device()).Perm(v.Shape[axis]), distinct).tensor()
}

// Categorical draws n Int64 positions along the last axis of weights, independently, each with a probability in
// proportion to its weight. Any axes before the last are a batch. For logits, give their Softmax.
func Categorical(weights *Tensor, n int) *Tensor { return Maker{}.Categorical(weights, n) }

// RandInt is the package's RandInt with m's choices.
func (m Maker) RandInt(low, high int, shape ...int) *Tensor {
	_, d := m.choose("RandInt", graph.Int64)
	if low >= high || uint(high-low) > 1<<40 { // a uniform has 53 bits, so a wider range would be visibly uneven
		fail("RandInt", "from %d up to %d: the range must hold from 1 to 2^40 integers", low, high)
	}
	return m.Of(Float64).Rand(checkShape("RandInt", shape)...).Mul(high - low).As(Int64).Add(low).As(DType(d))
}

// Perm is the package's Perm with m's choices.
func (m Maker) Perm(n int) *Tensor {
	_, d := m.choose("Perm", graph.Int64)
	return m.Of(Float64).Rand(checkShape("Perm", []int{n})...).ArgSort(0).As(DType(d))
}

// Categorical is the package's Categorical with m's generator and type. The result is on the weights' device.
func (m Maker) Categorical(weights *Tensor, n int) *Tensor {
	const op = "Categorical"
	v := weights.capture(op)
	m = m.On(weights.Device())
	_, d := m.choose(op, graph.Int64)
	last := len(v.Shape) - 1
	if last < 0 || v.Shape[last] == 0 {
		fail(op, "weights of shape %v have nothing along their last axis to choose from", v.Shape)
	}
	size, shape := v.Shape[last], checkShape(op, resized(v.Shape, last, n))
	w := value{Node: v.Node}.tensor().Eval().As(Float64)
	greatest := w.Max(last).Unsqueeze(last)
	if w.Ge(0).And(greatest.Gt(0)).And(greatest.IsFinite()).All().Item() == 0 {
		fail(op, "weights must be finite and not negative, with one above 0 in each row; for logits, give their Softmax")
	}
	// As integers, the weights have running sums that do not depend on the order of the additions.
	sums := w.Div(greatest).Mul(math.Ldexp(1, 62-bits.Len(uint(size)))).As(Int64).CumSum(last)
	total := sums.Slice(last, size-1, size)
	target := m.Of(Float64).Rand(shape...).Mul(total).As(Int64).Minimum(total.Sub(1)).Eval()

	// A binary search counts the sums that do not exceed the target. The last always does.
	count := m.Of(Int64).Zeros(shape...)
	for stride := 1 << bits.Len(uint(size-1)) / 2; stride > 0; stride /= 2 {
		probe := sums.value.gather(op, last, count.Add(stride-1).Minimum(size-1), mayRepeat).tensor()
		count = Where(probe.Le(target), count.Add(stride), count)
	}
	return count.As(DType(d)).Eval()
}
