package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// Curve gives the zero rate for each time. It is compounded as the Flows that use it say.
type Curve func(years *tensor.Tensor) *tensor.Tensor

// ZeroCurve joins zero rates at some times, in rising order, with straight lines, and is flat beyond the ends. rates is
// a slice or a 1-D tensor; a gradient in it gives the key-rate sensitivities.
func ZeroCurve(years []float64, rates any) Curve {
	known := inputsFor("ZeroCurve", rates).convert("the rates", rates)
	if len(years) == 0 || known.Rank() != 1 || known.Len() != len(years) {
		fail("ZeroCurve", "%d times, and rates of shape %v: there must be a rate for each time, and at least one", len(years), known.Shape())
	}
	for i, t := range years {
		if math.IsNaN(t) || math.IsInf(t, 0) || i > 0 && t <= years[i-1] {
			fail("ZeroCurve", "time %d is %v; the times must be finite, and each above the last", i, t)
		}
	}
	years = append([]float64{}, years...)
	return func(t *tensor.Tensor) *tensor.Tensor {
		knots := known.To(t.Device()).As(t.DType())
		rate := knots.Index(0, 0)
		for i := 1; i < len(years); i++ {
			passed := t.Sub(years[i-1]).Div(years[i]-years[i-1]).Clamp(0, 1)
			rate = rate.Add(passed.Mul(knots.Index(0, i).Sub(knots.Index(0, i-1))))
		}
		return rate
	}
}
