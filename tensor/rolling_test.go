package tensor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// eachWindow takes every window by itself, in two passes.
func eachWindow(x []float64, length, window, least, correction int) (sums, means, stds []float64) {
	for i := range x {
		held := x[i-min(i%length, window-1) : i+1]
		n, sum, squares := 0.0, 0.0, 0.0
		for _, v := range held {
			if v-v == 0 {
				n, sum = n+1, sum+v
			}
		}
		for _, v := range held {
			if v-v == 0 {
				squares += (v - sum/n) * (v - sum/n)
			}
		}
		std := math.Sqrt(squares / (n - float64(correction)))
		if n < float64(least) {
			sum, std = math.NaN(), math.NaN()
		} else if n <= float64(correction) {
			std = math.NaN()
		}
		sums, means, stds = append(sums, sum), append(means, sum/n), append(stds, std)
	}
	return sums, means, stds
}

func TestRollingMatchesEachWindowAlone(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for i, c := range [][3]int{ // rows, length and window, on either side of each change of method
			{1, 1, 1}, {700, 3, 2}, {3, 50, 1}, {3, 50, 8}, {2, 100, 9}, {40, 61, 10}, {2, 2500, 21}, {3, 900, 256}, {3, 901, 257},
			{2, 30, 500}, {2, 1900, 1457}, {2, 1900, 1458}, {5, 700, 300}, {1, 5000, 700}, {2, 3000, 2500},
			{3, 700, math.MaxInt32}, // this takes 64-bit indices
		} {
			rows, length, window := c[0], c[1], c[2]
			x := make([]float64, rows*length)
			for j := range x {
				x[j] = float64(float32(100 + random.NormFloat64()))
				switch gap := j % 1400; {
				case i%3 == 0:
				case random.IntN(2*window+5) == 0, gap > 40 && gap < 380:
					x[j] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[j%3]
				case random.IntN(500) == 0:
					x[j] = 0x1p60
				}
			}
			for _, least := range []int{window, window / 2 * (i % 2)} {
				sums, means, stds := eachWindow(x, length, window, least, i%2)
				for d, tolerance := range map[tensor.DType]float64{tensor.Float32: 1e-7, tensor.Float64: 1e-11} {
					series := tensor.Of(d).New(x, rows, length)
					near(t, fmt.Sprint("sum ", c, least, d), series.RollingSum(window, least), tolerance, sums...)
					near(t, fmt.Sprint("mean ", c, least, d), series.RollingMean(window, least), tolerance, means...)
					near(t, fmt.Sprint("std ", c, least, d), series.RollingStd(window, least, i%2), tolerance, stds...)
				}
			}
		}
	})
}

func TestRollingForgetsAnOutlier(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, window := range []int{3, 10, 300} {
			x := slices.Repeat([]float32{0.1}, 400)
			x[37] = 1e30
			std := tensor.New(x).RollingStd(window, window, 1)
			near(t, "while it is in", std.Slice(0, 36+window, 37+window).Div(1e30), 1e-6, 1/math.Sqrt(float64(window)))
			near(t, "once it has left", std.Slice(0, 37+window, 400).Max(), 0, 0)
		}
		tiny := tensor.New([]float32{1e-30, 3e-30, 7e-30}).RollingStd(2, 2, 0)
		near(t, "small is not zero", tiny.Mul(1e30), 1e-6, math.NaN(), 1, 2)
		near(t, "a transposed view of integers", tensor.New([][]int{{1, 5}, {3, 9}}).T().RollingMean(2, 1), 0, 1, 2, 5, 7)
		near(t, "no elements", tensor.Zeros(2, 0).RollingStd(3, 3, 1), 0)
	})
}

// A test for look-ahead compares results bit for bit.
func TestRollingDoesNotDependOnWhatFollows(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		x := tensor.Of(tensor.Float64).Randn(16500).Eval()
		for _, window := range []int{2, 21, 64, 65} {
			whole := x.RollingStd(window, window, 1)
			for _, n := range []int{window, window + 1, window + 15, window + 16, window + 40, 16385, 16411} {
				got, want := x.Slice(0, 0, n).RollingStd(window, window, 1), whole.Slice(0, 0, n)
				near(t, fmt.Sprintf("%d elements in windows of %d", n, window), got, 0, want.Float64s()...)
			}
		}
	})
}

func TestRollingGradients(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		m := tensor.Of(tensor.Float64)
		weights, missing := m.Rand(2, 7), m.Arange(7).Eq(3)
		for name, f := range map[string]func(x *T) *T{
			"sum":  func(x *T) *T { return x.RollingSum(3, 3) },
			"mean": func(x *T) *T { return x.RollingMean(3, 2) },
			"std":  func(x *T) *T { return x.RollingStd(4, 3, 1) },
		} {
			loss := func(x *T) *T {
				y := f(tensor.Where(missing, math.NaN(), x))
				return tensor.Where(y.IsNaN(), 0, y).Pow(2).Mul(weights).Sum()
			}
			x := m.Randn(2, 7).Eval()
			if err := tensor.CheckGrad(func(in []*T) *T { return loss(in[0]) }, x); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if tensor.DefaultDevice() == tensor.Sim {
				continue
			}
			direction := m.Randn(2, 7).Eval()
			slope := func(by float64) *T {
				moved := x.Add(direction.Mul(by)).RequireGrad()
				return tensor.Grad(loss(moved), moved)[0]
			}
			near(t, name+", twice", tensor.HVP(loss, x, direction), 1e-6, slope(1e-5).Sub(slope(-1e-5)).Div(2e-5).Float64s()...)
		}
	})
}

func TestRollingRefuses(t *testing.T) {
	x := tensor.On(tensor.CPU).Ones(5)
	for want, f := range map[string]func(){
		"the window is 0":        func() { x.RollingSum(0, 0) },
		"the minimum count is 4": func() { x.RollingMean(3, 4) },
		"the correction is -1":   func() { x.RollingStd(3, 3, -1) },
		"a single number":        func() { x.Sum().RollingStd(3, 3, 1) },
	} {
		if err := tensor.Catch(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
