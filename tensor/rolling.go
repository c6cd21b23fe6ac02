package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// RollingSum returns, for each element, the sum of the window of so many along the last axis that ends there. As in
// pandas, NaN and infinities count as missing, and a window with fewer than minCount elements present gives NaN.
//
// A result is computed, in float64, from its own window alone: an outlier leaves no rounding error behind it. The cost
// does not grow with a long window.
func (t *Tensor) RollingSum(window, minCount int) *Tensor {
	w := graph.Window{Size: window, Least: minCount, Correction: graph.WindowSum}
	return t.rolling("RollingSum", w, func(s step) *Tensor {
		return Where(s.a.IsFinite(), passBack(Where(s.y.IsNaN(), 0, s.g), window), 0)
	})
}

// RollingMean is RollingSum for the mean of the elements that are present.
func (t *Tensor) RollingMean(window, minCount int) *Tensor {
	w := graph.Window{Size: window, Least: minCount, Correction: graph.WindowMean}
	return t.rolling("RollingMean", w, func(s step) *Tensor {
		present := s.a.IsFinite()
		return Where(present, passBack(Where(s.y.IsNaN(), 0, s.g).Div(orOne(present.As(s.g.DType()).RollingSum(window, 0))), window), 0)
	})
}

// RollingStd is RollingSum for the standard deviation, whose divisor is the number present less correction. Equal
// elements give exactly 0, and there the gradient is 0.
func (t *Tensor) RollingStd(window, minCount, correction int) *Tensor {
	if correction < 0 {
		fail("RollingStd", "the correction is %d; give 0 to divide by n or 1 to divide by n-1", correction)
	}
	w := graph.Window{Size: window, Least: minCount, Correction: correction}
	return t.rolling("RollingStd", w, func(s step) *Tensor {
		// Window i gives its element j the share g·(x_j - mean) / ((n - correction)·std), which is two sums over windows.
		x, varies, present := s.a.As(Float64), s.y.Gt(0), s.a.IsFinite()
		count := present.As(Float64).RollingSum(window, 0)
		weight := Where(varies, s.g, 0).Div(Where(varies, count.Sub(correction), 1).Mul(Where(varies, s.y, 1)))
		mean := Where(varies, x.RollingMean(window, 0), 0)
		return Where(present, Where(present, x, 0).Mul(passBack(weight, window)).Sub(passBack(weight.Mul(mean), window)), 0)
	})
}

func (t *Tensor) rolling(op string, w graph.Window, back rule) *Tensor {
	v := t.capture(op)
	switch {
	case len(v.Shape) == 0:
		fail(op, "a single number has no axis for a window to slide along")
	case w.Size < 1 || w.Size > math.MaxInt32:
		fail(op, "the window is %d; it must be from 1 to %d", w.Size, math.MaxInt32)
	case w.Least < 0 || w.Least > w.Size:
		fail(op, "the minimum count is %d; it must be from 0 to the window, %d", w.Least, w.Size)
	}
	w.Correction = min(w.Correction, w.Size)
	result := floatType(v.DType)
	if v.DType.IsFloat() {
		v = v.cast(result.Class())
	} else {
		v = v.cast(graph.Float64) // Float32 would merge integers above 2^24
	}
	out, err := graph.Roll(v.Node, w)
	check(op, err)
	const kept = keepOperands | keepResult
	return record(op, out, []value{v}, kept, rules(kept, back).back(1, DType(v.DType))).cast(result).tensor()
}

// passBack gives each element the sum of the gradients of the windows that hold it. One that is not finite is no
// missing value, so it is kept in sight.
func passBack(g *Tensor, window int) *Tensor {
	return Where(g.IsFinite(), g.Flip(-1).RollingSum(window, 0).Flip(-1), g)
}
