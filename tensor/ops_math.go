package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// function returns the row of a real function. In plain Go a float32 goes through float64, which rounds it correctly.
func function(name, cuda string, f func(float64) float64) *row {
	return &row{typing: floating, Op: graph.Op{
		Name: name, CUDA: cuda, CPU: graph.Loops{graph.Float32: loop1(each[float32](f)), graph.Float64: loop1(each[float64](f))}, Costly: true,
	}}
}

func each[T float32 | float64](f func(float64) float64) func(z, a []T) {
	return func(z, a []T) {
		for i := range z {
			z[i] = T(f(float64(a[i])))
		}
	}
}

var expOp = function("Exp", "exp($a)", exponential)

// Exp returns e to the power t. Here and in the other real functions, integers are taken as Float32.
func (t *Tensor) Exp() *Tensor {
	return expOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y) }), t)
}

var expm1Op = function("Expm1", "expm1($a)", math.Expm1)

// Expm1 returns Exp(t) - 1, accurately near 0.
func (t *Tensor) Expm1() *Tensor {
	return expm1Op.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Exp()) }), t)
}

var logOp = function("Log", "log($a)", naturalLog)

// Log returns the natural logarithm.
func (t *Tensor) Log() *Tensor {
	return logOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a) }), t)
}

var log1pOp = function("Log1p", "log1p($a)", math.Log1p)

// Log1p returns Log(1 + t), accurately near 0.
func (t *Tensor) Log1p() *Tensor {
	return log1pOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a.Add(1)) }), t)
}

var sqrtOp = function("Sqrt", "sqrt($a)", math.Sqrt)

// Sqrt returns the square root.
func (t *Tensor) Sqrt() *Tensor {
	return sqrtOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Div(s.y.Mul(2)) }), t)
}

var sinOp = function("Sin", "sin($a)", math.Sin)

// Sin returns the sine of t radians.
func (t *Tensor) Sin() *Tensor {
	return sinOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Cos()) }), t)
}

var cosOp = function("Cos", "cos($a)", math.Cos)

// Cos returns the cosine of t radians.
func (t *Tensor) Cos() *Tensor {
	return cosOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Sin()).Neg() }), t)
}

var tanhOp = function("Tanh", "tanh($a)", math.Tanh)

// Tanh returns the hyperbolic tangent.
func (t *Tensor) Tanh() *Tensor {
	return tanhOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y.Mul(s.y).Neg().Add(1)) }), t)
}

var sigmoidOp = function("Sigmoid", "sigmoid($a)", func(x float64) float64 {
	e := math.Exp(-math.Abs(x)) // never overflows
	if x >= 0 {
		return 1 / (1 + e)
	}
	return e / (1 + e)
})

// Sigmoid returns 1 / (1 + Exp(-t)).
func (t *Tensor) Sigmoid() *Tensor {
	return sigmoidOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y).Mul(s.y.Neg().Add(1)) }), t)
}

var erfOp = function("Erf", "erf($a)", math.Erf)

// Erf returns the error function.
func (t *Tensor) Erf() *Tensor {
	return erfOp.apply(rules(keepOperands, func(s step) *Tensor {
		return s.g.Mul(s.a.Mul(s.a).Neg().Exp().Mul(2 / math.SqrtPi))
	}), t)
}

var normCDFOp = function("NormCDF", "normal_cdf($a)", func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 })

// NormCDF returns the probability that a standard normal variable is below t. It keeps its relative accuracy far
// into the lower tail, where (1 + Erf(t/√2))/2 gives 0.
func (t *Tensor) NormCDF() *Tensor {
	return normCDFOp.apply(rules(keepOperands, func(s step) *Tensor {
		return s.g.Mul(s.a.Mul(s.a).Mul(-0.5).Exp().Mul(1 / (math.Sqrt2 * math.SqrtPi)))
	}), t)
}

// function2 is function for two operands.
func function2(name, cuda string, f func(a, b float64) float64) *row {
	single := pairwise(func(a, b float32) float32 { return float32(f(float64(a), float64(b))) })
	return &row{typing: floating, Op: graph.Op{
		Name: name, CUDA: cuda, CPU: graph.Loops{graph.Float32: loop2(single), graph.Float64: loop2(pairwise(f))}, Costly: true,
	}}
}

func pairwise[T numeric](f func(a, b T) T) func(z, a, b []T) {
	return func(z, a, b []T) {
		for i := range z {
			z[i] = f(a[i], b[i])
		}
	}
}

var exp2Op = function("Exp2", "exp2($a)", math.Exp2)

// Exp2 returns 2 to the power t.
func (t *Tensor) Exp2() *Tensor {
	return exp2Op.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y).Mul(math.Ln2) }), t)
}

// logarithm returns the logarithm to a base, which is exact at the base's powers. Go's Log10(1000) is below 3, and its
// Log2 loses digits just above 1.
func logarithm(lnBase float64, power func(n int) float64) func(float64) float64 {
	return func(x float64) float64 {
		y := naturalLog(x) / lnBase
		if whole := math.Round(y); math.Abs(y-whole) < 1e-12 && power(int(whole)) == x {
			return whole
		}
		return y
	}
}

var (
	log2Op  = function("Log2", "log2($a)", logarithm(math.Ln2, func(n int) float64 { return math.Ldexp(1, n) }))
	log10Op = function("Log10", "log10($a)", logarithm(math.Ln10, math.Pow10))
)

// Log2 returns the logarithm to base 2.
func (t *Tensor) Log2() *Tensor {
	return log2Op.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a).Mul(math.Log2E) }), t)
}

// Log10 returns the logarithm to base 10.
func (t *Tensor) Log10() *Tensor {
	return log10Op.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Div(s.a).Mul(math.Log10E) }), t)
}

var rsqrtOp = function("Rsqrt", "rsqrt($a)", func(x float64) float64 { return 1 / math.Sqrt(x) })

// Rsqrt returns 1 / Sqrt(t).
func (t *Tensor) Rsqrt() *Tensor {
	return rsqrtOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(-0.5).Mul(s.y).Mul(s.y).Mul(s.y) }), t)
}

var softplusOp = function("Softplus", "($a > 0 ? $a : 0) + log1p(exp(-abs($a)))", func(x float64) float64 {
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
})

// Softplus returns Log(1 + Exp(t)), a smooth ReLU, without overflow.
func (t *Tensor) Softplus() *Tensor {
	return softplusOp.apply(rules(keepOperands, func(s step) *Tensor { return s.g.Mul(s.a.Sigmoid()) }), t)
}

var erfcOp = function("Erfc", "erfc($a)", math.Erfc)

// Erfc returns 1 - Erf(t), accurately for large t.
func (t *Tensor) Erfc() *Tensor {
	return erfcOp.apply(rules(keepOperands, func(s step) *Tensor {
		return s.g.Mul(s.a.Mul(s.a).Neg().Exp().Mul(-2 / math.SqrtPi))
	}), t)
}

var erfinvOp = function("Erfinv", "erfinv($a)", math.Erfinv)

// Erfinv returns the inverse of Erf.
func (t *Tensor) Erfinv() *Tensor {
	return erfinvOp.apply(rules(keepResult, func(s step) *Tensor { return s.g.Mul(s.y.Mul(s.y).Exp().Mul(math.SqrtPi / 2)) }), t)
}
