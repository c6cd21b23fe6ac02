package bench

import (
	"fmt"
	"math"

	"github.com/weft/weft/finance"
	"github.com/weft/weft/tensor"
)

var quantitative = []workload{
	{name: "asian-option", gpu: 1 << 20, cpu: 1 << 15, prepare: asianOption},
	{name: "rolling-std", gpu: 4096, cpu: 256, bytes: floats(2 * seriesLength), prepare: rollingStd},
}

const asianSteps, seriesLength, rollingWindow = 252, 8192, 21

// asianOption prices a call on the mean of a year's daily prices, with its standard error, and waits for both.
func asianOption(paths int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	mc := finance.MonteCarlo{Model: finance.GBM(100, 0.05, 0, 0.2), Years: 1, Steps: asianSteps, Paths: paths}
	call := finance.Asian(finance.Call, 100)
	var e finance.Estimate
	work := func() *tensor.Tensor {
		e = mc.Price(call)
		return tensor.Full(e.Value)
	}
	return work, func(price *tensor.Tensor) error {
		// Other paths, corrected by the geometric mean's exact price, are some 30 times as precise.
		exact := finance.Option{Type: finance.Call, Spot: 100, Strike: 100, Years: 1, Rate: 0.05, Vol: 0.2}.GeometricAsianPrice(asianSteps)
		other := mc
		other.Seed++
		want := other.Price(call, finance.Control{Payoff: finance.GeometricAsian(finance.Call, 100), Price: exact})
		if !(math.Abs(e.Value-want.Value) < 4*e.StdErr && e.StdErr < 10/math.Sqrt(float64(paths))) {
			return fmt.Errorf("the price is %v, and should be %v", e, want)
		}
		onCPU := mc
		onCPU.Maker = tensor.On(tensor.CPU)
		return sampled(1e-5, func(int) float64 { return total(onCPU.Payoffs(call)) / float64(paths) })(price)
	}
}

func rollingStd(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x := tensor.Randn(rows, seriesLength).Eval()
	const whole = seriesLength - rollingWindow + 1 // the windows in a row that are not NaN
	check := sampled(1e-6, func(i int) float64 {
		window := x.Index(0, i/whole).Slice(0, i%whole, i%whole+rollingWindow)
		mean, squares := total(window)/rollingWindow, 0.0
		for _, v := range window.Float64s() {
			squares += (v - mean) * (v - mean)
		}
		return math.Sqrt(squares / (rollingWindow - 1))
	})
	return func() *tensor.Tensor { return finance.RollingStd(x, rollingWindow) },
		func(std *tensor.Tensor) error { return check(std.Slice(1, rollingWindow-1, seriesLength)) }
}
