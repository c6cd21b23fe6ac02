package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// GBM is geometric Brownian motion, the model behind Black-Scholes. Its steps are exact, however long. Its parameters
// are "spot", "rate", "dividend" and "vol", and its states "price" and "log return".
func GBM(spot, rate, dividend, vol float64) Model {
	if spot < 0 || vol < 0 {
		fail("GBM", "the spot is %v and the vol %v; neither can be negative", spot, vol)
	}
	variance := func(p *Path) *tensor.Tensor { return p.Get("vol").Pow(2).Mul(p.Dt()) }
	return Model{
		Params:   map[string]float64{"spot": spot, "rate": rate, "dividend": dividend, "vol": vol},
		Start:    startPrice,
		Step:     func(p *Path) { movePrice(p, variance(p), p.Get("vol").Mul(p.Dt().Sqrt()).Mul(p.Randn())) },
		Variance: variance,
	}
}

func startPrice(p *Path) {
	p.Set("log return", 0)
	p.Set("price", p.Get("spot"))
}

// movePrice adds up returns. Multiplying the price by each step's Exp would compound that function's rounding bias.
func movePrice(p *Path, variance, shock *tensor.Tensor) {
	drift := p.Get("rate").Sub(p.Get("dividend")).Mul(p.Dt()).Sub(variance.Mul(0.5))
	p.Set("log return", p.Get("log return").Add(drift.Add(shock)))
	p.Set("price", p.Get("log return").Exp().Mul(p.Get("spot")))
}

// Heston is the model in which the variance v of the price wanders too:
//
//	dv = Reversion·(LongVariance - v)·dt + VolOfVol·√v·dW
type Heston struct {
	Spot, Rate, Dividend float64
	Variance             float64 // v0, today's
	Reversion            float64 // κ
	LongVariance         float64 // θ
	VolOfVol             float64 // σ
	Correlation          float64 // ρ, of W with the price's own noise
}

// Model steps by Euler's method with full truncation: a variance that strays below 0 acts as 0. Its bias shrinks with
// the step, so compare two values of Steps. The parameters are "spot", "rate", "dividend", "vol" (the root of today's
// variance), "reversion", "long variance", "vol of vol" and "correlation". The states are GBM's and "variance".
func (h Heston) Model() Model {
	if min(h.Spot, h.Variance, h.Reversion, h.LongVariance, h.VolOfVol) < 0 || math.Abs(h.Correlation) > 1 {
		fail("Heston", "in %+v, Correlation must be from -1 to 1, and only it, Rate and Dividend can be negative", h)
	}
	variance := func(p *Path) *tensor.Tensor { return p.Previous("variance").ReLU().Mul(p.Dt()) }
	return Model{
		Params: map[string]float64{
			"spot": h.Spot, "rate": h.Rate, "dividend": h.Dividend, "vol": math.Sqrt(h.Variance), "reversion": h.Reversion,
			"long variance": h.LongVariance, "vol of vol": h.VolOfVol, "correlation": h.Correlation,
		},
		Start: func(p *Path) {
			startPrice(p)
			p.Set("variance", p.Get("vol").Pow(2))
		},
		Step: func(p *Path) {
			v, rho, w := variance(p), p.Get("correlation"), p.Randn()
			size := v.Sqrt()
			movePrice(p, v, size.Mul(rho.Mul(w).Add(rho.Pow(2).Neg().Add(1).Sqrt().Mul(p.Randn()))))
			pull := p.Get("long variance").Mul(p.Dt()).Sub(v).Mul(p.Get("reversion"))
			p.Set("variance", p.Get("variance").Add(pull).Add(p.Get("vol of vol").Mul(size).Mul(w)))
		},
		Variance: variance,
	}
}
