package tensor_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// The kernels for networks are held to the CPU in Float64, and their gradients to the composed ones that VJP takes.

var roundingOf = map[tensor.DType]float64{tensor.Float16: 2e-3, tensor.BFloat16: 1.6e-2, tensor.Float32: 2e-5, tensor.Float64: 1e-12}

// likeComposed compares f, and the gradients of a weighted sum of it, on the inputs' device and on the CPU. The error
// is relative to each result's largest element.
func likeComposed(t *testing.T, what string, tolerance float64, f func(in []*tensor.Tensor) *tensor.Tensor, inputs ...*tensor.Tensor) {
	t.Helper()
	exactly := func(x *tensor.Tensor) *tensor.Tensor {
		if x = x.Detach().To(tensor.CPU); x.DType().IsFloat() {
			return x.As(tensor.Float64)
		}
		return x
	}
	var weights *tensor.Tensor
	run := func(place func(*tensor.Tensor) *tensor.Tensor, composed bool) []*tensor.Tensor {
		in := make([]*tensor.Tensor, len(inputs))
		for i, x := range inputs {
			if in[i] = place(x); x.DType().IsFloat() {
				in[i].RequireGrad()
			}
		}
		y := f(in)
		if weights == nil {
			weights = tensor.Like(y).Randn(y.Shape()...).Eval()
		}
		results, parameters := []*tensor.Tensor{y}, slices.DeleteFunc(in, func(x *tensor.Tensor) bool { return !x.IsParameter() })
		switch {
		case composed && y.Rank() == 0:
			return append(results, tensor.Grad(y, parameters...)...)
		case composed:
			return append(results, tensor.VJP(y, place(weights), parameters...)...)
		case y.Rank() == 0:
			y.Backward()
		default:
			y.BackwardFrom(place(weights))
		}
		for _, x := range parameters {
			results = append(results, x.Grad())
		}
		return results
	}
	got, want := run((*tensor.Tensor).Detach, false), run(exactly, true)
	for i, w := range want {
		miss, size := exactly(got[i]).Sub(w.Detach()).Abs().Max().Item(), w.Detach().Abs().Max().Item()
		if !slices.Equal(got[i].Shape(), w.Shape()) || !(miss <= tolerance*(size+1e-3)) {
			t.Errorf("%s: result %d, of shape %v, is out by %v in %v", what, i, got[i].Shape(), miss, size)
		}
	}
}

// onCard returns a larger size where there is no simulator to wait for.
func onCard(small, large int) int {
	if tensor.DefaultDevice() == tensor.CUDA {
		return large
	}
	return small
}

func TestNormKernels(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, c := range []struct {
			rows, width int
			d           tensor.DType
		}{
			{3, 1, tensor.Float32}, {70, 10, tensor.Float64}, {onCard(19, 5000), 384, tensor.BFloat16}, {onCard(5, 3000), 1001, tensor.Float16},
			{onCard(300, 700), 2052, tensor.Float32}, {2, 16384, tensor.Float32}, {1, 16385, tensor.Float32},
		} {
			what, of := fmt.Sprint(c), tensor.Of(c.d)
			x, other := of.Randn(c.rows, c.width).Add(3).Eval(), of.Randn(c.rows, c.width).Eval()
			weight, bias := tensor.Randn(c.width).Eval(), tensor.Randn(c.width).Eval()
			tolerance := max(roundingOf[c.d], 2e-7) // the parameters' gradients are Float32
			likeComposed(t, what+" residual", tolerance, func(in []*tensor.Tensor) *tensor.Tensor {
				sum := in[0].Add(in[1])
				return sum.LayerNorm(in[2], in[3], 1e-3).Add(sum)
			}, x, other, weight, bias)
			if c.width < 2000 {
				likeComposed(t, what+" RMS", tolerance, func(in []*tensor.Tensor) *tensor.Tensor { return in[0].RMSNorm(in[1], 1e-3) }, x, weight)
			}
		}
		x := tensor.Randn(2, 6, 5).Eval()
		likeComposed(t, "a view, without parameters", 1e-4, func(in []*tensor.Tensor) *tensor.Tensor { return in[0].T().LayerNorm(nil, nil, 0.1) }, x)
		likeComposed(t, "only the bias", 2e-5, func(in []*tensor.Tensor) *tensor.Tensor { return x.To(in[0].Device()).LayerNorm(nil, in[0], 0.1) }, tensor.Randn(5))
		likeComposed(t, "a vector that is its own weight", 1e-4, func(in []*tensor.Tensor) *tensor.Tensor {
			return in[0].LayerNorm(in[0], in[0], 0.1).Mul(in[0])
		}, tensor.Randn(6))
	})
}

func TestLayerNormSurvivesALargeMean(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		ondevice.Near(t, "rows", tensor.New([]float32{1e6 - 1, 1e6 + 1, 7, 7}, 2, 2).LayerNorm(nil, nil, 1e-12), 1e-6, -1, 1, 0, 0)
	})
}

