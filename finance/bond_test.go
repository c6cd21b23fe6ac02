package finance_test

import (
	"math"
	"testing"

	"github.com/weft/weft/finance"
	"github.com/weft/weft/tensor"
)

func TestABondMatchesQuantLib(t *testing.T) {
	want := references(t, "with_quantlib")
	precisions(t, 1e-6, 1e-12, func(t *testing.T, m tensor.Maker, tolerance float64) {
		// It shares its batch with a longer bond, one that has matured, and one that makes no sense.
		b := finance.Bond{Face: 100, Coupon: 0.045, Years: m.New([]float64{7.25, 30, 0, -1}), PerYear: 2}
		flows := b.Flows()
		r := flows.Risk(0.052)
		near(t, "risk", tensor.Stack(1, r.PV, r.Duration, r.Macaulay, r.Convexity).Index(0, 0), tolerance, want("bond/pv, duration, macaulay, convexity")...)
		near(t, "at par", flows.PV(0.045).Slice(0, 1, 4), tolerance, 100, 100, nan)
		near(t, "accrued", b.Accrued(), tolerance, want("bond/accrued")[0], 0, 0, nan)
		yield := flows.Yield(b.Accrued().Add(m.New([]float64{97, 100, 99, 99})))
		near(t, "yield", yield.X, tolerance, want("bond/yield at 97 clean")[0], 0.045, nan, nan)
		near(t, "converged", yield.Converged, 0, 1, 1, 0, 0)
		flows.PerYear = 0
		curve := finance.ZeroCurve([]float64{0, 1, 2, 5, 10}, []float64{0.03, 0.032, 0.035, 0.041, 0.039})
		near(t, "z-spread", flows.ZSpread(curve, b.Accrued().Add(97)).X.Index(0, 0), tolerance, want("bond/z-spread at 97 clean")...)
	})
}

func TestAPortfolioOfZeros(t *testing.T) {
	var face, years, yield []float64
	for i := range 1024 {
		face, years = append(face, []float64{1000, 5000, 10000}[i%3]), append(years, 0.25*float64(1+i%120))
		yield = append(yield, 0.02+0.001*float64(i%31)+0.001*float64(1+i%30))
	}
	var pv, first, second float64
	for i, t := range years {
		value := face[i] * math.Exp(-yield[i]*t)
		pv, first, second = pv+value, first+t*value, second+t*t*value
	}
	precisions(t, 1e-6, 1e-13, func(t *testing.T, m tensor.Maker, tolerance float64) {
		r := finance.Bond{Face: m.New(face), Years: years}.Flows().Risk(yield).Total()
		near(t, "totals", tensor.Stack(0, r.PV, r.DV01, r.Duration, r.Macaulay, r.Convexity), tolerance, pv, first/1e4, first/pv, first/pv, second/pv)
	})
}

func TestASpreadIsDifferentiable(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		m := tensor.Of(tensor.Float64)
		flows, price := finance.Bond{Face: 100, Coupon: 0.03, Years: 2, PerYear: 4}.Flows(), m.New([]float64{98, -1, 1e-3, 1e4}).RequireGrad()
		rates := m.New([]float64{0.03, 0.03}).RequireGrad()
		spread := flows.ZSpread(finance.ZeroCurve([]float64{1, 2}, rates), price).X
		near(t, "spread", spread.Slice(0, 0, 2), 1e-12, 0.0104605249173, nan)
		near(t, "priced again", flows.PV(spread.Add(0.03)).Div(price), 1e-12, 1, nan, 1, 1)
		grads := tensor.Grad(spread.Index(0, 0), price, rates)
		near(t, "slope in the price", grads[0], 1e-11, -0.00529118232, 0, 0, 0)
		near(t, "slope in the whole curve", grads[1].Sum(), 1e-12, -1)

		project := finance.Flows{Times: []float64{0, 1, 2}, Amounts: [][]float64{{-100, 0, 121}, {-100, 230, -132}}, PerYear: 1}
		near(t, "rates of return, the second not unique", project.Yield(0).X, 1e-13, 0.1, nan)
		near(t, "one payment, as numbers", finance.Flows{Times: 2, Amounts: 121, PerYear: 1}.Yield(100).X, 1e-13, 0.1)
	})
}

func TestBondsRefuse(t *testing.T) {
	refuses(t, map[string]func(){
		"how many coupons":    func() { finance.Bond{Face: 100, Coupon: 0.05, Years: 2}.Flows() },
		"Face is not set":     func() { finance.Bond{Years: 2}.Flows() },
		"the limit is":        func() { finance.Bond{Face: 100, Years: 20350115, PerYear: 2}.Flows() },
		"each above the last": func() { finance.ZeroCurve([]float64{2, 1}, []float64{0, 0}) },
		"a rate for each":     func() { finance.ZeroCurve([]float64{1, 2}, []float64{0}) },
	})
}

func TestTails(t *testing.T) {
	precisions(t, 1e-6, 1e-14, func(t *testing.T, m tensor.Maker, tolerance float64) {
		profits := m.New([][]float64{{3, -10, 1, -4, -2}, {-7, -7, -7, -7, -7}, {1, 2, nan, 4, 5}}).RequireGrad()
		near(t, "value at risk", finance.ValueAtRisk(profits, 0.7), tolerance, 3.6, 7, nan)
		shortfall := finance.ExpectedShortfall(profits, 0.7)
		near(t, "shortfall", shortfall, tolerance, (10+4*0.5)/1.5, 7, nan)
		near(t, "contributions", tensor.Grad(shortfall.Index(0, 0), profits)[0].Index(0, 0), tolerance, 0, -1/1.5, 0, -0.5/1.5, 0)
	})
}

func TestTailErrorsMatchTheScatterOfTrials(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		profits := tensor.Randn(300, 4000).Eval()
		risk, shortfall := finance.ValueAtRisk(profits, 0.975), finance.ExpectedShortfall(profits, 0.975)
		near(t, "means", tensor.Stack(0, risk.Mean(), shortfall.Mean()), 0.004, 1.959964, 2.337803)
		ofRisk, ofShortfall := finance.TailErrors(profits, 0.975)
		near(t, "errors over scatter", tensor.Stack(0, ofRisk.Mean().Div(risk.Std(1)), ofShortfall.Mean().Div(shortfall.Std(1))), 0.07, 1, 1)
	})
}
