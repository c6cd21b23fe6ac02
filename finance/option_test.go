package finance_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/finance"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestAChainMatchesTheClosedForms(t *testing.T) {
	want := references(t, "scipy_pandas")
	precisions(t, 3e-5, 1e-11, func(t *testing.T, m tensor.Maker, tolerance float64) {
		column := func(name string) *T { return m.New(want("chain/" + name)) }
		o := finance.Option{
			Type: column("Type"), Spot: column("Spot"), Strike: column("Strike"), Years: column("Years"),
			Rate: column("Rate"), Dividend: column("Dividend"), Vol: column("Vol"),
		}
		near(t, "Price", o.Price(), tolerance, want("chain/Price")...)
		near(t, "ImpliedVol", o.ImpliedVol(column("Quote")), tolerance, want("chain/Implied")...)
		for field, greek := range reflect.ValueOf(o.Greeks()).Fields() {
			got := greek.Interface().(*T)
			if near(t, field.Name, got, tolerance, want("chain/"+field.Name)...); got.DType() != m.Zeros().DType() || got.RequiresGrad() {
				t.Errorf("%s is %v, and has a history: %v", field.Name, got.DType(), got.RequiresGrad())
			}
		}
	})
}

func TestGoNumbersMatchQuantLibAndHaug(t *testing.T) {
	want := references(t, "with_quantlib")
	ondevice.Each(t, func(t *testing.T) {
		launches := tensor.DefaultDevice().Launches()
		o := finance.Option{Spot: 100, Strike: 105, Years: 1, Rate: 0.05, Dividend: 0.02, Vol: 0.25}
		var results [][]*T
		for _, o.Type = range []any{finance.Call, finance.Put} {
			g := o.Greeks()
			results = append(results, []*T{o.Price(), g.Delta, g.Gamma, g.Vega, g.Theta, g.Rho})
		}
		implied := o.ImpliedVol(want("put")[0])
		if n := tensor.DefaultDevice().Launches() - launches; n != 0 || implied.Device() != tensor.DefaultDevice() {
			t.Errorf("%d kernels, and a result on %v", n, implied.Device())
		}
		near(t, "call", tensor.Stack(0, results[0]...), 1e-12, want("call")...)
		near(t, "put", tensor.Stack(0, results[1]...), 1e-12, want("put")...)
		near(t, "implied", implied, 1e-12, 0.25)
		o.Type = finance.Call
		near(t, "geometric Asian", o.GeometricAsianPrice(12), 1e-12, want("geometric asian")[0])

		// Worked examples in Haug's book of option pricing formulas (1998), to its four places.
		published := finance.Option{
			Type: []finance.Kind{finance.Call, finance.Put, finance.Put, finance.Call}, Spot: []float64{60, 100, 19, 1.56}, Strike: []float64{65, 95, 19, 1.6},
			Years: []float64{0.25, 0.5, 0.75, 0.5}, Rate: []float64{0.08, 0.1, 0.1, 0.06}, Dividend: []float64{0, 0.05, 0.1, 0.08}, Vol: []float64{0.3, 0.2, 0.28, 0.12},
		}
		near(t, "Haug", published.Price().Mul(1e4).Round(), 0, 21334, 24648, 17011, 291)
	})
}

func TestLimits(t *testing.T) {
	// One price is 100 less 91.8, so a unit in the last place of those is 1e-6 of it, and a card's Exp may be out by two.
	precisions(t, 3e-6, 1e-14, func(t *testing.T, m tensor.Maker, tolerance float64) {
		o := finance.Option{
			Type:   tensor.New([]bool{true, false, true, false, true, true, false, false, true, true, true}),
			Spot:   m.New([]float64{100, 100, 110, 90, 200, 100, 200, 0, 100, 100, 100}),
			Strike: []int{100, 100, 100, 100, 0, 90, 0, 100, 100, 100, 100},
			Years:  []float64{0, 0, 0, 0, 1, 2, 1, 1, 4, 1, 1},
			Rate:   []float64{0.05, 0.05, 0.05, 0.05, 0.05, -0.01, 0.05, 0.05, 0, 0, 0},
			Vol:    []float64{0.2, 0.2, 0.2, 0.2, 0.2, 0, 0.2, 0.2, 0, 1e6, -0.2},
		}
		cash, bond := 90*math.Exp(0.02), 100*math.Exp(-0.05)
		near(t, "Price", o.Price(), tolerance, 0, 0, 10, 10, 200, 100-cash, 0, bond, 0, 100, nan)
		g := o.Greeks()
		near(t, "Delta", g.Delta, tolerance, 0.5, -0.5, 1, -1, 1, 1, 0, -1, 0.5, 1, nan)
		near(t, "Gamma", g.Gamma, tolerance, inf, inf, 0, 0, 0, 0, 0, 0, inf, 0, nan)
		near(t, "Vega", g.Vega, tolerance, 0, 0, 0, 0, 0, 0, 0, 0, 200/math.Sqrt(2*math.Pi), 0, nan)
		near(t, "Theta", g.Theta, tolerance, -inf, -inf, -5, 5, 0, 0.01*cash, 0, 0.05*bond, 0, 0, nan)
		near(t, "Vanna", g.Vanna, tolerance, 0, 0, 0, 0, 0, 0, 0, 0, 1/math.Sqrt(2*math.Pi), 0, nan)
	})
}

