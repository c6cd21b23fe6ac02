package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// gain returns the function that says how far a price is on the paying side of the strike.
func gain(op string, kind Kind, strike float64) func(price *tensor.Tensor) *tensor.Tensor {
	sign := kind.sign(op)
	if math.IsNaN(strike) {
		fail(op, "the strike is NaN")
	}
	return func(price *tensor.Tensor) *tensor.Tensor { return price.Sub(strike).Mul(sign) }
}

// European pays on the last price.
func European(kind Kind, strike float64) Payoff {
	gain := gain("European", kind, strike)
	return Payoff{Pay: func(p *Path) *tensor.Tensor { return gain(p.Get("price")).ReLU() }}
}

// Digital pays 1 if a European would pay anything.
func Digital(kind Kind, strike float64) Payoff {
	gain := gain("Digital", kind, strike)
	return Payoff{Pay: func(p *Path) *tensor.Tensor { return gain(p.Get("price")).Sign().ReLU() }} // unlike Gt, it keeps NaN
}

// Asian pays on the mean of the prices after each step. Today's is not among them.
func Asian(kind Kind, strike float64) Payoff {
	same := func(t *tensor.Tensor) *tensor.Tensor { return t }
	return onMean(gain("Asian", kind, strike), same, same)
}

// GeometricAsian is Asian for the geometric mean. Under GBM, Option.GeometricAsianPrice is its exact price.
func GeometricAsian(kind Kind, strike float64) Payoff {
	return onMean(gain("GeometricAsian", kind, strike), (*tensor.Tensor).Log, (*tensor.Tensor).Exp)
}

// onMean pays on the mean of a function of the price. It sums departures from the start, which are small, so that
// float32 keeps its digits over many steps.
func onMean(gain, to, from func(*tensor.Tensor) *tensor.Tensor) Payoff {
	return Payoff{
		Start: func(p *Path) { p.Set("sum", 0) },
		Step:  func(p *Path) { p.Set("sum", p.Get("sum").Add(to(p.Get("price")).Sub(to(p.Initial("price"))))) },
		Pay: func(p *Path) *tensor.Tensor {
			return gain(from(p.Get("sum").Div(p.Steps()).Add(to(p.Initial("price"))))).ReLU()
		},
	}
}

// Barrier is a price that switches a payoff off or on when it is reached. Set one of Up and Down; for both, nest two.
type Barrier struct {
	Up, Down float64
	// Continuous watches the price between the steps too, by the chance that a Brownian bridge touches the barrier.
	// Under GBM that is exact for one barrier, with any number of steps. Otherwise it is watched today and after each step.
	Continuous bool
}

// KnockOut pays as the payoff does, unless the barrier is reached.
func KnockOut(payoff Payoff, b Barrier) Payoff {
	return b.watching("KnockOut", payoff, func(untouched *tensor.Tensor) *tensor.Tensor { return untouched })
}

// KnockIn pays as the payoff does, if the barrier is reached.
func KnockIn(payoff Payoff, b Barrier) Payoff {
	return b.watching("KnockIn", payoff, func(untouched *tensor.Tensor) *tensor.Tensor { return untouched.Neg().Add(1) })
}

// watching keeps the chance that the barrier has not been touched, and pays a share of the payoff that depends on it.
func (b Barrier) watching(op string, payoff Payoff, share func(untouched *tensor.Tensor) *tensor.Tensor) Payoff {
	level := b.Up + b.Down
	if b.Up != 0 && b.Down != 0 || !(level > 0) || payoff.Pay == nil {
		fail(op, "it takes a Payoff with a Pay, and a Barrier with one of Up and Down, above 0; got %+v", b)
	}
	short := func(price *tensor.Tensor) *tensor.Tensor {
		if b.Up > 0 {
			return price.Lt(level)
		}
		return price.Gt(level)
	}
	inner := func(f func(*Path), p *Path) {
		if f != nil {
			f(p.within(op))
		}
	}
	return Payoff{
		Start: func(p *Path) {
			if b.Continuous && p.Model.Variance == nil {
				fail(op, "a Continuous barrier needs the Model's Variance")
			}
			inner(payoff.Start, p)
			p.Set("untouched", short(p.Get("price")))
		},
		Step: func(p *Path) {
			inner(payoff.Step, p)
			untouched := p.Get("untouched")
			if b.Continuous {
				gaps := p.Previous("price").Div(level).Log().Mul(p.Get("price").Div(level).Log())
				touch := gaps.Mul(-2).Div(p.Model.Variance(&Path{walk: p.walk}))
				untouched = tensor.Where(gaps.Le(0), 0, untouched.Mul(touch.Expm1().Neg()))
			}
			p.Set("untouched", tensor.Where(short(p.Get("price")), untouched, 0))
		},
		Pay: func(p *Path) *tensor.Tensor {
			return payoff.Pay(p.within(op)).As(p.dtype).Mul(share(p.Get("untouched")))
		},
	}
}
