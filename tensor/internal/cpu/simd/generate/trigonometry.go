package main

import "math"

func trigonometry(t *target) {
	t.partial("Sin", ofOne(func(x vec) vec { return quarterTurns(x.abs()).sine(0).signed(x) }))
	t.partial("Cos", ofOne(func(x vec) vec { return quarterTurns(x.abs()).sine(1) }))
	t.partial("Tan", ofOne(func(x vec) vec {
		a := quarterTurns(x.abs())
		return a.sine(0).div(a.sine(1)).signed(x)
	}))
	t.function("Atan", func(x vec) vec { return firstQuadrant(x.abs(), x.b.vec(1)).signed(x) })
	t.partial("Atan2", ofTwo(func(y, x vec) vec { return upperHalf(y.abs(), x).signed(y) }))
	t.function("Asin", func(x vec) vec { return firstQuadrant(x.abs(), x.fnma(x, 1).sqrt()).signed(x) })
	t.function("Acos", func(x vec) vec { return upperHalf(x.fnma(x, 1).sqrt(), x) })
}

// As functions of r²: (sin r - r)/r³, (cos r - 1)/r² and (atan r - r)/r³.
var (
	sineCurve = curve{"sine", func(z long) long {
		return series(ratio(-1, 6), z, func(n float64) (float64, float64) { return -1, (2*n + 2) * (2*n + 3) })
	}, 0, 0.64, 0.7}
	cosineCurve = curve{"cosine", func(z long) long {
		return series(ratio(-1, 2), z, func(n float64) (float64, float64) { return -1, (2*n + 1) * (2*n + 2) })
	}, 0, 0.64, 0.9}
	arctangentCurve = curve{"arctangent", func(z long) long {
		// Euler's series, as the usual one hardly converges at 1.
		shrink := over(exactly(1), plus(z, exactly(1)))
		rest := series(ratio(2, 3), times(z, shrink), func(n float64) (float64, float64) { return 2*n + 2, 2*n + 3 })
		return times(shrink, minus(times(shrink, rest), exactly(1)))
	}, 0, 1, 1.3}
)

// angle is a whole number of quarter turns, and the sine and cosine of the rest.
type angle struct{ quarters, sin, cos vec }

func angleOf(quarters, rest vec) angle {
	z := rest.mul(rest)
	return angle{quarters, rest.mul(z).fma(z.approximate(sineCurve), rest), z.fma(z.approximate(cosineCurve), 1)}
}

// quarterTurns gives NaN for an x so great that three floats do not hold enough of π.
func quarterTurns(x vec) angle {
	n, c := x.mul(2/math.Pi).round(nearest), x.b.parts(over(pi, exactly(2)))
	return angleOf(n, n.fnma(c[2], n.fnma(c[1], n.fnma(c[0], x))).only(x.lt(by(x.b, 1e5, 1e9))))
}

// sine returns that of the angle plus so many quarter turns.
func (a angle) sine(more int) vec {
	n, top := a.quarters.lowBits(more), 8*a.sin.b.size-1
	return n.left(top).negative().choose(a.cos, a.sin).signed(n.left(top - 1))
}

// firstQuadrant returns the angle of a point with no negative coordinate.
func firstQuadrant(y, x vec) vec {
	steep := y.gt(x)
	r := steep.choose(x, y).div(steep.choose(y, x))
	z := r.mul(r)
	a := r.mul(z).fma(z.approximate(arctangentCurve), r)
	return steep.choose(a.fromLong(over(pi, exactly(2))), a)
}

func upperHalf(y, x vec) vec {
	a := firstQuadrant(y, x.abs())
	return x.lt(0).choose(a.fromLong(pi), a)
}

func (x vec) fromLong(y long) vec {
	c := x.b.parts(y)
	return x.from(c[1]).add(c[0])
}
