// Code generated from internal/optable/ops.txt. DO NOT EDIT.

package bench

import (
	"runtime"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// compiledOps binds each op's text to operands.
var compiledOps = map[string]func(in operands) func() *tensor.Tensor{
	"x.Abs()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Abs() }
	},
	"x.Acos()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Acos() }
	},
	"x.Asin()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Asin() }
	},
	"x.Asinh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Asinh() }
	},
	"x.Atan()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Atan() }
	},
	"x.Atanh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Atanh() }
	},
	"x.Cos()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Cos() }
	},
	"x.Cosh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Cosh() }
	},
	"x.Erf()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Erf() }
	},
	"x.Erfc()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Erfc() }
	},
	"x.Erfinv()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Erfinv() }
	},
	"x.Exp()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Exp() }
	},
	"x.Exp2()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Exp2() }
	},
	"x.Expm1()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Expm1() }
	},
	"x.Log()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Log() }
	},
	"x.Log10()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Log10() }
	},
	"x.Log1p()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Log1p() }
	},
	"x.Log2()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Log2() }
	},
	"x.Neg()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Neg() }
	},
	"x.NormCDF()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.NormCDF() }
	},
	"x.ReLU()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.ReLU() }
	},
	"x.Reciprocal()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Reciprocal() }
	},
	"x.Rsqrt()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Rsqrt() }
	},
	"x.Sigmoid()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sigmoid() }
	},
	"x.Sin()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sin() }
	},
	"x.Sinh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sinh() }
	},
	"x.Softplus()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Softplus() }
	},
	"x.Sqrt()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sqrt() }
	},
	"x.Tan()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Tan() }
	},
	"x.Tanh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Tanh() }
	},
	"above.Acosh()": func(in operands) func() *tensor.Tensor {
		above := in["above"]
		return func() *tensor.Tensor { return above.Acosh() }
	},
	"normal.Ceil()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.Ceil() }
	},
	"normal.Floor()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.Floor() }
	},
	"normal.Round()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.Round() }
	},
	"normal.Sign()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.Sign() }
	},
	"normal.Trunc()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.Trunc() }
	},
	"normal.IsFinite()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.IsFinite() }
	},
	"normal.IsInf()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.IsInf() }
	},
	"normal.IsNaN()": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return normal.IsNaN() }
	},
	"x.As(tensor.BFloat16)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.As(tensor.BFloat16) }
	},
	"x.Clamp(0.3, 0.7)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Clamp(0.3, 0.7) }
	},
	"x.Contiguous()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Contiguous() }
	},
	"x.GELU()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.GELU() }
	},
	"m.Not()": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		return func() *tensor.Tensor { return m.Not() }
	},
	"x.Add(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Add(y) }
	},
	"x.Sub(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Sub(y) }
	},
	"x.Mul(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Mul(y) }
	},
	"x.Div(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Div(y) }
	},
	"x.Pow(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Pow(y) }
	},
	"x.Mod(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Mod(y) }
	},
	"x.Atan2(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Atan2(y) }
	},
	"x.Hypot(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Hypot(y) }
	},
	"x.Maximum(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Maximum(y) }
	},
	"x.Minimum(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Minimum(y) }
	},
	"x.FloorDiv(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.FloorDiv(y) }
	},
	"x.Mul(2.5)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mul(2.5) }
	},
	"x.Pow(2)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Pow(2) }
	},
	"double.Add(double)": func(in operands) func() *tensor.Tensor {
		double := in["double"]
		return func() *tensor.Tensor { return double.Add(double) }
	},
	"double.Exp()": func(in operands) func() *tensor.Tensor {
		double := in["double"]
		return func() *tensor.Tensor { return double.Exp() }
	},
	"at.Add(at)": func(in operands) func() *tensor.Tensor {
		at := in["at"]
		return func() *tensor.Tensor { return at.Add(at) }
	},
	"half.Mul(half)": func(in operands) func() *tensor.Tensor {
		half := in["half"]
		return func() *tensor.Tensor { return half.Mul(half) }
	},
	"x.Eq(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Eq(y) }
	},
	"x.Ne(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Ne(y) }
	},
	"x.Lt(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Lt(y) }
	},
	"x.Le(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Le(y) }
	},
	"x.Gt(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Gt(y) }
	},
	"x.Ge(y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Ge(y) }
	},
	"m.And(n)": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		n := in["n"]
		return func() *tensor.Tensor { return m.And(n) }
	},
	"m.Or(n)": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		n := in["n"]
		return func() *tensor.Tensor { return m.Or(n) }
	},
	"m.Xor(n)": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		n := in["n"]
		return func() *tensor.Tensor { return m.Xor(n) }
	},
	"x.IsClose(y, 0.1, 0.1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.IsClose(y, 0.1, 0.1) }
	},
	"tensor.Where(m, x, y)": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return tensor.Where(m, x, y) }
	},
	"x.MaskedFill(m, 0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		m := in["m"]
		return func() *tensor.Tensor { return x.MaskedFill(m, 0) }
	},
	"x.Mul(y).Add(z).ReLU()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		z := in["z"]
		return func() *tensor.Tensor { return x.Mul(y).Add(z).ReLU() }
	},
	"x.Mul(0.3).Add(1).Mul(x).Sub(2).Mul(x).Add(3)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mul(0.3).Add(1).Mul(x).Sub(2).Mul(x).Add(3) }
	},
	"x.Sub(y).Div(z).Pow(2).Mul(-0.5).Exp()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		z := in["z"]
		return func() *tensor.Tensor { return x.Sub(y).Div(z).Pow(2).Mul(-0.5).Exp() }
	},
	"x.Mul(1.702).Sigmoid().Mul(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mul(1.702).Sigmoid().Mul(x) }
	},
	"y.Sub(x).Mul(z).Add(x)": func(in operands) func() *tensor.Tensor {
		y := in["y"]
		x := in["x"]
		z := in["z"]
		return func() *tensor.Tensor { return y.Sub(x).Mul(z).Add(x) }
	},
	"tensor.Where(x.Gt(y), x.Log(), y.Sqrt())": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return tensor.Where(x.Gt(y), x.Log(), y.Sqrt()) }
	},
	"x.Sigmoid().Mul(y).Add(z.Tanh()).Tanh()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		z := in["z"]
		return func() *tensor.Tensor { return x.Sigmoid().Mul(y).Add(z.Tanh()).Tanh() }
	},
	"x.Sum()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sum() }
	},
	"x.Sum(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sum(1) }
	},
	"x.Sum(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sum(0) }
	},
	"x.Mean()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mean() }
	},
	"x.Mean(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mean(1) }
	},
	"x.Mean(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Mean(0) }
	},
	"x.Max()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Max() }
	},
	"x.Max(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Max(1) }
	},
	"x.Max(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Max(0) }
	},
	"x.Min(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Min(1) }
	},
	"x.Slice(1, 0, 12).Prod(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Slice(1, 0, 12).Prod(1) }
	},
	"x.ArgMax(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.ArgMax(1) }
	},
	"x.ArgMin()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.ArgMin() }
	},
	"m.Any(1)": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		return func() *tensor.Tensor { return m.Any(1) }
	},
	"m.All()": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		return func() *tensor.Tensor { return m.All() }
	},
	"x.Var(1, 1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Var(1, 1) }
	},
	"x.Std(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Std(1) }
	},
	"x.Norm(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Norm(1) }
	},
	"x.ClipNorm(1, 1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.ClipNorm(1, 1) }
	},
	"x.LogSumExp(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.LogSumExp(1) }
	},
	"x.Softmax(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Softmax(1) }
	},
	"x.Softmax(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Softmax(0) }
	},
	"x.LogSoftmax(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.LogSoftmax(1) }
	},
	"x.CumSum(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.CumSum(1) }
	},
	"x.CumSum(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.CumSum(0) }
	},
	"x.RollingSum(5, 5).Slice(1, 4, c)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.RollingSum(5, 5).Slice(1, 4, c) }
	},
	"x.RollingMean(5, 5).Slice(1, 4, c)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.RollingMean(5, 5).Slice(1, 4, c) }
	},
	"x.RollingStd(5, 5, 1).Slice(1, 4, c)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.RollingStd(5, 5, 1).Slice(1, 4, c) }
	},
	"x.Sort(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Sort(1) }
	},
	"x.Flatten().Sort(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Flatten().Sort(0) }
	},
	"x.ArgSort(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.ArgSort(1) }
	},
	"first(x.TopK(1, 5))": func(in operands) func() *tensor.Tensor {
		first := func(t, _ *tensor.Tensor) *tensor.Tensor { return t }
		x := in["x"]
		return func() *tensor.Tensor { return first(x.TopK(1, 5)) }
	},
	"x.Median(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Median(1) }
	},
	"x.Quantile(0.9, 1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Quantile(0.9, 1) }
	},
	"x.Gather(1, at)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		at := in["at"]
		return func() *tensor.Tensor { return x.Gather(1, at) }
	},
	"x.Select(0, rows)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		rows := in["rows"]
		return func() *tensor.Tensor { return x.Select(0, rows) }
	},
	"y.ScatterAdd(1, at, x)": func(in operands) func() *tensor.Tensor {
		y := in["y"]
		at := in["at"]
		x := in["x"]
		return func() *tensor.Tensor { return y.ScatterAdd(1, at, x) }
	},
	"y.IndexAdd(0, rows, x)": func(in operands) func() *tensor.Tensor {
		y := in["y"]
		rows := in["rows"]
		x := in["x"]
		return func() *tensor.Tensor { return y.IndexAdd(0, rows, x) }
	},
	"x.MaskedSelect(m)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		m := in["m"]
		return func() *tensor.Tensor { return x.MaskedSelect(m) }
	},
	"m.Nonzero()": func(in operands) func() *tensor.Tensor {
		m := in["m"]
		return func() *tensor.Tensor { return m.Nonzero() }
	},
	"tensor.Concat(1, x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return tensor.Concat(1, x, y) }
	},
	"tensor.Stack(0, x, y, z)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		z := in["z"]
		return func() *tensor.Tensor { return tensor.Stack(0, x, y, z) }
	},
	"x.Append(0, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.Append(0, y) }
	},
	"x.Pad(1, 2, 3)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Pad(1, 2, 3) }
	},
	"x.PadWith(7, 0, 1, 1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.PadWith(7, 0, 1, 1) }
	},
	"x.Flip(1).Contiguous()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Flip(1).Contiguous() }
	},
	"x.Tril(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Tril(0) }
	},
	"x.Triu(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Triu(1) }
	},
	"x.Index(0, 0).Diag(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Index(0, 0).Diag(0) }
	},
	"x.Reshape(c, r)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		r := in["y"].Dim(0)
		return func() *tensor.Tensor { return x.Reshape(c, r) }
	},
	"x.Flatten()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Flatten() }
	},
	"x.T()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.T() }
	},
	"x.Transpose(0, 1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Transpose(0, 1) }
	},
	"x.Permute(1, 0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Permute(1, 0) }
	},
	"x.Unsqueeze(1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Unsqueeze(1) }
	},
	"x.Slice(0, 0, 1).Squeeze(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Slice(0, 0, 1).Squeeze(0) }
	},
	"x.Expand(2, r, c)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.Expand(2, r, c) }
	},
	"x.Slice(1, 1, c-1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.Slice(1, 1, c-1) }
	},
	"x.Step(1, 2)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Step(1, 2) }
	},
	"x.Index(0, 3)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Index(0, 3) }
	},
	"x.Chunk(1, 2)[1]": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Chunk(1, 2)[1] }
	},
	"x.Split(1, 4, c-4)[1]": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return x.Split(1, 4, c-4)[1] }
	},
	"x.Diagonal(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Diagonal(0) }
	},
	"x.Detach()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Detach() }
	},
	"x.MatMul(w)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		w := in["w"]
		return func() *tensor.Tensor { return x.MatMul(w) }
	},
	"x.MatMul(row)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		row := in["row"]
		return func() *tensor.Tensor { return x.MatMul(row) }
	},
	"half.MatMul(half.T())": func(in operands) func() *tensor.Tensor {
		half := in["half"]
		return func() *tensor.Tensor { return half.MatMul(half.T()) }
	},
	"double.MatMul(double.T())": func(in operands) func() *tensor.Tensor {
		double := in["double"]
		return func() *tensor.Tensor { return double.MatMul(double.T()) }
	},
	"x.TensorDot(y, []int{1}, []int{1})": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return x.TensorDot(y, []int{1}, []int{1}) }
	},
	"tensor.Einsum(\"ij,ij->i\", x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return tensor.Einsum("ij,ij->i", x, y) }
	},
	"square.SolveLower(x)": func(in operands) func() *tensor.Tensor {
		square := in["square"]
		x := in["x"]
		return func() *tensor.Tensor { return square.SolveLower(x) }
	},
	"square.SolveUpper(x)": func(in operands) func() *tensor.Tensor {
		square := in["square"]
		x := in["x"]
		return func() *tensor.Tensor { return square.SolveUpper(x) }
	},
	"x.Conv2D(filters.Index(0, 0).Index(0, 0), tensor.Conv{})": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		filters := in["filters"]
		return func() *tensor.Tensor { return x.Conv2D(filters.Index(0, 0).Index(0, 0), tensor.Conv{}) }
	},
	"images.Conv2D(filters, tensor.Conv{Same: true})": func(in operands) func() *tensor.Tensor {
		images := in["images"]
		filters := in["filters"]
		return func() *tensor.Tensor { return images.Conv2D(filters, tensor.Conv{Same: true}) }
	},
	"tensor.Zeros(r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Zeros(r, c) }
	},
	"tensor.Ones(r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Ones(r, c) }
	},
	"tensor.Full(2.5, r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Full(2.5, r, c) }
	},
	"tensor.Arange(r * c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Arange(r * c) }
	},
	"tensor.Range(0, 2*r*c, 2)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Range(0, 2*r*c, 2) }
	},
	"tensor.Linspace(0, 1, r*c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Linspace(0, 1, r*c) }
	},
	"tensor.Eye(r)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		return func() *tensor.Tensor { return tensor.Eye(r) }
	},
	"tensor.EyeOffset(r, c, 0)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.EyeOffset(r, c, 0) }
	},
	"tensor.Empty(r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Empty(r, c) }
	},
	"tensor.Rand(r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Rand(r, c) }
	},
	"tensor.Randn(r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Randn(r, c) }
	},
	"tensor.RandInt(0, 100, r, c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.RandInt(0, 100, r, c) }
	},
	"tensor.Perm(r * c)": func(in operands) func() *tensor.Tensor {
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Perm(r * c) }
	},
	"tensor.Categorical(row, r*c)": func(in operands) func() *tensor.Tensor {
		row := in["row"]
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.Categorical(row, r*c) }
	},
	"x.Shuffle(0)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return x.Shuffle(0) }
	},
	"tensor.New(host, r, c)": func(in operands) func() *tensor.Tensor {
		host := in["y"].Float32s()
		r := in["y"].Dim(0)
		c := in["y"].Dim(1)
		return func() *tensor.Tensor { return tensor.New(host, r, c) }
	},
	"x.Float32s()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { runtime.KeepAlive(x.Float32s()); return nil }
	},
	"x.Float64s()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { runtime.KeepAlive(x.Float64s()); return nil }
	},
	"x.At(1, 2)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { runtime.KeepAlive(x.At(1, 2)); return nil }
	},
	"x.Sum().Item()": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { runtime.KeepAlive(x.Sum().Item()); return nil }
	},
	"x.AllClose(y, 0.1, 0.1)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { runtime.KeepAlive(x.AllClose(y, 0.1, 0.1)); return nil }
	},
	"nn.CrossEntropy(x, rows)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		rows := in["rows"]
		return func() *tensor.Tensor { return nn.CrossEntropy(x, rows) }
	},
	"nn.MSE(x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return nn.MSE(x, y) }
	},
	"nn.MAE(x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return nn.MAE(x, y) }
	},
	"nn.Huber(x, y, 0.25)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return nn.Huber(x, y, 0.25) }
	},
	"nn.BinaryCrossEntropy(x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return nn.BinaryCrossEntropy(x, y) }
	},
	"nn.KLDivergence(x, y)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		y := in["y"]
		return func() *tensor.Tensor { return nn.KLDivergence(x, y) }
	},
	"nn.CrossEntropyLoss{Smoothing: 0.1, Ignore: []int{-100}}.Of(x, rows)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		rows := in["rows"]
		return func() *tensor.Tensor { return nn.CrossEntropyLoss{Smoothing: 0.1, Ignore: []int{-100}}.Of(x, rows) }
	},
	"x.LayerNorm(row, row, 1e-5)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		row := in["row"]
		return func() *tensor.Tensor { return x.LayerNorm(row, row, 1e-5) }
	},
	"x.RMSNorm(row, 1e-5)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		row := in["row"]
		return func() *tensor.Tensor { return x.RMSNorm(row, 1e-5) }
	},
	"(&nn.Embedding{Weight: x}).Forward(rows)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		rows := in["rows"]
		return func() *tensor.Tensor { return (&nn.Embedding{Weight: x}).Forward(rows) }
	},
	"nn.NewDropout(0.25).Forward(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return nn.NewDropout(0.25).Forward(x) }
	},
	"nn.SiLU().Forward(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return nn.SiLU().Forward(x) }
	},
	"nn.ELU().Forward(normal)": func(in operands) func() *tensor.Tensor {
		normal := in["normal"]
		return func() *tensor.Tensor { return nn.ELU().Forward(normal) }
	},
	"nn.MaxPool(2, 2).Forward(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return nn.MaxPool(2, 2).Forward(x) }
	},
	"nn.MaxPool(3, 2).Forward(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return nn.MaxPool(3, 2).Forward(x) }
	},
	"nn.MeanPool(2, 2).Forward(x)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		return func() *tensor.Tensor { return nn.MeanPool(2, 2).Forward(x) }
	},
	"x.Linear(w, row.Slice(0, 0, r), tensor.ReLU)": func(in operands) func() *tensor.Tensor {
		x := in["x"]
		w := in["w"]
		row := in["row"]
		r := in["y"].Dim(0)
		return func() *tensor.Tensor { return x.Linear(w, row.Slice(0, 0, r), tensor.ReLU) }
	},
	"heads.Attention(heads, heads, tensor.Attend{Causal: true})": func(in operands) func() *tensor.Tensor {
		heads := in["heads"]
		return func() *tensor.Tensor { return heads.Attention(heads, heads, tensor.Attend{Causal: true}) }
	},
	"halfHeads.Attention(halfHeads, halfHeads, tensor.Attend{})": func(in operands) func() *tensor.Tensor {
		halfHeads := in["halfHeads"]
		return func() *tensor.Tensor { return halfHeads.Attention(halfHeads, halfHeads, tensor.Attend{}) }
	},
}
