package main

import (
	"math"
	"math/big"
)

// The polynomials are fitted here, to power series summed in long arithmetic, so no coefficient is typed in.

// precision is enough for erfc(28), which is what remains of two numbers near 2^1131.
const precision = 1400

type long = *big.Float

func exactly(v float64) long { return new(big.Float).SetPrec(precision).SetFloat64(v) }
func plus(x, y long) long    { return exactly(0).Add(x, y) }
func minus(x, y long) long   { return exactly(0).Sub(x, y) }
func times(x, y long) long   { return exactly(0).Mul(x, y) }
func over(x, y long) long    { return exactly(0).Quo(x, y) }
func root(x long) long       { return exactly(0).Sqrt(x) }
func ratio(p, q float64) long {
	return over(exactly(p), exactly(q))
}

// series returns t₀ + t₁ + …, where tₙ is tₙ₋₁·x·p/q for the p and q that next gives of n.
func series(first, x long, next func(n float64) (p, q float64)) long {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-precision; n++ {
		p, q := next(n)
		term = times(term, x)
		term.Quo(term.Mul(term, big.NewFloat(p)), big.NewFloat(q))
		sum = plus(sum, term)
	}
	return sum
}

// oddPowers returns 1/k + z/(k+2) + z²/(k+4) + …, the tail of atanh's series, or with z negative of atan's.
func oddPowers(z long, k float64) long {
	return series(ratio(1, k), z, func(n float64) (float64, float64) { return k + 2*n - 2, k + 2*n })
}

var (
	ln2  = times(ratio(2, 3), oddPowers(ratio(1, 9), 1))                                // 2·atanh(1/3)
	ln10 = plus(times(exactly(3), ln2), times(ratio(2, 9), oddPowers(ratio(1, 81), 1))) // 3·ln 2 + 2·atanh(1/9)
	pi   = times(over(exactly(6), root(exactly(3))), oddPowers(ratio(-1, 3), 1))        // 6·atan(1/√3)
)

// rounded returns the float of the builder's type that is nearest to x.
func (b *builder) rounded(x long) float64 {
	single, _ := x.Float32()
	double, _ := x.Float64()
	return by(b, float64(single), double)
}

// parts returns floats, each far smaller than the last, that add up to x.
func (b *builder) parts(x long) (p [3]float64) {
	for i := range p {
		p[i] = b.rounded(x)
		x = minus(x, exactly(p[i]))
	}
	return p
}

// curve is a function to be replaced by a polynomial.
type curve struct {
	name      string
	f         func(x long) long
	low, high float64
	weight    float64 // the greatest relative change in the final result for a unit change in f
}

type fitted struct {
	name string
	size int
}

var polynomials = map[fitted][]float64{}

// approximate evaluates the shortest polynomial that costs the final result less than a quarter of a rounding error.
func (x vec) approximate(c curve) vec {
	b := x.b
	key := fitted{c.name, b.size}
	for terms := 2; polynomials[key] == nil; terms++ {
		if p := c.interpolate(terms); c.worst(p)*c.weight < math.Ldexp(1, -b.mantissa()-3) {
			for _, coefficient := range p {
				polynomials[key] = append(polynomials[key], b.rounded(coefficient))
			}
		}
	}
	return x.polynomial(polynomials[key])
}

// point returns the place that is a fraction of the way round a half circle over the range. It is rounded coarsely, so
// that it does not depend on the machine's cosine.
func (c curve) point(fraction float64) long {
	return exactly(c.low + (c.high-c.low)*math.Round((1-math.Cos(math.Pi*fraction))*0x1p19)*0x1p-20)
}

// interpolate returns the polynomial that meets f at Chebyshev's points, which is very nearly the best.
func (c curve) interpolate(terms int) []long {
	xs, p := make([]long, terms), make([]long, terms)
	for i := range xs {
		xs[i] = c.point((float64(i) + 0.5) / float64(terms))
		p[i] = c.f(xs[i])
	}
	for order := 1; order < terms; order++ { // Newton's divided differences
		for i := terms - 1; i >= order; i-- {
			p[i] = over(minus(p[i], p[i-1]), minus(xs[i], xs[i-order]))
		}
	}
	for order := terms - 2; order >= 0; order-- { // multiplied out
		for i := order; i < terms-1; i++ {
			p[i] = minus(p[i], times(xs[order], p[i+1]))
		}
	}
	return p
}

// worst returns a polynomial's greatest error, which is half way between two of the points that it was fitted at.
func (c curve) worst(p []long) (worst float64) {
	for i := range len(p) + 1 {
		x, y := c.point(float64(i)/float64(len(p))), exactly(0)
		for j := len(p) - 1; j >= 0; j-- {
			y = plus(times(y, x), p[j])
		}
		gap, _ := minus(y, c.f(x)).Float64()
		worst = max(worst, math.Abs(gap))
	}
	return worst
}
