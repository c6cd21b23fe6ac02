package finance

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft/weft/tensor"
)

// The reasons why a price has no implied volatility, for errors.Is.
var (
	ErrBelowFloor   = errors.New("below the floor")
	ErrAboveCeiling = errors.New("not below the ceiling")
	ErrNoVolatility = errors.New("the price does not depend on volatility")
	ErrBadInput     = errors.New("an input is out of range")
)

// quote is an option with a price in place of a volatility.
type quote struct {
	contract
	exchange
	price *tensor.Tensor
}

func (o Option) quote(op string, price any) quote {
	o.Vol = 0
	q := quote{contract: o.contract(op, price)}
	q.price = q.convert("the price", price)
	q.require(q.price.IsFinite())
	q.shield(append(q.fields(), &q.price)...)
	q.exchange = q.contract.exchange()
	return q
}

// ImpliedVol returns the Vol at which each option has the given price. A row with no such Vol gets NaN, and
// ImpliedVolErrors says why. A price that is exactly the floor gives 0.
//
// It is differentiable in the price and in the other fields. The search is in float64, whatever their type.
func (o Option) ImpliedVol(price any) *tensor.Tensor {
	q := o.quote("ImpliedVol", price)
	extra := q.price.Sub(q.floor) // rounded as Price rounds, so that its results are never below the floor
	q.require(extra.Ge(0).And(extra.Lt(q.low)).And(q.years.Gt(0)))
	open := q.usable.And(extra.Gt(0))
	wide := func(t *tensor.Tensor, otherwise float64) *tensor.Tensor {
		return tensor.Where(open, t, otherwise).As(tensor.Float64)
	}
	low := wide(q.low, 1)
	spread := spreadFor(wide(extra, 0.5).Div(low), wide(q.high, 1).Div(low))
	return q.result(tensor.Where(open, spread.Div(wide(q.years, 1).Sqrt()), 0).As(q.dtype))
}

// spreadFor solves timeValue(1, high, spread) = share. Logarithms keep Newton's method quick far out of the money.
func spreadFor(share, high *tensor.Tensor) *tensor.Tensor {
	one, target := tensor.Like(share).Ones(), share.Log()
	miss := func(spread *tensor.Tensor) *tensor.Tensor { return timeValue(one, high, spread).Log().Sub(target) }
	least, most := spreadBounds(share.Detach(), high.Detach())
	enough := one.Sub(share).Mul(1e-9).Detach()
	tensor.Eval(target, high, least, most, enough)
	// The whole batch would wait for the few rows that hunt in the formula's rounding noise. So a small miss counts as
	// none, and one last Newton step squares it.
	root := tensor.FindRoot(func(spread *tensor.Tensor) *tensor.Tensor {
		m := miss(spread)
		return m.Sub(tensor.Where(m.Abs().Lt(enough), m.Detach(), 0))
	}, least, most)
	found := watched(root.X.Detach(), root.X)
	left := miss(found)
	last := left.Div(slopes(left, found)[0])
	last = tensor.Where(left.Abs().Lt(enough).And(last.IsFinite()), last, 0).Detach()
	// No root is found only where the time value is lost in that noise, and then the spread is as good as 0.
	return tensor.Where(root.Converged, root.X.Sub(last), 0)
}

// spreadBounds brackets the spread at which timeValue(1, high, spread) is share. With d = spread/2 - ln(high)/spread,
//
//	2·N(d) - 1  ≤  share  ≤  min(N(d), 2·N(spread/2) - 1),   and N(d) ≤ exp(-d²/2) where d < 0.
func spreadBounds(share, high *tensor.Tensor) (least, most *tensor.Tensor) {
	twice := high.Log().Mul(2)
	z, y := share.Erfinv().Mul(math.Sqrt2), share.Log().Mul(-2).Sqrt()
	least = z.Mul(2).Maximum(twice.Div(y.Add(y.Mul(y).Add(twice).Sqrt())))
	most = z.Add(z.Mul(z).Add(twice).Sqrt())
	return least.Mul(0.9), most.Mul(1.1).Add(0x1p-48) // with room for rounding
}

// ImpliedVolErrors says why ImpliedVol gives NaN. It has an entry for each row, in row-major order, which is nil where
// there is a solution.
func (o Option) ImpliedVolErrors(price any) []error {
	q := o.quote("ImpliedVolErrors", price)
	extra := q.price.Sub(q.floor)
	shape := extra.Shape()
	each := func(t *tensor.Tensor) []float64 { return t.Expand(shape...).Float64s() }
	usable, prices, floors, extras, room, years := each(q.usable), each(q.price), each(q.floor), each(extra), each(q.low), each(q.years)
	reasons := make([]error, len(prices))
	for i := range reasons {
		switch {
		case usable[i] == 0 || math.IsNaN(extras[i]):
			reasons[i] = fmt.Errorf("%w: all must be finite, Spot, Strike and Years not negative, and Type a call or a put", ErrBadInput)
		case extras[i] < 0:
			reasons[i] = fmt.Errorf("the price %.6g is %w of %.6g, by %.3g: no volatility makes the option so cheap", prices[i], ErrBelowFloor, floors[i], -extras[i])
		case years[i] == 0:
			reasons[i] = fmt.Errorf("%w: the option is at expiry", ErrNoVolatility)
		case room[i] == 0:
			reasons[i] = fmt.Errorf("%w: Spot or Strike is 0", ErrNoVolatility)
		case extras[i] >= room[i]:
			reasons[i] = fmt.Errorf("the price %.6g is %w of %.6g: no volatility makes the option so dear", prices[i], ErrAboveCeiling, floors[i]+room[i])
		}
	}
	return reasons
}
