package tensor

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/cpu/simd"
)

// likeItsComposedForm compares f, and the gradients of a weighted sum of it, with what plain Go composes in Float64.
// Each set of vector instructions must give the same bits, on any number of cores.
func likeItsComposedForm(t *testing.T, what string, f func(in []*Tensor) *Tensor, inputs ...*Tensor) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	d := inputs[0].DType()
	run := func(as DType) []*Tensor {
		var in []*Tensor
		for _, x := range inputs {
			in = append(in, x.Detach().As(as).RequireGrad())
		}
		y := f(in)
		y.BackwardFrom(On(CPU).From(NewGenerator(1)).Rand(y.Shape()...).Sub(0.5).As(d).As(y.DType()))
		results := []*Tensor{y.Detach()}
		for _, x := range in {
			results = append(results, x.Grad())
		}
		return results
	}
	var want, first []*Tensor
	onEachSet(func(set *simd.Set) {
		t.Helper()
		if runtime.GOMAXPROCS(1 + set.Width/16); set == simd.Plain {
			want = run(Float64)
			return
		}
		got := run(d)
		if first == nil {
			first = got
		}
		for i, w := range want {
			miss, size := got[i].As(Float64).Sub(w).Abs().Max().Item(), w.Abs().Max().Item()
			if !(miss <= map[DType]float64{BFloat16: 1.6e-2, Float32: 5e-6, Float64: 1e-13}[d]*max(size, 1)) {
				t.Errorf("%s in %v with %s: result %d is out by %v in %v", what, d, set.Name, i, miss, size)
			}
			if differs(got[i], first[i]) >= 0 {
				t.Errorf("%s in %v with %s: result %d has other bits than with the set before", what, d, set.Name, i)
			}
		}
	})
}

func TestSoftmaxDownColumnsIsThatAlongRows(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		for _, s := range [][]int{{1, 64, 16}, {3, 67, 35}, {1, 301, 97}} {
			x := On(CPU).Of(d).From(NewGenerator(1)).Randn(s[0], s[1], s[2]+2).Mul(3).Eval()
			for name, f := range map[string]func(*Tensor, int) *Tensor{"Softmax": (*Tensor).Softmax, "LogSoftmax": (*Tensor).LogSoftmax} {
				down := func(in []*Tensor) *Tensor { return f(in[0].Slice(2, 1, s[2]+1).Flip(1), 1) }
				likeItsComposedForm(t, fmt.Sprint(name, s), down, x)
				holed := Where(x.Lt(-4), math.Inf(-1), Where(x.Gt(9), math.NaN(), x)).Eval()
				if at := differs(f(holed, 1), f(holed.T(), 2).T()); at >= 0 && cpu.Vectors != simd.Plain {
					t.Errorf("%s of %v %v: element %d differs", name, d, s, at)
				}
			}
		}
	}
}

func TestRowPassesAgreeWithTheComposedForms(t *testing.T) {
	for _, d := range []DType{Float32, Float64, BFloat16} {
		on := On(CPU).Of(d).From(NewGenerator(1))
		for _, s := range [][2]int{{3, 1}, {700, 5}, {9, 16}, {70, 27}, {300, 129}, {67, 1003}, {2, 20000}} {
			x, y, weight, bias := on.Randn(s[0], s[1]).Mul(3).Add(2).Eval(), on.Randn(s[0], s[1]).Eval(), on.Randn(s[1]).Eval(), on.Randn(s[1]).Eval()
			likeItsComposedForm(t, fmt.Sprint("Softmax ", s), func(in []*Tensor) *Tensor { return in[0].Softmax(1) }, x)
			likeItsComposedForm(t, fmt.Sprint("LogSoftmax ", s), func(in []*Tensor) *Tensor { return in[0].LogSoftmax(1) }, x)
			labels, shares := on.Of(Int64).RandInt(0, s[1], s[0]).Eval(), on.RandInt(0, 3, s[0]).As(Float32).Div(1024).Eval()
			likeItsComposedForm(t, fmt.Sprint("CrossEntropy ", s), func(in []*Tensor) *Tensor { return in[0].CrossEntropy(labels, nil, 0) }, x)
			likeItsComposedForm(t, fmt.Sprint("smoothed ", s), func(in []*Tensor) *Tensor { return in[0].CrossEntropy(labels, shares, 0.2) }, x)
			likeItsComposedForm(t, fmt.Sprint("RMSNorm ", s), func(in []*Tensor) *Tensor { return in[0].RMSNorm(nil, 0.1) }, x)
			likeItsComposedForm(t, fmt.Sprint("a bias alone ", s), func(in []*Tensor) *Tensor { return x.As(in[0].DType()).LayerNorm(nil, in[0], 0.1) }, bias)
			likeItsComposedForm(t, fmt.Sprint("a residual LayerNorm ", s), func(in []*Tensor) *Tensor {
				sum := in[0].Add(in[1])
				return sum.LayerNorm(in[2], in[3], 0.1).Add(sum)
			}, x, y, weight, bias)
		}
	}
}

func TestVectorLinearAgreesWithTheComposedForm(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		on := On(CPU).Of(d).From(NewGenerator(1))
		for _, s := range [][3]int{{1, 40, 33}, {70, 5, 1}, {520, 24, 300}, {9, 5000, 20}} {
			// Eighths add exactly, so no rounding moves an element across ReLU's corner.
			draw := func(shape ...int) *Tensor { return on.RandInt(-4, 5, shape...).Div(8).Eval() }
			for activation := range GELU + 1 {
				likeItsComposedForm(t, fmt.Sprint("Linear ", s, activation), func(in []*Tensor) *Tensor {
					return in[0].Linear(in[1], in[2], activation).Linear(in[3], nil, activation)
				}, draw(s[0], s[1]), draw(s[1], s[2]), draw(s[2]), draw(s[2], 7))
			}
		}
	}
}

func TestSoftmaxOfSpecialValuesIsTheComposedForms(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, d := range []DType{Float32, Float64} {
		x := On(CPU).Of(d).New([]float64{-inf, 0, -inf, -inf, -inf, -inf, inf, 0, 0, nan, 0, 0, 1e30, 1e30, -1e30}, 5, 3)
		likePlain(t, "Softmax", func() *Tensor { return x.Softmax(1) })
		likePlain(t, "LogSoftmax", func() *Tensor { return x.LogSoftmax(1) })
	}
}

func TestVectorAttentionAgreesWithTheComposedForm(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		on := On(CPU).Of(d).From(NewGenerator(1))
		for _, c := range []struct{ batch, heads, groups, queries, keys, size, valueSize int }{
			{2, 4, 2, 100, 135, 32, 32}, {1, 2, 1, 1, 300, 64, 300}, {1, 1, 1, 49, 49, 4, 20}, {4, 1, 1, 3, 1100, 16, 8},
		} {
			for _, causal := range []bool{false, true} {
				likeItsComposedForm(t, fmt.Sprint("Attention ", c, causal), func(in []*Tensor) *Tensor {
					return in[0].Attention(in[1].Transpose(1, 2), in[2], Attend{Causal: causal})
				}, on.Randn(c.batch, c.heads, c.queries, c.size).Eval(), on.Randn(c.batch, c.keys, c.groups, c.size).Eval(), on.Randn(c.batch, c.groups, c.keys, c.valueSize).Eval())
			}
		}
		likeItsComposedForm(t, "SelfAttention", func(in []*Tensor) *Tensor { return in[0].SelfAttention(4, Attend{Causal: true}) }, on.Randn(2, 70, 8, 16).Eval())
	}
}