func TestImpliedVolSaysWhyARowHasNone(t *testing.T) {
	precisions(t, 1e-5, 1e-9, func(t *testing.T, m tensor.Maker, tolerance float64) {
		rate := m.Full(0.043).RequireGrad()
		o := finance.Option{Type: finance.Call, Spot: 85.37, Strike: []float64{75, 75, 75, 75, 75, -1, 0, 200}, Years: []float64{0.6767, 0.6767, 0.6767, 0, 1, 1, 1, 1}, Rate: rate}
		sound := finance.Option{Type: finance.Call, Spot: 85.37, Strike: 75, Years: 0.6767, Rate: 0.043, Vol: 0.3}
		prices := m.New([]float64{11.73, sound.Price().Item(), 85.38, 11, nan, 5, 85.37, 0}).RequireGrad()
		vol := o.ImpliedVol(prices)
		near(t, "vol", vol, tolerance, nan, 0.3, nan, nan, nan, nan, nan, 0)
		reasons := o.ImpliedVolErrors(prices)
		for i, want := range []error{finance.ErrBelowFloor, nil, finance.ErrAboveCeiling, finance.ErrNoVolatility, finance.ErrBadInput, finance.ErrBadInput, finance.ErrNoVolatility, nil} {
			if !errors.Is(reasons[i], want) {
				t.Errorf("row %d: got %v, want %v", i, reasons[i], want)
			}
		}
		if !strings.Contains(reasons[0].Error(), "below the floor of 12.5209") {
			t.Error(reasons[0])
		}
		if tensor.DefaultDevice() == tensor.Sim && tolerance > 1e-6 {
			return // the same kernels again
		}
		g, grads := sound.Greeks(), tensor.Grad(tensor.Where(vol.IsNaN(), 0, vol).Sum(), prices, rate)
		near(t, "slope in the price", grads[0], tolerance, 0, 1/g.Vega.Item(), 0, 0, 0, 0, 0, 0)
		near(t, "slope in the shared rate", grads[1], tolerance, -g.Rho.Item()/g.Vega.Item())
	})
}

// Whatever the option, the implied vol must give its price back, and find the vol as nearly as that price's digits allow.
func TestImpliedVolInvertsPrice(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		for d, ulp := range map[tensor.DType]float64{tensor.Float32: 0x1p-23, tensor.Float64: 0x1p-52} {
			const n = 20000
			m := tensor.Of(d)
			spread := func(low, high float64) *T { return m.Rand(n).Mul(math.Log(high / low)).Exp().Mul(low).Eval() }
			vol := spread(0.005, 3)
			o := finance.Option{Type: m.Rand(n).Lt(0.5), Spot: m.Full(100).Inference(), Strike: spread(20, 500), Years: spread(1e-4, 10), Rate: m.Randn(n).Mul(0.03), Vol: vol}
			price, vega := o.Price(), o.Greeks().Vega
			implied := o.ImpliedVol(price)
			near(t, "rows with no solution", implied.IsNaN().Sum(), 0, 0)
			near(t, "error in the vol, as a share of the sums at stake", implied.Sub(vol).Abs().Mul(vega).Div(price.Add(o.Strike).Add(100)).Max(), 16*ulp, 0)
			if d == tensor.Float64 {
				tiny := price.Lt(1e-10).And(price.Gt(1e-290))
				near(t, "far out of the money", tensor.Where(tiny, implied.Div(vol).Sub(1).Abs(), 0).Max(), 1e-9, 0)
			}
		}
	})
}

func TestGreeksCanBeDifferentiated(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		m := tensor.Of(tensor.Float64)
		err := tensor.CheckGrad(func(in []*T) *T {
			o := finance.Option{Type: finance.Put, Spot: in[0], Strike: []float64{90, 100, -5}, Years: 1, Vol: in[1]}
			sum := o.Greeks().Gamma.Mul(1e3).Add(o.Price()).Add(o.GeometricAsianPrice(4))
			return sum.Slice(0, 0, 2).Sum()
		}, m.Full(100), m.New([]float64{0.2, 0.3, 0.4}))
		if err != nil {
			t.Error(err)
		}
	})
}

func TestOptionRefusesSlips(t *testing.T) {
	with := func(change func(*finance.Option)) func() {
		o := finance.Option{Type: finance.Call, Spot: 100, Strike: 100, Years: 1, Vol: 0.2}
		change(&o)
		return func() { o.Price() }
	}
	refuses(t, map[string]func(){
		"Type is not set":                    with(func(o *finance.Option) { o.Type = nil }),
		`"call"; it must be finance.Call`:    with(func(o *finance.Option) { o.Type = "call" }),
		"must be finance.Call":               with(func(o *finance.Option) { o.Type = 0 }),
		"Vol is not set":                     with(func(o *finance.Option) { o.Vol = nil }),
		"Years is -1":                        with(func(o *finance.Option) { o.Years = -1 }),
		"Rate is NaN":                        with(func(o *finance.Option) { o.Rate = nan }),
		"Spot has 2 values and Strike has 3": with(func(o *finance.Option) { o.Spot, o.Strike = []int{1, 2}, []int{1, 2, 3} }),
	})
}
