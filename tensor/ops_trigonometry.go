package tensor

import "math"

var tanOp = function("Tan", "tan($a)", math.Tan)

// Tan returns the tangent of t radians.
func (t *Tensor) Tan() *Tensor {
	return tanOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y.Mul(s.y).Add(1)) }), t)
}

// oneLessSquare returns 1 - x², without the cancellation near ±1.
func oneLessSquare(x *Tensor) *Tensor { return x.Neg().Add(1).Mul(x.Add(1)) }

// Go's own Asin and Acos lose digits near 1.
var (
	asinOp = function("Asin", "asin($a)", func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) })
	acosOp = function("Acos", "acos($a)", func(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) })
)

// Asin returns the inverse sine, in radians.
func (t *Tensor) Asin() *Tensor {
	return asinOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(oneLessSquare(s.a).Rsqrt()) }), t)
}

// Acos returns the inverse cosine, in radians.
func (t *Tensor) Acos() *Tensor {
	return acosOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(oneLessSquare(s.a).Rsqrt()).Neg() }), t)
}

var atanOp = function("Atan", "atan($a)", math.Atan)

// Atan returns the inverse tangent, in radians.
func (t *Tensor) Atan() *Tensor {
	return atanOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a.Mul(s.a).Add(1)) }), t)
}

// Go's own Atan2 loses the sign of y where y/x underflows.
var atan2Op = function2("Atan2", "atan2($a, $b)", func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) })

// Atan2 returns the angle of the point (x, t), from -π to π. Its gradient at the origin is 0.
func (t *Tensor) Atan2(x any) *Tensor {
	overSquare := func(s step, side *Tensor) *Tensor {
		r := orOne(s.a.Hypot(s.b))
		return s.g.Mul(side.Div(r).Div(r))
	}
	return atan2Op.apply(rules(keepOperands,
		func(s step) *Tensor { return overSquare(s, s.b) },
		func(s step) *Tensor { return overSquare(s, s.a).Neg() }), t, x)
}

// orOne returns x with 1 in place of 0, as a divisor for what is 0 there too.
func orOne(x *Tensor) *Tensor { return Where(x.Eq(0), 1, x) }

var hypotOp = function2("Hypot", "hypot($a, $b)", math.Hypot)

// Hypot returns Sqrt(t² + x²), without overflow. Its gradient at the origin is 0.
func (t *Tensor) Hypot(x any) *Tensor {
	return hypotOp.apply(rules(keepOperands|keepResult,
		func(s step) *Tensor { return s.g.Mul(s.a.Div(orOne(s.y))) },
		func(s step) *Tensor { return s.g.Mul(s.b.Div(orOne(s.y))) }), t, x)
}

var sinhOp = function("Sinh", "sinh($a)", sinh)

// Sinh returns the hyperbolic sine.
func (t *Tensor) Sinh() *Tensor {
	return sinhOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Cosh()) }), t)
}

var coshOp = function("Cosh", "cosh($a)", cosh)

// Cosh returns the hyperbolic cosine.
func (t *Tensor) Cosh() *Tensor {
	return coshOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Sinh()) }), t)
}

var asinhOp = function("Asinh", "asinh($a)", math.Asinh)

// Asinh returns the inverse hyperbolic sine.
func (t *Tensor) Asinh() *Tensor {
	return asinhOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a.Hypot(1)) }), t)
}

var acoshOp = function("Acosh", "acosh($a)", math.Acosh)

// Acosh returns the inverse hyperbolic cosine.
func (t *Tensor) Acosh() *Tensor {
	return acoshOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Sub(1).Rsqrt()).Mul(s.a.Add(1).Rsqrt()) }), t)
}

var atanhOp = function("Atanh", "atanh($a)", math.Atanh)

// Atanh returns the inverse hyperbolic tangent.
func (t *Tensor) Atanh() *Tensor {
	return atanhOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(oneLessSquare(s.a)) }), t)
}
