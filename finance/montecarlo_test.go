package finance_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/finance"
	"github.com/weft/weft/internal/interrupt"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// market is the one in testdata/with_quantlib.py. A card has time to look for a bias ten times smaller.
func market(steps, paths int) finance.MonteCarlo {
	if tensor.DefaultDevice() == tensor.CUDA {
		paths *= 100
	}
	return finance.MonteCarlo{Model: finance.GBM(100, 0.05, 0.02, 0.25), Years: 1, Steps: steps, Paths: paths, Seed: 7, Quiet: true}
}

// within holds an estimate to four standard errors, and those to a share of the value, so that a vague one cannot pass.
func within(t *testing.T, what string, e finance.Estimate, want, vaguest float64) {
	t.Helper()
	if !(math.Abs(e.Value-want) <= 4*e.StdErr && e.StdErr <= vaguest*math.Abs(want)) {
		t.Errorf("%s is %v by %s, want %.6g", what, e, e.Method, want)
	}
}

func TestPricesAndGreeksMatchQuantLib(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	want := references(t, "with_quantlib")
	call, put := finance.European(finance.Call, 105), finance.European(finance.Put, 105)
	withoutSim(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			payoff finance.Payoff
			steps  int
		}{
			"call": {call, 1}, "put": {put, 3}, "digital call": {finance.Digital(finance.Call, 105), 1}, "digital put": {finance.Digital(finance.Put, 80), 2},
			"geometric asian":         {finance.GeometricAsian(finance.Call, 105), 12},
			"up and out call":         {finance.KnockOut(call, finance.Barrier{Up: 135, Continuous: true}), 2},
			"down and in put":         {finance.KnockIn(put, finance.Barrier{Down: 85, Continuous: true}), 3},
			"down and out call, near": {finance.KnockOut(call, finance.Barrier{Down: 99, Continuous: true}), 1},
		} {
			mc := market(c.steps, 3_000_000/c.steps&^1)
			if mc.Antithetic = c.steps == 3; c.steps == 2 {
				mc.Maker = tensor.Of(tensor.Float64)
			}
			g := mc.Greeks(c.payoff)
			for i, value := range want(name) {
				label, e := []string{"price", "delta", "gamma", "vega", "theta", "rho"}[i], []finance.Estimate{g.Price, g.Delta, g.Gamma, g.Vega, g.Theta, g.Rho}[i]
				// Some of the Greeks are nearly 0, so the price says how vague each may be.
				within(t, name+": "+label, e, value, []float64{0.005, 0.003, 0.0005, 0.1, 0.02, 0.1}[i]*want(name)[0]/math.Abs(value))
			}
		}
	})
}

func TestABarrierWatchedTwiceMatchesTheIntegral(t *testing.T) {
	want := references(t, "scipy_pandas")("two dates/price, delta, gamma")
	withoutSim(t, func(t *testing.T) {
		mc := market(2, 400_000)
		mc.Model = finance.GBM(100, 0.05, 0, 0.2)
		payoff := finance.KnockOut(finance.European(finance.Call, 100), finance.Barrier{Down: 98})
		within(t, "price", mc.Price(payoff), want[0], 0.01)
		within(t, "delta", mc.Sensitivity(payoff, "spot"), want[1], 0.02)
		within(t, "gamma", mc.Sensitivity(payoff, "spot", "spot"), want[2], 0.7)
	})
}

func TestTheBumpSuitsATinyPriceAndANearExpiry(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		const spot, strike, years = 1e-5, 1.005e-5, 1.0 / 365
		mc := market(1, 200_000)
		mc.Model, mc.Years = finance.GBM(spot, 0, 0, 0.1), years
		g := finance.Option{Type: finance.Call, Spot: spot, Strike: strike, Years: years, Vol: 0.1}.Greeks()
		within(t, "gamma", mc.Sensitivity(finance.European(finance.Call, strike), "spot", "spot"), g.Gamma.Item(), 0.03)
		within(t, "a digital's delta", mc.Sensitivity(finance.Digital(finance.Call, strike), "spot"), g.Gamma.Item()*spot/strike, 0.03)
	})
}

func TestABumpTooSmallForFloat32IsTakenInFloat64(t *testing.T) {
	want := references(t, "with_quantlib")("down and out call, nearer")
	withoutSim(t, func(t *testing.T) {
		payoff := finance.KnockOut(finance.European(finance.Call, 105), finance.Barrier{Down: 99.9, Continuous: true})
		gamma := market(1, 200_000).Sensitivity(payoff, "spot", "spot")
		if within(t, "gamma", gamma, want[2], 0.15); !strings.HasSuffix(gamma.Method, "in float64") {
			t.Error(gamma.Method)
		}
	})
}

