package finance_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/dataset"
	"github.com/weft/weft/finance"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestStatisticsMatchPandas(t *testing.T) {
	want := references(t, "scipy_pandas")
	precisions(t, 5e-8, 1e-13, func(t *testing.T, m tensor.Maker, tolerance float64) {
		x := m.New(want("windows/x")).Expand(2, 1, 70)
		for name, got := range map[string]*T{
			"std":                    finance.RollingStd(x, 5),
			"population":             finance.RollingStd(x, 12, finance.MinCount(3), finance.DDOF(0)),
			"any count":              finance.RollingStd(x, 4, finance.MinCount(0)),
			"longer than the series": finance.RollingStd(x, 100, finance.MinCount(10), finance.DDOF(2)),
			"monthly vol":            finance.RollingVol(x, 5, finance.PeriodsPerYear(12)),
			"ewma":                   finance.EWMA(x, 0.94),
			"ewma of 20":             finance.EWMA(x, 0.5, finance.MinCount(20)),
			"riskmetrics":            finance.EWMAVol(m.New(want("windows/whole")).Expand(2, 70), 0.94, finance.Recursive()),
		} {
			if near(t, name, got, tolerance, slices.Repeat(want("windows/"+name), 2)...); got.DType() != x.DType() {
				t.Errorf("%s is %v", name, got.DType())
			}
		}
	})
}

func TestOilMatchesPandas(t *testing.T) {
	want := references(t, "scipy_pandas")
	withoutSim(t, func(t *testing.T) {
		p, err := finance.ReadPrices(dataset.WTI())
		if err != nil {
			t.Fatal(err)
		}
		if got := p.String(); got != `8321 prices from 1986-01-02 to 2019-01-03, from the column "DCOILWTICO"; 290 rows dropped, first line 34 (1986-02-17): no price (".")` {
			t.Error(got)
		}
		r := finance.LogReturns(p.Close)
		for name, got := range map[string]*T{"returns": r, "month": finance.RollingVol(r, 21), "two years": finance.RollingVol(r, 504), "ewma": finance.EWMAVol(r, 0.94)} {
			near(t, name, got.Step(0, 400), 1e-12, want("oil/"+name)...)
		}
		near(t, "tail", tensor.Stack(0, finance.ValueAtRisk(r, 0.975), finance.ExpectedShortfall(r, 0.975)), 1e-12, want("oil/tail")...)
	})
}

func TestSmallIsNotZeroAndZeroIsExact(t *testing.T) {
	precisions(t, 1e-7, 1e-7, func(t *testing.T, m tensor.Maker, tolerance float64) {
		spike := m.New(append([]float64{1000}, make([]float64, 12)...))
		near(t, "after the spike", finance.RollingStd(spike, 10).Slice(0, 10, 13), 0, 0, 0, 0)
		small := m.New(slices.Repeat([]float64{1e-8, -1.1e-8, 1.2e-8, -1.1e-8}, 3))
		near(t, "small", finance.RollingStd(small, 10, finance.DDOF(0)).Index(0, 9).As(tensor.Float64).Mul(1e8), tolerance, 1.0921996)
	})
}

func TestLogReturns(t *testing.T) {
	precisions(t, 2e-7, 1e-15, func(t *testing.T, m tensor.Maker, tolerance float64) {
		prices := m.New([]float64{50, 52.5, 0x1p-30, 0, 1, -2, -3, nan, 4, inf})
		near(t, "returns", finance.LogReturns(prices), tolerance, math.Log(1.05), math.Log(0x1p-30/52.5), nan, nan, nan, nan, nan, nan, nan)
		near(t, "a tick", finance.LogReturns(m.New([]float64{1e6, 1e6 + 0.125})).Mul(8e6), tolerance, math.Log1p(0.125e-6)*8e6)
		near(t, "one price", finance.RollingVol(finance.LogReturns(m.Ones(3, 1)), 21), 0)
		near(t, "no price", finance.EWMAVol(finance.LogReturns(m.Ones(0)), 0.9), 0)
	})
}

func TestVolatilityIsDifferentiableAroundAGap(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		m := tensor.Of(tensor.Float64)
		err := tensor.CheckGrad(func(in []*T) *T {
			r := finance.LogReturns(in[0].Mul(tensor.Where(m.Arange(40).Eq(7), 0, m.Ones())))
			both := finance.RollingVol(r, 5, finance.MinCount(3)).Add(finance.EWMAVol(r, 0.9))
			return tensor.Where(both.IsNaN(), 0, both).Sum()
		}, m.Rand(40).Add(5))
		if err != nil {
			t.Error(err)
		}
	})
}

func TestStatisticsRefuse(t *testing.T) {
	x := tensor.On(tensor.CPU).Ones(9)
	refuses(t, map[string]func(){
		"the window is 0":        func() { finance.RollingStd(x, 0) },
		"the minimum count is 6": func() { finance.RollingVol(x, 5, finance.MinCount(6)) },
		"DDOF is -1":             func() { finance.RollingStd(x, 5, finance.DDOF(-1)) },
		"the decay is 94":        func() { finance.EWMAVol(x, 94) },
		"no series":              func() { finance.LogReturns(x.Sum()) },
		"the confidence is 99":   func() { finance.ValueAtRisk(x, 99) },
		"the confidence is 0.01": func() { finance.ExpectedShortfall(x, 0.01) },
		"no outcomes":            func() { finance.ExpectedShortfall(x.Slice(0, 0, 0), 0.9) },
	})
}
