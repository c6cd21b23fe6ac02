package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// ValueAtRisk returns the loss that is exceeded in only 1-confidence of the outcomes, which are profits, along the last
// axis. A loss is positive. It interpolates between outcomes as NumPy's quantile does, and a NaN among them gives NaN.
func ValueAtRisk(profits *tensor.Tensor, confidence float64) *tensor.Tensor {
	return outcomes("ValueAtRisk", profits, confidence).Quantile(1-confidence, -1).Neg()
}

// ExpectedShortfall returns the mean loss in the worst 1-confidence of the outcomes. The outcome on the edge of that
// tail counts by the fraction of it that is inside, which keeps the measure coherent. It is never below ValueAtRisk.
func ExpectedShortfall(profits *tensor.Tensor, confidence float64) *tensor.Tensor {
	x := outcomes("ExpectedShortfall", profits, confidence)
	n, sorted := x.Dim(-1), x.Sort(-1).As(tensor.Float64)
	size := (1 - confidence) * float64(n)
	count := int(math.Ceil(size))
	// Measured from the edge, equal outcomes give exactly their own value, and the edge's fraction drops out.
	edge := sorted.Index(-1, count-1)
	mean := sorted.Slice(-1, 0, count).Sub(edge.Unsqueeze(-1)).Sum(-1).Div(size).Add(edge)
	return tensor.Where(sorted.Index(-1, n-1).IsNaN(), math.NaN(), mean.Neg()).As(x.DType())
}

// TailErrors returns the standard errors of ValueAtRisk and ExpectedShortfall, if the outcomes are independent. They
// are large-sample formulas, and want some dozens of outcomes in the tail.
func TailErrors(profits *tensor.Tensor, confidence float64) (valueAtRisk, shortfall *tensor.Tensor) {
	x := outcomes("TailErrors", profits, confidence).Detach()
	tail, n := 1-confidence, float64(x.Dim(-1))
	// The share of outcomes that falls in the true tail is binomial. The quantile's slope turns its error into money.
	shareError := math.Sqrt(tail * confidence / n)
	low, high := max(tail-2*shareError, 0), min(tail+2*shareError, 1)
	valueAtRisk = x.Quantile(high, -1).Sub(x.Quantile(low, -1)).Mul(shareError / (high - low))
	beyond := x.Quantile(tail, -1).Unsqueeze(-1).Sub(x).ReLU()
	return valueAtRisk, beyond.Std(1, -1).Div(tail * math.Sqrt(n))
}

func outcomes(op string, profits *tensor.Tensor, confidence float64) *tensor.Tensor {
	if !(confidence >= 0.5 && confidence < 1) {
		fail(op, "the confidence is %v; it must be from 0.5 to below 1, such as 0.99 for the worst 1%%", confidence)
	}
	if profits = series(op, profits); profits.Dim(-1) == 0 {
		fail(op, "shape %v has no outcomes along its last axis", profits.Shape())
	}
	return profits
}