func TestHeston(t *testing.T) {
	want := references(t, "with_quantlib")("heston")
	withoutSim(t, func(t *testing.T) {
		mc, call := market(50, 40_000), finance.European(finance.Call, 105)
		if tensor.DefaultDevice() == tensor.CUDA {
			mc.Steps = 1000 // or its many paths would see the steps' bias
		}
		mc.Model = finance.Heston{Spot: 100, Rate: 0.05, Dividend: 0.02, Variance: 0.04, Reversion: 1.5, LongVariance: 0.05, VolOfVol: 0.35, Correlation: -0.7}.Model()
		delta, vega := mc.Sensitivity(call, "spot"), mc.Sensitivity(call, "vol")
		within(t, "price", mc.Price(call), want[0], 0.01)
		within(t, "delta", delta, want[1], 0.01)
		within(t, "gamma", mc.Sensitivity(call, "spot", "spot"), want[2], 0.05)
		within(t, "vega", vega, want[3], 0.02)
		if !strings.HasPrefix(delta.Method, "autodiff") || !strings.HasPrefix(vega.Method, "differences") {
			t.Errorf("delta by %s, and vega by %s", delta.Method, vega.Method)
		}
		// Fang and Oosterlee's (2008) example, whose variance often reaches 0.
		mc.Model = finance.Heston{Spot: 100, Variance: 0.0175, Reversion: 1.5768, LongVariance: 0.0398, VolOfVol: 0.5751, Correlation: -0.5711}.Model()
		mc.Steps *= 3
		within(t, "the published price", mc.Price(finance.European(finance.Call, 100)), 5.785155450, 0.01)
	})
}

func TestVarianceReduction(t *testing.T) {
	want := references(t, "with_quantlib")
	withoutSim(t, func(t *testing.T) {
		mc, asian := market(12, 50_000), finance.Asian(finance.Call, 105)
		geometric := finance.Control{Payoff: finance.GeometricAsian(finance.Call, 105), Price: want("geometric asian")[0]}
		plain, controlled := mc.Price(asian), mc.Price(asian, geometric)
		more := mc.Price(asian, geometric, finance.Control{Payoff: finance.European(finance.Call, 105), Price: want("call")[0]}, geometric)
		mc.Antithetic = true
		mirrored := mc.Price(asian)
		if !(mirrored.StdErr < 0.9*plain.StdErr && controlled.StdErr < plain.StdErr/20 && more.StdErr < controlled.StdErr) {
			t.Errorf("plain %v, mirrored %v, controlled %v and %v", plain, mirrored, controlled, more)
		}
		for _, e := range []finance.Estimate{plain, mirrored, controlled, more} {
			e.StdErr = math.Hypot(e.StdErr, want("asian, and its error")[1])
			within(t, "the Asian", e, want("asian, and its error")[0], 0.01)
		}
	})
}

// Over many seeds, the misses in standard errors must have a mean of 0 and a spread of 1.
func TestStandardErrorsAreHonest(t *testing.T) {
	want := references(t, "with_quantlib")
	call, digital := finance.European(finance.Call, 105), finance.Digital(finance.Call, 105)
	asset := finance.Control{Payoff: finance.European(finance.Call, 0), Price: 100 * math.Exp(-0.02)}
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		const seeds = 200
		var misses []float64
		for seed := range int64(seeds) {
			mc := market(1, 4000)
			mc.Seed, mc.Antithetic = seed, seed%2 == 0
			miss := func(e finance.Estimate, value float64) { misses = append(misses, (e.Value-value)/e.StdErr) }
			miss(mc.Price(call), want("call")[0])
			miss(mc.Price(call, asset), want("call")[0])
			miss(mc.Sensitivity(call, "spot", "spot"), want("call")[2])
			miss(mc.Sensitivity(digital, "spot"), want("digital call")[1])
		}
		all := tensor.New(misses, seeds, -1)
		near(t, "means", all.Mean(0), 0.25, 0, 0, 0, 0)
		near(t, "spreads", all.Std(1, 0), 0.08, 1, 1, 1, 1)
	})
}

