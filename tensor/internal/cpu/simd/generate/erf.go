package main

import (
	"fmt"
	"math"
)

func errorFunctions(t *target) {
	t.function("Erfc", func(x vec) vec {
		y := gaussianTail(x.abs(), 1)
		return x.lt(0).choose(y.from(2), y)
	})
	t.function("NormCDF", normCDF)
	t.function("Erf", func(x vec) vec {
		a := x.abs()
		far := gaussianTail(a.atMost(6), 1).from(1)
		return a.lt(1).choose(a.fma(a.mul(a).approximate(erfCurve), a), far).signed(x)
	})
	t.partial("Erfinv", ofOne(func(x vec) vec {
		w := positiveLog(x.fnma(x, 1)).neg()
		return w.sub(erfinvCurve.high).approximate(erfinvCurve).mul(x).only(x.abs().lt(0.999))
	}))
}

func normCDF(x vec) vec {
	y := gaussianTail(x.abs(), 0.5)
	return x.gt(0).choose(y.from(1), y)
}

var twoOverRootPi = over(exactly(2), root(pi))

// erfOver returns erf(x)/x, given x².
func erfOver(z long) long {
	return series(twoOverRootPi, z, func(n float64) (float64, float64) { return 1 - 2*n, n * (2*n + 1) })
}

func longExp(x long) long {
	return series(exactly(1), x, func(n float64) (float64, float64) { return 1, n })
}

// erfCurve is erf(x)/x - 1, as a function of x².
var erfCurve = curve{"erf", func(z long) long { return minus(erfOver(z), exactly(1)) }, 0, 1, 1.2}

// erfinvCurve is erfinv(x)/x, which is smooth in w = -ln(1 - x²) (Giles, 2010), as a function of w - 3.125.
var erfinvCurve = curve{"erfinv", func(centred long) long {
	x := root(minus(exactly(1), over(exactly(1), longExp(plus(plus(centred, exactly(3.125)), exactly(0x1p-100))))))
	rough, _ := x.Float64()
	y := exactly(math.Erfinv(rough))
	for range 2 { // Newton's method
		z := times(y, y)
		y = minus(y, over(times(minus(times(y, erfOver(z)), x), longExp(z)), twoOverRootPi))
	}
	return over(y, x)
}, -3.125, 3.125, 1}

// scaledErfc returns exp(x²)·erfc(x).
func scaledErfc(x long) long {
	z := times(x, x)
	return minus(longExp(z), series(times(twoOverRootPi, x), z, func(n float64) (float64, float64) { return 2, 2*n + 1 }))
}

// gaussianTail returns k·erfc(x√k) for x ≥ 0: erfc itself if k is 1, and the normal distribution's tail if it is ½.
//
// That is k·exp(-kx²) times a factor that falls from 1 about as 1/(1 + 2kx) does. What is left is 1 + w·Q(w - ½) for a
// smooth Q, where w = x/(x + 4) maps the whole range into [0, 1).
func gaussianTail(x vec, k float64) vec {
	b := x.b
	end := math.Sqrt(-b.smallExponent() / k)
	q := curve{fmt.Sprint("tail", k), func(centred long) long {
		w := plus(plus(centred, exactly(0.5)), exactly(0x1p-100)) // never quite 0
		x := over(times(exactly(4), w), minus(exactly(1), w))
		rest := times(scaledErfc(times(x, root(exactly(k)))), plus(times(exactly(2*k), x), exactly(1)))
		return over(times(exactly(k), minus(rest, exactly(1))), w)
	}, -0.5, math.Ceil(end/(end+4)*256)/256 - 0.5, 0.5 / k}

	vanishes := x.gt(end) // as in exp
	x = vanishes.choose(0, x)
	w := x.div(x.add(4))
	factor := w.fma(w.sub(0.5).approximate(q), k).div(x.fma(2*k, 1))
	exponent := exactProduct(x.mul(-k), x) // its rounding error would be hundreds of the result's
	n, r := reduce(exponent.high)
	return vanishes.choose(0, nearZero(r.add(exponent.low)).fma(factor, factor).scaled(n))
}
