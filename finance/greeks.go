package finance

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

// Greeks are a price's derivatives, one for each row. Each is for a change of 1.00 in its input: divide Vega and Rho
// by 100 for one percentage point, and Theta by 365 for one day. Those in time are for a year's passing, which
// shortens Years.
type Greeks struct {
	Delta       *tensor.Tensor // in Spot
	Vega        *tensor.Tensor // in Vol
	Theta       *tensor.Tensor // in time
	Rho         *tensor.Tensor // in Rate
	DividendRho *tensor.Tensor // in Dividend
	DualDelta   *tensor.Tensor // in Strike

	Gamma *tensor.Tensor // of Delta, in Spot
	Vanna *tensor.Tensor // of Delta, in Vol
	Charm *tensor.Tensor // of Delta, in time
	Volga *tensor.Tensor // of Vega, in Vol
	Veta  *tensor.Tensor // of Vega, in time
}

// Greeks differentiates Price, by autodiff. With no time or volatility they are the limits; exactly at the money,
// Gamma's is then +Inf, Theta's at expiry is -Inf, and Charm and Veta are NaN.
func (o Option) Greeks() Greeks {
	c := o.contract("Greeks")
	if c.requiresGrad() {
		c.shield(c.fields()...)
	}
	var g Greeks
	all := g.all()
	zeros := c.maker.Zeros(c.price().Shape()...)
	// A Scan's step is never cut into pieces, as so long an expression would be, so this is one kernel. Its state starts
	// as zeros. Added to the inputs, those give each row a derivative of its own, even in an input that the rows share.
	values := tensor.Scan(1, slices.Repeat([]*tensor.Tensor{zeros}, len(all)), func(_ tensor.Step, nudges []*tensor.Tensor) (next []*tensor.Tensor) {
		g = c.differentiate(nudges)
		for _, greek := range all {
			next = append(next, *greek.value)
		}
		return next
	})
	for i, greek := range all {
		*greek.value = c.result(values[i])
	}
	return g
}

func (c contract) differentiate(nudges []*tensor.Tensor) Greeks {
	e := c.exchange()
	kink := onKink(e.low, e.high, c.spread())
	for i, field := range c.fields() {
		*field = (*field).Add(nudges[i])
	}
	first := slopes(c.price(), c.spot, c.vol, c.years, c.rate, c.dividend, c.strike)
	ofDelta, ofVega := slopes(first[0], c.spot, c.vol, c.years), slopes(first[1], c.vol, c.years)
	inTime := func(slope *tensor.Tensor) *tensor.Tensor { return tensor.Like(slope).Zeros().Sub(slope) } // and not -0
	return Greeks{
		Delta: first[0], Vega: first[1], Rho: first[3], DividendRho: first[4], DualDelta: first[5],
		Theta: tensor.Where(kink.And(c.vol.Gt(0)), math.Inf(-1), inTime(first[2])),
		Gamma: tensor.Where(kink, math.Inf(1), ofDelta[0]), Vanna: ofDelta[1], Volga: ofVega[0],
		Charm: tensor.Where(kink, math.NaN(), inTime(ofDelta[2])), Veta: tensor.Where(kink, math.NaN(), inTime(ofVega[1])),
	}
}

type namedGreek struct {
	name  string
	value **tensor.Tensor
}

func (g *Greeks) all() []namedGreek {
	return []namedGreek{
		{"Delta", &g.Delta}, {"Vega", &g.Vega}, {"Theta", &g.Theta}, {"Rho", &g.Rho}, {"DividendRho", &g.DividendRho}, {"DualDelta", &g.DualDelta},
		{"Gamma", &g.Gamma}, {"Vanna", &g.Vanna}, {"Charm", &g.Charm}, {"Volga", &g.Volga}, {"Veta", &g.Veta},
	}
}

func (g Greeks) String() string {
	var lines []string
	for _, greek := range g.all() {
		lines = append(lines, labelled(greek.name, *greek.value))
	}
	return strings.Join(lines, "\n")
}

// labelled is a line of a struct of tensors.
func labelled(name string, t *tensor.Tensor) string {
	if t != nil && t.Rank() == 0 {
		return fmt.Sprintf("%-12s% .7g", name, t.Item())
	}
	return fmt.Sprintf("%-12s %v", name, t)
}
