package finance

import (
	"math"
	"strings"

	"github.com/weft/weft/tensor"
)

// Flows are known payments along the last axis; the axes before it are a batch. Bond.Flows makes them, or fill them in
// from a schedule of your own.
//
// The rate that the methods take is a Curve, or one rate for each member of the batch.
type Flows struct {
	Times, Amounts any
	PerYear        int // how often rates are compounded; 0 is continuously
}

// payments are Flows as tensors, with the rate at which each is discounted.
type payments struct {
	*inputs
	times, amounts, rates *tensor.Tensor
	perYear               float64
}

func (f Flows) payments(op string, rate any, others ...any) payments {
	in := inputsFor(op, append(others, f.Times, f.Amounts, rate)...)
	if f.PerYear < 0 {
		fail(op, "PerYear is %d; it cannot be negative", f.PerYear)
	}
	p := payments{inputs: in, perYear: float64(f.PerYear)}
	p.times, p.amounts = in.take("Times", f.Times, required|notNegative), in.take("Amounts", f.Amounts, required)
	switch curve := rate.(type) {
	case Curve:
		p.rates = curve(p.times)
	case func(*tensor.Tensor) *tensor.Tensor:
		p.rates = curve(p.times)
	default:
		p.rates = in.convert("the rate", rate).Unsqueeze(-1)
	}
	if in.require(p.rates.IsFinite()); f.PerYear > 0 {
		in.require(p.rates.Gt(-p.perYear))
	}
	if in.usable.Rank() == 0 {
		in.usable = in.usable.Unsqueeze(0)
	}
	in.require(tensor.Like(in.usable).Ones(p.times.Add(p.amounts).Shape()...))
	in.shield(&p.times, &p.amounts, &p.rates)
	in.usable = in.usable.All(-1)
	return p
}

// value discounts the payments with a spread, one for each member of the batch, added to their rates.
func (p payments) value(spread *tensor.Tensor) *tensor.Tensor {
	rate := p.rates.Add(spread.Unsqueeze(-1))
	if p.perYear > 0 {
		rate = rate.Div(p.perYear).Log1p().Mul(p.perYear)
	}
	return p.amounts.Mul(rate.Mul(p.times).Neg().Exp()).Sum(-1)
}

// PV returns the present value: the full price, accrued interest included.
func (f Flows) PV(rate any) *tensor.Tensor {
	p := f.payments("PV", rate)
	return p.result(p.value(p.maker.Zeros()))
}

// Risk says how present values move when every rate moves by the same amount.
type Risk struct {
	PV        *tensor.Tensor
	DV01      *tensor.Tensor // the gain for a fall of one basis point: -dPV/dy / 10000
	Duration  *tensor.Tensor // modified: -dPV/dy / PV
	Macaulay  *tensor.Tensor // the mean time of the payments, weighted by their present values
	Convexity *tensor.Tensor // d²PV/dy² / PV
}

// Risk differentiates PV, by autodiff.
func (f Flows) Risk(rate any) Risk {
	p := f.payments("Risk", rate)
	shift := watched(p.maker.Zeros(), p.usable)
	pv := p.value(shift)
	slope := slopes(pv, shift)[0]
	bend := slopes(slope, shift)[0]
	weighted := p
	weighted.amounts = p.amounts.Mul(p.times)
	finish := func(t *tensor.Tensor) *tensor.Tensor {
		if !anyRequiresGrad(p.times, p.amounts, p.rates) {
			t = t.Detach()
		}
		return p.result(t)
	}
	return Risk{
		PV: finish(pv), DV01: finish(slope.Mul(-1e-4)), Duration: finish(slope.Neg().Div(pv)),
		Macaulay: finish(weighted.value(shift).Div(pv)), Convexity: finish(bend.Div(pv)),
	}
}

// Total returns the risk of holding the whole batch.
func (r Risk) Total() Risk {
	pv, dv01 := r.PV.Sum(), r.DV01.Sum()
	held := r.PV.Ne(0) // a holding of nothing has no duration of its own
	mean := func(t *tensor.Tensor) *tensor.Tensor { return tensor.Where(held, t, 0).Mul(r.PV).Sum().Div(pv) }
	return Risk{PV: pv, DV01: dv01, Duration: dv01.Mul(1e4).Div(pv), Macaulay: mean(r.Macaulay), Convexity: mean(r.Convexity)}
}

func (r Risk) String() string {
	return strings.Join([]string{
		labelled("PV", r.PV), labelled("DV01", r.DV01), labelled("Duration", r.Duration), labelled("Macaulay", r.Macaulay), labelled("Convexity", r.Convexity),
	}, "\n")
}

// ZSpread finds the spread that, added to every rate, makes PV the given full price. Its X is differentiable, and is NaN
// where there is none. The payments after today must be of one sign, which makes the spread unique.
func (f Flows) ZSpread(rate, price any) tensor.Root { return f.solve("ZSpread", rate, price) }

// Yield finds the one rate that makes PV the given full price. It is ZSpread over a rate of 0.
func (f Flows) Yield(price any) tensor.Root { return f.solve("Yield", 0, price) }

func (f Flows) solve(op string, rate, price any) tensor.Root {
	p := f.payments(op, rate, price)
	// What is paid today is not discounted, so it is part of the price. An investment's outlay may be given either way.
	today := p.times.Eq(0)
	target := p.convert("the price", price).Sub(tensor.Where(today, p.amounts, 0).Sum(-1))
	p.amounts = tensor.Where(today, 0, p.amounts)
	paid := p.amounts.Ne(0)
	p.require(target.IsFinite().And(paid.Any(-1)).And(p.amounts.Mul(target.Unsqueeze(-1)).Gt(0).Or(paid.Not()).All(-1)))
	usable := p.usable.Unsqueeze(-1)
	p.amounts, p.times, target = tensor.Where(usable, p.amounts, 1), tensor.Where(usable, p.times, 1), tensor.Where(p.usable, target, 1)
	paid = p.amounts.Ne(0)
	p.times = tensor.Where(paid, p.times, 0)

	// If everything were paid at one time, its yield would follow at once. The true one lies between those for the first
	// and last times, and the spread between those less the highest and lowest rates.
	yields := p.amounts.Sum(-1).Div(target).Log().Unsqueeze(-1).Div(p.times)
	if p.perYear > 0 {
		yields = yields.Div(p.perYear).Expm1().Mul(p.perYear)
	}
	spreads := yields.Sub(p.rates).Detach()
	const room, wildest = 1e-3, 1e6
	low, high := tensor.Where(paid, spreads, math.Inf(1)).Min(-1).Sub(room), tensor.Where(paid, spreads, math.Inf(-1)).Max(-1)
	if high = high.Add(high.Abs().Add(1).Mul(room)).Minimum(wildest); p.perYear > 0 { // no rate can take more than everything
		low = low.Maximum(p.rates.Detach().Min(-1).Neg().Sub(p.perYear * (1 - room)))
	}
	tensor.Eval(p.amounts, p.times, target, low, high)
	root := tensor.FindRoot(func(s *tensor.Tensor) *tensor.Tensor { return p.value(s).Div(target).Log() }, low, high)
	root.X, root.Converged = p.result(root.X), root.Converged.And(p.usable)
	if p.onHost {
		root.Converged = root.Converged.To(root.X.Device())
	}
	return root
}
