package finance

import (
	"fmt"
	"math"

	"github.com/weft/weft/tensor"
)

// Kind says whether an option is to buy or to sell.
type Kind int

// The kinds. Each is the sign of its payoff's slope.
const (
	Call Kind = 1
	Put  Kind = -1
)

func (k Kind) String() string {
	switch k {
	case Call:
		return "call"
	case Put:
		return "put"
	}
	return fmt.Sprintf("Kind(%d)", int(k))
}

func (k Kind) sign(op string) float64 {
	if k != Call && k != Put {
		fail(op, "the type is %v; it must be finance.Call or finance.Put", k)
	}
	return float64(k)
}

// Option is a European option, or a whole chain of them, under Black, Scholes and Merton's model.
type Option struct {
	// Type is Call or Put. For a chain of both it is a []Kind, a tensor of 1 and -1, or a Bool tensor, true for calls.
	Type         any
	Spot, Strike any
	Years        any // to expiry
	// Rate is the interest rate and Dividend the asset's yield. They are compounded continuously, may be negative, and
	// are 0 if left out.
	Rate, Dividend any
	Vol            any // ImpliedVol does not use it
}

// contract is an Option as tensors.
type contract struct {
	*inputs
	call                                     *tensor.Tensor // Bool
	spot, strike, years, rate, dividend, vol *tensor.Tensor
}

func (o Option) contract(op string, others ...any) contract {
	kinds := o.Type
	if t, ok := kinds.(*tensor.Tensor); ok {
		kinds = t.As(tensor.Bool) // it has a say in the device, and none in the precision
	}
	in := inputsFor(op, append(others, kinds, o.Spot, o.Strike, o.Years, o.Rate, o.Dividend, o.Vol)...)
	if word, ok := o.Type.(string); ok {
		fail(op, "Type is a string, %q; it must be finance.Call or finance.Put", word)
	}
	in.agree([]string{"Type", "Spot", "Strike", "Years", "Rate", "Dividend", "Vol"}, o.Type, o.Spot, o.Strike, o.Years, o.Rate, o.Dividend, o.Vol)
	sign := in.convert("Type", o.Type)
	if k, single := number(o.Type); single {
		Kind(k).sign(op)
	} else if t, ok := o.Type.(*tensor.Tensor); !ok || t.DType() != tensor.Bool {
		in.require(sign.Abs().Eq(1))
	}
	const size = required | notNegative
	return contract{in, sign.Gt(0), in.take("Spot", o.Spot, size), in.take("Strike", o.Strike, size), in.take("Years", o.Years, size),
		in.take("Rate", o.Rate, 0), in.take("Dividend", o.Dividend, 0), in.take("Vol", o.Vol, size)}
}

func (c *contract) fields() []**tensor.Tensor {
	return []**tensor.Tensor{&c.spot, &c.strike, &c.years, &c.rate, &c.dividend, &c.vol}
}

func (c *contract) requiresGrad() bool {
	return anyRequiresGrad(c.spot, c.strike, c.years, c.rate, c.dividend, c.vol)
}

// Price returns the option's value today. With no time, volatility, spot or strike it is the formula's limit.
func (o Option) Price() *tensor.Tensor {
	c := o.contract("Price")
	if c.requiresGrad() {
		c.shield(c.fields()...)
	}
	return c.result(c.price())
}

func (c *contract) price() *tensor.Tensor {
	e := c.exchange()
	return e.floor.Add(timeValue(e.low, e.high, c.spread()))
}

// spread is the standard deviation of the logarithm of the price at expiry.
func (c *contract) spread() *tensor.Tensor { return c.vol.Mul(rootOf(c.years)) }

// exchange is what exercise swaps, the asset and the strike, at today's values.
type exchange struct {
	low, high *tensor.Tensor // the lesser and the greater of the two
	floor     *tensor.Tensor // what the option is worth with no volatility
}

func (c *contract) exchange() exchange {
	asset := c.spot.Mul(c.dividend.Mul(c.years).Neg().Exp())
	cash := c.strike.Mul(c.rate.Mul(c.years).Neg().Exp())
	above := asset.Gt(cash)
	low, high := tensor.Where(above, cash, asset), tensor.Where(above, asset, cash)
	return exchange{low, high, tensor.Where(above.Xor(c.call), 0, high.Sub(low))}
}

// farthest is a number of standard deviations past which even a float64 has no probability left.
const farthest = 40

// timeValue is the price of whichever of the call and the put is out of the money. By parity the other is worth that
// plus its floor, so the small part of a price is never the difference of two large ones.
func timeValue(low, high, spread *tensor.Tensor) *tensor.Tensor {
	// Where nothing is uncertain the formula would divide by 0, so it is given ones instead, and its result is not used.
	uncertain := low.Div(high).Log().Gt(spread.Mul(spread.Mul(-0.5).Sub(farthest)))
	l, h, s := low, high, spread
	if anyRequiresGrad(low, high, spread) {
		l, h, s = tensor.Where(uncertain, low, 1), tensor.Where(uncertain, high, 1), tensor.Where(uncertain, spread, 1)
	}
	middle, half := l.Div(h).Log().Div(s), s.Mul(0.5)
	value := l.Mul(middle.Add(half).NormCDF()).Sub(h.Mul(middle.Sub(half).NormCDF()))
	value = tensor.Where(uncertain.And(value.Ge(0)), value, 0)
	if !value.RequiresGrad() {
		return value
	}
	// Right on the kink, the first terms of the formula's series are 0 too, but give the limits of its slopes.
	series := low.Add(high).Mul(spread).Mul(1 / (math.Sqrt2 * math.SqrtPi)).Sub(high.Sub(low)).Mul(0.5)
	return tensor.Where(onKink(low, high, spread), series, value)
}

// onKink says where an option is exactly at the money with nothing uncertain.
func onKink(low, high, spread *tensor.Tensor) *tensor.Tensor {
	return spread.Eq(0).And(low.Eq(high)).And(high.Gt(0))
}

// GeometricAsianPrice returns the value of the option if it pays on the geometric mean of the prices at so many
// evenly spaced dates, the last at expiry. That mean is log-normal, so this is exact: it is the known price for a
// Control of GeometricAsian.
func (o Option) GeometricAsianPrice(dates int) *tensor.Tensor {
	c := o.contract("GeometricAsianPrice")
	if dates < 1 {
		fail(c.op, "%d dates: there must be at least one", dates)
	}
	c.shield(c.fields()...)
	// The mean of the logarithms has these shares of the last one's drift and variance.
	n, variance := float64(dates), c.vol.Mul(c.vol)
	drift, scatter := (n+1)/(2*n), (n+1)*(2*n+1)/(6*n*n)
	growth := c.rate.Sub(c.dividend).Mul(drift).Add(variance.Mul((scatter - drift) / 2))
	c.dividend, c.vol = c.rate.Sub(growth), c.vol.Mul(math.Sqrt(scatter))
	return c.result(c.price())
}
