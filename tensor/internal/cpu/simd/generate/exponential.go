package main

import (
	"math"
)

func exponentials(t *target) {
	t.function("Exp", exp)
	t.function("Exp2", func(x vec) vec {
		x = x.atLeast(-x.b.bias() - x.b.mantissa() - 2).atMost(x.b.bias() + 2)
		n := x.round(nearest)
		return nearZero(x.sub(n).mul(math.Ln2)).add(1).scaled(n)
	})
	t.partial("Expm1", ofOne(func(x vec) vec { return expm1(x.atLeast(-40)).abs().signed(x).only(x.le(x.b.largeExponent())) }))
	t.function("Sigmoid", func(x vec) vec {
		e := exp(x.or(x.b.signBit()))
		return x.ge(0).choose(1, e).div(e.add(1))
	})
	t.function("Softplus", func(x vec) vec { return log1p(exp(x.or(x.b.signBit()))).add(x.atLeast(0)) })
	t.function("Tanh", func(x vec) vec {
		e := expm1(x.abs().atMost(20).mul(2))
		return e.div(e.add(2)).signed(x)
	})
	t.partial("Sinh", ofOne(func(x vec) vec {
		e := expm1(x.abs())
		return e.add(e.div(e.add(1))).mul(0.5).signed(x).only(x.abs().le(x.b.largeExponent()))
	}))
	t.partial("Cosh", ofOne(func(x vec) vec {
		e := exp(x.abs())
		return e.fma(0.5, e.under(0.5)).only(x.abs().le(x.b.largeExponent()))
	}))

	t.function("Log", func(x vec) vec { return logEnds(x, positiveLog(x)) })
	t.function("Log1p", log1p)
	t.function("Log2", func(x vec) vec {
		e, f := decompose(x)
		return logEnds(x, nearOne(f).fma(math.Log2E, e))
	})
	t.function("Log10", func(x vec) vec { // precisely, so that a power of ten gives a whole number
		y := preciseLog(x).times(x.b.constantPair(over(exactly(1), ln10)))
		return logEnds(x, y.high.add(y.low))
	})
	t.partial("Asinh", ofOne(func(x vec) vec {
		square := x.mul(x)
		return log1p(square.div(square.add(1).sqrt().add(1)).add(x.abs())).signed(x)
	}))
	t.partial("Acosh", ofOne(func(x vec) vec {
		d := x.sub(1)
		return log1p(d.fma(d, d.add(d)).sqrt().add(d)).only(x.ge(1).and(x.lt(1e18)))
	}))
	t.function("Atanh", func(x vec) vec {
		a := x.abs()
		return log1p(a.add(a).div(a.from(1))).mul(0.5).signed(x)
	})
	for _, d := range floats {
		t.op("Pow", d, func(l *turn) { // a root of a negative number is NaN too, but needs no second look
			x, y := l.in("a"), l.in("b")
			l.out(signedPower(x, y, l.leave(power(x.abs(), y))))
		})
	}
	t.function("Rsqrt", func(x vec) vec { return x.sqrt().under(1) })
	t.partial("Hypot", ofTwo(func(x, y vec) vec {
		square := x.fma(x, y.mul(y))
		safe := square.gt(by(x.b, 1e-30, 1e-290)).and(square.lt(math.Inf(1)))
		return x.or(y).abs().same(bits(0)).choose(0, square.sqrt().only(safe))
	}))
}

// Below smallExponent, eˣ rounds to 0. Up to largeExponent it is finite, and one further on it is not.
func (b *builder) smallExponent() float64 { return by(b, -104.0, -746.0) }
func (b *builder) largeExponent() float64 { return by(b, 88.0, 709.0) }

// expCurve is (eʳ - 1 - r)/r².
var expCurve = curve{"exp", func(r long) long {
	return series(ratio(1, 2), r, func(n float64) (float64, float64) { return 1, n + 2 })
}, -0.35, 0.35, 0.35}

// nearZero returns eʳ - 1 for |r| ≤ ln(2)/2.
func nearZero(r vec) vec { return r.mul(r).fma(r.approximate(expCurve), r) }

// reduce returns the whole n and small r for which x = n·ln 2 + r.
func reduce(x vec) (n, r vec) {
	n, c := x.mul(math.Log2E).round(nearest), x.b.parts(ln2)
	return n, n.fnma(c[1], n.fnma(c[0], x))
}

// twoTo returns 2ⁿ, if that is a normal number.
func twoTo(n vec) vec { return n.lowBits(n.b.bias()).left(n.b.mantissa()) }

// scaled returns x·2ⁿ, rounded once, for x near 1.
func (x vec) scaled(n vec) vec {
	if b := x.b; b.wide() {
		return x.binary(by(b, b.VSCALEFPS, b.VSCALEFPD), n)
	}
	half := n.mul(0.5).round(down)
	return x.mul(twoTo(half)).mul(twoTo(n.sub(half)))
}

func exp(x vec) vec {
	// An underflow takes some processors a hundred cycles, and a masked softmax is half -∞, so those lanes compute e⁰.
	vanishes := x.lt(x.b.smallExponent())
	x = vanishes.choose(0, x.atMost(x.b.largeExponent()+1))
	if x.b.size == 8 { // where the last digit is printed, and e should come out as e
		return vanishes.choose(0, preciseExp(pair{x, x.b.vec(0)}))
	}
	n, r := reduce(x)
	return vanishes.choose(0, nearZero(r).add(1).scaled(n))
}