func TestASeedGivesTheSamePathsEverywhere(t *testing.T) {
	precisions(t, 2e-5, 1e-12, func(t *testing.T, m tensor.Maker, tolerance float64) {
		results := func(m tensor.Maker) *T {
			mc := finance.MonteCarlo{Model: finance.GBM(100, 0.05, 0, 0.2), Years: 1, Steps: 5, Paths: 202, Seed: 3, Antithetic: true, Maker: m}
			asian := finance.Asian(finance.Put, 100)
			price, vega := mc.Price(asian), mc.Sensitivity(asian, "vol")
			paths := mc.States("price")
			near(t, "payoffs, from the states", mc.Payoffs(asian), tolerance, paths.Slice(1, 1, 6).Mean(1).Neg().Add(100).ReLU().Mul(math.Exp(-0.05)).Float64s()...)
			mc.Paths = 10
			near(t, "fewer paths", mc.States("price", 5), 0, paths.Index(1, 5).Slice(0, 0, 10).Float64s()...)
			return tensor.Concat(0, paths.Flatten(), m.New([]float64{price.Value, price.StdErr, vega.Value}))
		}
		near(t, "paths", results(m), tolerance, results(m.On(tensor.CPU)).Float64s()...)
	})
}

func TestAUsersPayoffGetsTheRightMethod(t *testing.T) {
	on := func(f func(price *T) *T) finance.Payoff {
		return finance.Payoff{Pay: func(p *finance.Path) *T { return f(p.Get("price")) }}
	}
	want := references(t, "with_quantlib")
	// The jump reaches the payment only by way of a second state, a step later.
	late := finance.Payoff{
		Start: func(p *finance.Path) { p.Set("above", 0); p.Set("was above", 0) },
		Step:  func(p *finance.Path) { p.Set("was above", p.Get("above")); p.Set("above", p.Get("price").Gt(105)) },
		Pay:   func(p *finance.Path) *T { return p.Get("was above").Mul(math.Exp(0.05)) },
	}
	g := finance.Option{Type: finance.Call, Spot: 100, Strike: 105, Years: 1, Rate: 0.05, Dividend: 0.02, Vol: 0.25}.Greeks()
	withoutSim(t, func(t *testing.T) {
		for _, c := range []struct {
			payoff finance.Payoff
			in     []string
			want   float64
			method string
		}{
			{on(func(s *T) *T { return s.Pow(2) }), []string{"spot", "spot"}, 2 * math.Exp(0.05-0.04+0.0625), "autodiff along"},
			{on(func(s *T) *T { return s.Maximum(105) }), []string{"spot"}, want("call")[1], "autodiff along"},
			{on(func(s *T) *T { return s.Sub(105).Abs() }), []string{"spot", "spot"}, 2 * want("call")[2], "autodiff, then differences"},
			{on(func(s *T) *T { return s.Sub(105).ReLU() }), []string{"vol", "spot"}, g.Vanna.Item(), "autodiff, then differences"},
			{on(func(s *T) *T { return s.Gt(105) }), []string{"spot"}, want("digital call")[1], "differences"},
			{on(func(s *T) *T { return tensor.Where(s.Lt(105), 0, s.Sub(105)) }), []string{"spot", "spot"}, want("call")[2], "differences"},
			{on(func(s *T) *T { return s.Div(105).Floor().Minimum(1) }), []string{"spot"}, want("digital call")[1], "differences"},
			{on(func(s *T) *T { return s.Div(105).As(tensor.Int32).Minimum(1) }), []string{"spot"}, want("digital call")[1], "differences"},
			{on(func(s *T) *T { return s.Detach() }), []string{"spot"}, math.Exp(-0.02), "differences"},
			{late, []string{"spot"}, want("digital call")[1], "differences"},
		} {
			mc := market(1, 200_000)
			if c.payoff.Step != nil {
				mc.Years, mc.Steps = 2, 2
			}
			e := mc.Sensitivity(c.payoff, c.in...)
			if within(t, strings.Join(c.in, " "), e, c.want, 0.03); !strings.HasPrefix(e.Method, c.method) {
				t.Errorf("%v by %s, want %s", c.in, e.Method, c.method)
			}
		}
	})
}

