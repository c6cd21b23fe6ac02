package tensor

import (
	"math"
	"math/bits"
	"slices"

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
//
// It does not wait for a card. There, bad weights are reported later, as InRange says that a bad index is.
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
	keys := m.Of(Float64).Rand(checkShape("Perm", []int{n})...).Mul(1 << 53).As(Int64) // exactly; and shorter keys sort faster
	return keys.value.order("Perm", 0, graph.Order{Bits: 54}).As(DType(d))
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
	greatest := Where(w.Ge(0), w, math.NaN()).Max(last).Unsqueeze(last)
	// As integers, the weights have running sums that do not depend on the order of the additions. NaN becomes 0, so the
	// total is 0 in just those rows that have a negative, infinite or NaN weight, or only zeros.
	sums := w.Div(greatest).Mul(math.Ldexp(1, 62-bits.Len(uint(size)))).As(Int64).CumSum(last)
	total := sums.Slice(last, size-1, size)
	if looksAtOnce(v.Backend) || n == 0 && graph.Observed() == nil { // with no draws, no kernel would look
		bad, err := graph.Fetch(total.Eq(0).value.Node)
		if check(op, err); slices.Contains(bad, 1) {
			check(op, graph.ErrWeights)
		}
	}
	targets := m.Of(Float64).Rand(shape...).Mul(total).As(Int64).Minimum(total.Sub(1)).Eval()
	return sums.value.search(op, targets).As(DType(d)).Eval()
}

// search counts the running sums in each row of v that do not exceed each of the row's targets. The last always does.
func (v value) search(op string, targets *Tensor) *Tensor {
	found, err := graph.Search(v.Node, targets.value.Node)
	if check(op, err); found != nil {
		return fresh(found)
	}
	last := len(v.Shape) - 1
	size, count := v.Shape[last], Like(targets).Zeros(targets.Shape()...)
	for stride := 1 << bits.Len(uint(size-1)) / 2; stride > 0; stride /= 2 {
		probe := v.gather(op, last, count.Add(stride-1).Minimum(size-1), mayRepeat).tensor()
		count = Where(probe.Le(targets), count.Add(stride), count)
	}
	return count
}