// expm1 is for x from -40 to largeExponent.
func expm1(x vec) vec {
	n, r := reduce(x)
	scale := twoTo(n)
	return scale.fma(nearZero(r), scale.sub(1))
}

// decompose returns the whole e and the f for which a positive x is 2ᵉ(1 + f), with 1 + f between √½ and √2.
func decompose(x vec) (e, f vec) {
	b := x.b
	subnormal, rootHalf := x.lt(math.Ldexp(1, 1-b.bias())), b.bitsOf(math.Sqrt2/2)
	carried := x.mul(subnormal.choose(math.Ldexp(1, b.mantissa()), 1)).plus(b.bitsOf(1) - rootHalf)
	e = carried.right(b.mantissa()).float().sub(subnormal.choose(b.bias()+b.mantissa(), b.bias()))
	return e, carried.and(bits(1)<<b.mantissa() - 1).plus(rootHalf).sub(1)
}

// With s = f/(2 + f), ln(1 + f) is 2·atanh(s) = 2s + 2s³/3 + 2s⁵/5 + …. These are its tails, as functions of s².
var (
	fromCube  = curve{"cube", func(z long) long { return times(exactly(2), oddPowers(z, 3)) }, 0, 0.0295, 0.015}
	fromFifth = curve{"fifth", func(z long) long { return times(exactly(2), oddPowers(z, 5)) }, 0, 0.0295, 0.3}
)

// nearOne returns ln(1 + f). It uses 2s = f - s·f, so that the greatest term has no rounding error.
func nearOne(f vec) vec {
	s := f.div(f.add(2))
	z := s.mul(s)
	return s.fnma(z.fnma(z.approximate(fromCube), f), f)
}

func positiveLog(x vec) vec {
	e, f := decompose(x)
	c := x.b.parts(ln2)
	return e.fma(c[0], e.fma(c[1], nearOne(f)))
}

// logEnds returns y, a logarithm of x, except where x is not positive and finite.
func logEnds(x, y vec) vec {
	return x.eq(0).choose(math.Inf(-1), x.lt(math.Inf(1)).choose(y, x).only(x.gt(0)))
}

func log1p(x vec) vec {
	u := x.add(1)
	e, f := decompose(u)
	lost, c := x.sub(u.sub(1)).div(u), x.b.parts(ln2) // what rounding u took from its logarithm
	return x.eq(0).choose(x, logEnds(u, e.fma(c[0], e.fma(c[1], lost).add(nearOne(f)))))
}

// pair is a number with twice a float's digits: the sum of a float and a far smaller one.
type pair struct{ high, low vec }

func (b *builder) constantPair(x long) pair {
	p := b.parts(x)
	return pair{b.vec(p[0]), b.vec(p[1])}
}

// exactSum needs x to be 0, or no smaller than y.
func exactSum(x, y vec) pair {
	sum := x.add(y)
	return pair{sum, x.sub(sum).add(y)}
}

func exactProduct(x, y vec) pair {
	p := x.mul(y)
	return pair{p, x.fms(y, p)}
}

func (x pair) scale(y vec) pair {
	p := exactProduct(x.high, y)
	return pair{p.high, x.low.fma(y, p.low)}
}

func (x pair) times(y pair) pair {
	p := x.scale(y.high)
	return pair{p.high, x.high.fma(y.low, p.low)}
}

func (x pair) add(y pair) pair {
	sum := exactSum(x.high, y.high)
	return pair{sum.high, sum.low.add(x.low.add(y.low))}
}

// preciseLog returns ln x with a dozen more bits than a float has.
func preciseLog(x vec) pair {
	b := x.b
	e, f := decompose(x)
	d := exactSum(b.vec(2), f)
	s := pair{high: f.div(d.high)}
	s.low = s.high.fnma(d.low, s.high.fnma(d.high, f)).div(d.high)
	z := s.times(s)
	factor := b.constantPair(ratio(2, 3)).add(exactProduct(z.high, z.high.approximate(fromFifth)))
	y := pair{s.high.add(s.high), s.low.add(s.low)}.add(z.times(s).times(factor))
	return b.constantPair(ln2).scale(e).add(y)
}

// preciseExp rounds little more than once, so a result that a float can hold comes out exactly.
func preciseExp(x pair) vec {
	n, c := x.high.mul(math.Log2E).round(nearest), x.high.b.parts(ln2)
	r := exactSum(n.fnma(c[0], x.high), n.fnma(c[1], x.low))
	e := exactSum(n.b.vec(1), r.high)
	return r.high.mul(r.high).fma(r.high.approximate(expCurve), r.low.fma(e.high, e.low)).add(e.high).scaled(n)
}

// power is for x ≥ 0. It leaves infinities, and 0 to a power that is not positive.
func power(x, y vec) vec {
	b := x.b
	w := preciseLog(x).scale(y)
	bounded := w.high.atLeast(b.smallExponent()).atMost(b.largeExponent() + 1)
	p := preciseExp(pair{bounded, bounded.eq(w.high).choose(w.low, 0)})
	return x.eq(0).choose(b.vec(0).only(y.gt(0)), p).only(x.add(y.abs()).lt(math.Inf(1)))
}

// signedPower returns xʸ, given |x|ʸ.
func signedPower(x, y, p vec) vec {
	half := y.mul(0.5)
	negated := y.round(down).eq(y).choose(half.round(down).eq(half).choose(p, p.neg()), p.only(x.eq(0)))
	return x.negative().choose(negated, p)
}
