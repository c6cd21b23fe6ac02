package tensor_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

type T = tensor.Tensor

var (
	near = ondevice.Near
	inf  = math.Inf(1)
	nan  = math.NaN()
)

// The ops under the names, and with the meanings, that testdata/references.py gives them.
var (
	unaryOps = map[string]func(*T) *T{
		"Neg": (*T).Neg, "Abs": (*T).Abs, "Sign": (*T).Sign, "Floor": (*T).Floor, "ReLU": (*T).ReLU, "Exp": (*T).Exp,
		"Expm1": (*T).Expm1, "Log": (*T).Log, "Log1p": (*T).Log1p, "Sqrt": (*T).Sqrt, "Sin": (*T).Sin, "Cos": (*T).Cos,
		"Tanh": (*T).Tanh, "Sigmoid": (*T).Sigmoid, "Erf": (*T).Erf, "NormCDF": (*T).NormCDF,
		"Tan": (*T).Tan, "Asin": (*T).Asin, "Acos": (*T).Acos, "Atan": (*T).Atan, "Sinh": (*T).Sinh,
		"Cosh": (*T).Cosh, "Asinh": (*T).Asinh, "Acosh": (*T).Acosh, "Atanh": (*T).Atanh, "Exp2": (*T).Exp2,
		"Log2": (*T).Log2, "Log10": (*T).Log10, "Rsqrt": (*T).Rsqrt, "Erfc": (*T).Erfc, "Erfinv": (*T).Erfinv,
		"Ceil": (*T).Ceil, "Round": (*T).Round, "Trunc": (*T).Trunc, "Softplus": (*T).Softplus,
		"Not": func(x *T) *T { return x.Gt(0).Not() },
	}
	binaryOps = map[string]func(*T, any) *T{
		"Add": (*T).Add, "Sub": (*T).Sub, "Mul": (*T).Mul, "Div": (*T).Div, "Pow": (*T).Pow, "Maximum": (*T).Maximum,
		"Minimum": (*T).Minimum, "Eq": (*T).Eq, "Lt": (*T).Lt, "Gt": (*T).Gt, "Le": (*T).Le, "Ge": (*T).Ge,
		"Atan2": (*T).Atan2, "Hypot": (*T).Hypot, "FloorDiv": (*T).FloorDiv, "Mod": (*T).Mod,
		"Xor":   func(a *T, b any) *T { return a.Gt(0).Xor(b.(*T).Gt(0)) },
		"And":   func(a *T, b any) *T { return a.Gt(0).And(b.(*T).Gt(0)) },
		"Or":    func(a *T, b any) *T { return a.Gt(0).Or(b.(*T).Gt(0)) },
		"Where": func(a *T, b any) *T { return tensor.Where(a.Gt(0), a, b) },
	}
	composedOps = map[string]func(*T) *T{
		"Sum":           func(x *T) *T { return x.Sum(0, 2) },
		"Mean":          func(x *T) *T { return x.Mean(1) },
		"Prod":          func(x *T) *T { return x.Prod(2) },
		"ProdWithZeros": func(x *T) *T { return x.Sub(x.Detach().Mul(x.Lt(-0.5))).Prod(2) },
		"Max":           func(x *T) *T { return x.Max(0, 1) },
		"Min":           func(x *T) *T { return x.Min(-1) },
		"ArgMax":        func(x *T) *T { return x.ArgMax(1) },
		"ArgMin":        func(x *T) *T { return x.ArgMin(-1) },
		"Softmax":       func(x *T) *T { return x.Softmax(1) },
		"LogSoftmax":    func(x *T) *T { return x.LogSoftmax(-1) },
		"LogSumExp":     func(x *T) *T { return x.LogSumExp(0) },
		"Clamp":         func(x *T) *T { return x.Clamp(-0.5, 0.7) },
		"Reshape":       func(x *T) *T { return x.Permute(2, 0, 1).Reshape(8, -1) },
		"Expand":        func(x *T) *T { return x.Slice(1, 1, 2).Expand(5, 2, 3, 4) },
		"Broadcast":     func(x *T) *T { return x.Mul(x.Index(0, 0).Index(1, 1).Unsqueeze(1)) },
		"Concat":        func(x *T) *T { return tensor.Concat(2, x.Slice(2, 1, 3), x.Exp(), x.Slice(2, 0, 0)) },
		"Stack":         func(x *T) *T { return tensor.Stack(-1, x.Index(0, 0), x.Index(0, 1).Mul(2)) },
		"MatMul":        func(x *T) *T { return x.Index(0, 0).MatMul(x.Index(0, 1).T()) },
		"MatMulBatch":   func(x *T) *T { return x.Unsqueeze(1).MatMul(x.T()) },
		"MatMulShared":  func(x *T) *T { return x.MatMul(x.Index(0, 0).T()) },
		"MatMulVectors": func(x *T) *T { return x.Index(0, 0).Index(0, 0).MatMul(x.T()).MatMul(x.Index(0, 1).Index(1, 0)) },
	}
)