// Merton's jumps, a random start and a term structure, against Black-Scholes summed over the number of jumps.
func TestAUsersModel(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		vols := tensor.New([]float64{0.1, 0.3})
		mc := market(2, 400_000)
		mc.Antithetic, mc.Model = true, finance.Model{
			Params: map[string]float64{"chance": 0.2, "shift": 0, "unused": 1},
			Start:  func(p *finance.Path) { p.Set("price", p.Randn().Mul(0.1).Sub(0.005).Exp().Mul(100)) },
			Step: func(p *finance.Path) {
				spread := p.At(vols).Add(p.Get("shift")).Mul(p.Dt().Sqrt())
				price := p.Get("price").Mul(spread.Mul(p.Randn()).Sub(spread.Pow(2).Mul(0.5)).Exp())
				p.Set("price", tensor.Where(p.Rand().Lt(p.Get("chance")).And(p.Time().Gt(0.75)), price.Mul(0.7), price))
			},
			Discount: func(p *finance.Path) *T { return tensor.Like(p.Dt()).Ones() },
		}
		o, call := finance.Option{Type: finance.Call, Spot: []float64{100, 70}, Strike: 100, Years: 1, Vol: math.Sqrt(0.06)}, finance.European(finance.Call, 100)
		price, vega := o.Price().Float64s(), o.Greeks().Vega.Float64s()
		within(t, "price", mc.Price(call), 0.8*price[0]+0.2*price[1], 0.01)
		within(t, "chance", mc.Sensitivity(call, "chance"), price[1]-price[0], 0.05)
		within(t, "shift", mc.Sensitivity(call, "shift"), (0.8*vega[0]+0.2*vega[1])*0.2/math.Sqrt(0.06), 0.01)
		if e := mc.Sensitivity(call, "unused"); e.Value != 0 || !strings.Contains(e.Method, "does not depend") {
			t.Errorf("%v by %s", e, e.Method)
		}
	})
}

func TestManyPathsTakeFlatMemoryAndCanBeStopped(t *testing.T) {
	withoutSim(t, func(t *testing.T) {
		for _, how := range []string{"Ctrl-C", "a context"} {
			ctx, stop := context.WithCancel(t.Context())
			mc, call := market(1, 1e13), finance.European(finance.Call, 105)
			if mc.Context = ctx; how == "Ctrl-C" {
				stop = interrupt.Raise
			}
			var live []int
			err := tensor.Catch(func() {
				mc.Price(finance.Payoff{Pay: func(p *finance.Path) *T { // traced once for each batch
					if live = append(live, tensor.DefaultDevice().Memory().Live); len(live) == 6 {
						stop()
					}
					return call.Pay(p)
				}})
			})
			if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "paths, at 8.9") || live[5] > live[1]+1<<20 {
				t.Errorf("%s: %v; live bytes %v", how, err, live)
			}
			stop()
		}
	})
}

func TestMonteCarloRefuses(t *testing.T) {
	call := finance.European(finance.Call, 100)
	with := func(change func(*finance.MonteCarlo)) func() {
		mc := market(2, 100)
		change(&mc)
		return func() { mc.Price(call) }
	}
	pay := func(f func(p *finance.Path) *T) func() {
		return func() { market(2, 100).Price(finance.Payoff{Pay: f}) }
	}
	refuses(t, map[string]func(){
		"needs a Start":          with(func(mc *finance.MonteCarlo) { mc.Model = finance.Model{} }),
		"Steps 0":                with(func(mc *finance.MonteCarlo) { mc.Steps = 0 }),
		"Paths is 101":           with(func(mc *finance.MonteCarlo) { mc.Paths, mc.Antithetic = 101, true }),
		"neither a Discount":     with(func(mc *finance.MonteCarlo) { delete(mc.Model.Params, "rate") }),
		"is a parameter":         with(func(mc *finance.MonteCarlo) { mc.Model.Step = func(p *finance.Path) { p.Set("vol", 1) } }),
		`did not set "prize"`:    with(func(mc *finance.MonteCarlo) { mc.Model.Step = func(p *finance.Path) { p.Set("prize", 1) } }),
		`no parameter or state`:  pay(func(p *finance.Path) *T { return p.Get("Price") }),
		"only a Step":            pay((*finance.Path).Time),
		"is not finite":          pay(func(p *finance.Path) *T { return p.Get("price").Sub(100).Sqrt() }),
		"one element for each":   pay(func(p *finance.Path) *T { return p.Get("price").Unsqueeze(1) }),
		`no parameter "sigma"`:   func() { market(2, 100).Sensitivity(call, "sigma") },
		"one of Up and Down":     func() { finance.KnockOut(call, finance.Barrier{Up: 120, Down: 80}) },
		"Correlation must be":    func() { finance.Heston{Correlation: -2}.Model() },
		"does not settle":        func() { market(1, 10000).Sensitivity(finance.KnockOut(call, finance.Barrier{Down: 100}), "spot") },
		"no state after 3 steps": func() { market(2, 100).States("price", 3) },
	})
}
