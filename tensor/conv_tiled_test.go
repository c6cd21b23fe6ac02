package tensor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestAGPUsConvolutionHasTheCPUsDerivatives(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, c := range []struct {
			tensor.Conv
			images, kernels []int
		}{
			{tensor.Conv{Same: true}, []int{2, 3, 9, 11}, []int{5, 3, 3, 3}},
			{tensor.Conv{Groups: 2, Padding: []int{4, 0}, Dilation: []int{1, 2}}, []int{3, 4, 5, 9}, []int{6, 2, 3, 3}},
			{tensor.Conv{Stride: []int{2}, Same: true}, []int{2, 2, 10, 7}, []int{9, 2, 3, 3}},
			{tensor.Conv{Stride: []int{3, 4}, Dilation: []int{2}, Padding: []int{1}, Groups: 3}, []int{2, 3, 11, 17}, []int{6, 1, 4, 5}},
			{tensor.Conv{Groups: 3, Padding: []int{1}}, []int{2, 3, 23, 29}, []int{3, 1, 3, 3}},
			{tensor.Conv{Same: true}, []int{1, 200, 3, 3}, []int{5, 200, 2, 3}},
			{tensor.Conv{Stride: []int{2, 9}}, []int{1, 11, 5, 4}, []int{3, 11, 1, 1}},
		} {
			derivatives := func(on tensor.Device) []*T {
				random := tensor.On(on).From(tensor.NewGenerator(1))
				x, w := random.RandInt(-1, 2, c.images...).As(tensor.Float32).RequireGrad(), random.RandInt(-1, 2, c.kernels...).As(tensor.Float32).RequireGrad()
				y := x.Conv2D(w, c.Conv)
				first := tensor.Grad(y.Mul(y).Sum(), x, w) // small whole numbers add exactly
				return append(tensor.Grad(first[0].Mul(x).Sum().Add(first[1].Mul(w).Sum()), x, w), first[0], first[1], y)
			}
			var got []*T
			if slices.ContainsFunc(used(func() { got = derivatives(tensor.DefaultDevice()) }), isProduct) {
				t.Errorf("%v laid out its patches", c)
			}
			for i, want := range derivatives(tensor.CPU) {
				near(t, fmt.Sprint(c, " result ", i), got[i], 0, want.Float64s()...)
			}
		}
	})
}

func TestConvolutionsAndSolvesAreReplayed(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		twice(t, 4, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			first, second := tensor.Randn(6, 2, 3, 3).RequireGrad(), tensor.Randn(6, 6, 3, 3).RequireGrad()
			lower := tensor.Rand(5, 5).Add(tensor.Eye(5)).Eval()
			step := wrap(func(in ...*T) []*T {
				y := in[0].Conv2D(first, tensor.Conv{Same: true}).Conv2D(second, tensor.Conv{Stride: []int{2}})
				lower.SolveLower(y).Tanh().Mean().Backward()
				for _, w := range []*T{first, second} {
					w.Set(w.Detach().Sub(w.Grad()))
					w.ZeroGrad()
				}
				return []*T{y}
			})
			for range 8 {
				kept = append(kept, step(tensor.Randn(2, 2, 11, 12).Eval())[0])
			}
			return append(kept, first, second)
		})
	})
}

func TestTF32TakesAPointwiseConvolutionToMatMul(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		x, w := tensor.Ones(1, 8, 4, 4).AllowTF32(), tensor.Ones(8, 8, 1, 1)
		if !slices.ContainsFunc(used(func() { near(t, "sum", x.Conv2D(w, tensor.Conv{}).Sum(), 0, 1024) }), isProduct) {
			t.Error("no product was launched")
		}
	})
}

func isProduct(k evidence.Kernel) bool { return strings.Contains(k.Recipe, "matmul_") }