func TestCrossEntropyKernel(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, c := range []struct {
			rows, classes int
			d             tensor.DType
		}{
			{1, 1, tensor.Float32}, {3, 2, tensor.Float64}, {256, 10, tensor.Float32}, {1000, 10, tensor.Float32}, {onCard(601, 16384), 96, tensor.BFloat16},
			{7, 1001, tensor.Float16}, {onCard(2, 100), 50257, tensor.Float32},
		} {
			x, labels := tensor.Of(c.d).Randn(c.rows, c.classes).Mul(3).Eval(), tensor.RandInt(0, c.classes, c.rows).Eval()
			likeComposed(t, fmt.Sprint(c), roundingOf[c.d], func(in []*tensor.Tensor) *tensor.Tensor { return in[0].CrossEntropy(in[1], nil, 0) }, x, labels)
			likeComposed(t, fmt.Sprint(c, " scaled, smoothed and shared"), roundingOf[c.d], func(in []*tensor.Tensor) *tensor.Tensor {
				return in[0].CrossEntropy(in[1], in[2], 0.1).Mul(8)
			}, x, labels, tensor.RandInt(0, 3, c.rows).Eval())
		}
	})
}

// Shares that require a gradient make cross-entropy take its composed form.
func TestCrossEntropyIsItsComposedForm(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		x, labels, shares := tensor.Randn(9, 21).Eval(), tensor.RandInt(0, 21, 9).Eval(), tensor.Rand(9).RequireGrad()
		fused, composed := x.CrossEntropy(labels, shares.Detach(), 0.3), x.CrossEntropy(labels, shares, 0.3)
		ondevice.Near(t, "loss", fused, 1e-6, composed.Item())
		ondevice.Near(t, "the rows' losses, weighted", tensor.Grad(composed, shares)[0].Mul(shares).Sum(), 1e-6, fused.Item())
	})
}

func TestARowWithNoShareCannotSpoilTheLoss(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		x := tensor.New([][]float64{{math.NaN(), math.Inf(1)}, {0, 0}}).RequireGrad()
		loss := x.CrossEntropy(tensor.New([]int{0, 1}), tensor.New([]float64{0, 1}), 0)
		loss.Backward()
		ondevice.Near(t, "loss", loss, 1e-15, math.Ln2)
		ondevice.Near(t, "gradient", x.Grad(), 1e-15, 0, 0, 0.5, -0.5)
		ondevice.Near(t, "a NaN that counts", x.CrossEntropy(tensor.New([]int{1, 1}), nil, 0), 0, math.NaN())
	})
}

func TestRowsAreAddedByIndex(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, c := range []struct {
			symbols, tokens, width int
			d                      tensor.DType
		}{{1, 1, 4, tensor.Float32}, {5, 300, 7, tensor.Float64}, {96, onCard(1100, 8192), onCard(8, 384), tensor.BFloat16}, {3000, 37, 12, tensor.Float32}} {
			// Cubing makes a few symbols common, with runs over many pieces, and leaves others out.
			index := tensor.Rand(2, c.tokens).Pow(3).Mul(c.symbols).As(tensor.Int64).Eval()
			table := tensor.Of(max(c.d, tensor.Float32)).Randn(c.symbols, c.width).Eval()
			embed := func(in []*tensor.Tensor) *tensor.Tensor { return in[0].Select(0, in[1]).As(c.d) }
			likeComposed(t, fmt.Sprint(c), roundingOf[table.DType()], embed, table, index)

			terms := tensor.Randn(2, c.tokens, c.width).Eval()
			if first, second := table.IndexAdd(0, index, terms), table.IndexAdd(0, index, terms); !slices.Equal(first.Bytes(), second.Bytes()) {
				t.Errorf("%v: two runs differ", c)
			}
		}
	})
}

func TestNetworkKernelsHaveSecondDerivatives(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		f64, labels := tensor.Of(tensor.Float64), tensor.New([]int{1, 3, 1})
		x, w, shares := f64.Randn(3, 4).Eval(), f64.Randn(4).Eval(), f64.Rand(3).Eval()
		slope := func(in []*tensor.Tensor) *tensor.Tensor {
			on := func(x *tensor.Tensor) *tensor.Tensor { return x.To(in[0].Device()) }
			y := in[0].Select(0, on(tensor.New([]int{2, 0, 2}))).LayerNorm(in[1], in[1], 0.1).RMSNorm(in[1], 0.1)
			grads := tensor.Grad(y.CrossEntropy(on(labels), on(shares), 0.2), in...)
			return grads[0].Mul(grads[1])
		}
		likeComposed(t, "a product of gradients", 1e-11, slope, x, w)
	})
}

func TestNetworkKernelsAreFew(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		device, x, y := tensor.DefaultDevice(), tensor.Randn(256, 12).RequireGrad(), tensor.Randn(256, 12).Eval()
		labels := tensor.RandInt(0, 12, 256).Eval()
		launches := func(what string, want int, f func()) {
			x.ZeroGrad()
			before := device.Launches()
			if f(); device.Launches()-before != want {
				t.Errorf("%s: %d kernels, want %d", what, device.Launches()-before, want)
			}
		}
		launches("cross-entropy and its gradient", 1, func() { x.CrossEntropy(labels, nil, 0).Backward() })
		launches("a residual connection, a norm, and their gradients", 2, func() {
			sum := x.Add(y)
			sum.LayerNorm(nil, nil, 0).Add(sum).BackwardFrom(y)
		})
	})
}