func applyOp(name string, in []*T) *T {
	if len(in) == 1 {
		return unaryOps[name](in[0])
	}
	return binaryOps[name](in[0], in[1])
}

// numbers reads a list of numbers written as text.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	var words []string
	err := json.Unmarshal(text, &words)
	for i := 0; i < len(words) && err == nil; i++ {
		var v float64
		v, err = strconv.ParseFloat(words[i], 64)
		*n = append(*n, v)
	}
	return err
}

type reference struct {
	Inputs, First, Second []numbers
	Shape                 []int
	Want                  numbers
}

func (r reference) inputs(d tensor.DType, shape ...int) (in []*T) {
	for _, values := range r.Inputs {
		in = append(in, tensor.Of(d).New(values, shape...))
	}
	return in
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func pytorch(t *testing.T) (p struct{ Values, Gradients, Composed map[string]reference }) {
	readJSON(t, "testdata/pytorch.json", &p)
	return p
}

func TestEveryOpMatchesPyTorch(t *testing.T) {
	values := pytorch(t).Values
	ondevice.Each(t, func(t *testing.T) {
		for _, name := range tensor.OpNames() {
			r, ok := values[name]
			if !ok {
				if !strings.HasPrefix(name, "uniform") && !strings.HasPrefix(name, "normal") && !slices.Contains([]string{"sortKey", "rank", "in_range", "from_either_end"}, name) { // these have tests of their own
					t.Errorf("%s has no reference", name)
				}
				continue
			}
			near(t, name, applyOp(name, r.inputs(tensor.Float64)), 1e-14, r.Want...)
			near(t, name+" in float32", applyOp(name, r.inputs(tensor.Float32)), 1e-5, tensor.New(r.Want).As(tensor.Float32).Float64s()...)
		}
	})
}

// A 16-bit op is the float32 op rounded once, and an integer op agrees with the float64 one on small numbers.
func TestEveryOpInOtherTypes(t *testing.T) {
	values := pytorch(t).Values
	ondevice.Each(t, func(t *testing.T) {
		for name, r := range values {
			for _, d := range []tensor.DType{tensor.Float16, tensor.BFloat16, tensor.Int32} {
				in := r.inputs(d)
				if d == tensor.Int32 {
					in = []*T{tensor.New([]int32{-3, -1, 0, 1, 2, 5, 5}), tensor.New([]int32{3, 2, 0, 4, 2, 1, 6})}[:len(in)]
				}
				var wide []*T
				for _, x := range in {
					wide = append(wide, x.To(tensor.CPU).As(tensor.Float64))
				}
				got := applyOp(name, in)
				tolerance := map[tensor.DType]float64{tensor.Float16: 1e-3, tensor.BFloat16: 8e-3, tensor.Float32: 1e-6}[got.DType()]
				near(t, name+" in "+d.String(), got, tolerance, applyOp(name, wide).As(got.DType()).Float64s()...)
			}
		}
	})
}

// checkDerivatives holds a function, its gradient by both routes and its second derivative to PyTorch's.
func checkDerivatives(t *testing.T, name string, r reference, in []*T, f func() *T) {
	t.Helper()
	for _, x := range in {
		x.RequireGrad()
	}
	y := f()
	if !slices.Equal(y.Shape(), r.Shape) || y.RequiresGrad() != (r.First != nil) {
		t.Errorf("%s: shape %v, requires grad %v; want %v, %v", name, y.Shape(), y.RequiresGrad(), r.Shape, r.First != nil)
		return
	}
	if near(t, name, y, 1e-13, r.Want...); r.First == nil {
		return
	}
	loss := y.Sin().Sum()
	first, size := tensor.Grad(loss, in...), tensor.Of(tensor.Float64).Zeros()
	for _, g := range first {
		size = size.Add(g.Mul(g).Sum())
	}
	second := tensor.Grad(size, in...)
	loss.Backward()
	for i, x := range in {
		near(t, name+" by Backward", x.Grad(), 1e-11, r.First[i]...)
		near(t, name+" by Grad", first[i], 1e-11, r.First[i]...)
		near(t, name+" twice", second[i], 1e-10, r.Second[i]...)
	}
}

func TestGradientsMatchPyTorch(t *testing.T) {
	p := pytorch(t)
	if len(p.Gradients) != len(unaryOps)+len(binaryOps) || len(p.Composed) != len(composedOps) {
		t.Fatal("the fixture and the ops here differ")
	}
	ondevice.Each(t, func(t *testing.T) {
		for name, r := range p.Gradients {
			in := r.inputs(tensor.Float64)
			checkDerivatives(t, name, r, in, func() *T { return applyOp(name, in) })
		}
		for name, r := range p.Composed {
			in := r.inputs(tensor.Float64, 2, 3, 4)
			checkDerivatives(t, name, r, in, func() *T { return composedOps[name](in[0]) })
		}
	})
}
