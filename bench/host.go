package bench

import (
	"math"

	"github.com/weft/weft/tensor"
)

// onTheHost are timed on the CPU alone: the least work that there can be, the float64 that quants use, and a convolution.
var onTheHost = []workload{
	{name: "add-16", cpu: 16, prepare: add},
	{name: "matmul-float64", cpu: 1024, operations: func(n int) int { return 2 * n * n * n }, prepare: matMulOf(tensor.Float64, 1e-13)},
	{name: "black-scholes-float64", cpu: 1 << 22, bytes: floats(2 * 6), prepare: blackScholes64},
	{name: "convolution", cpu: 64, operations: func(n int) int { return 2 * n * 64 * 32 * 9 * 28 * 28 }, prepare: convolution},
}

func blackScholes64(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	o := drawOptions(n)
	for i, x := range o {
		o[i] = x.As(tensor.Float64).Eval()
	}
	return o.price, sampled(1e-13, func(i int) float64 { return o.onHost(i, 0, 0) })
}

// convolution takes 32 channels to 64 with 3×3 kernels, for a batch of 28×28 images.
func convolution(batch int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	images, kernels := tensor.Randn(batch, 32, 30, 30).Eval(), tensor.Randn(64, 32, 3, 3).Div(math.Sqrt(32*9)).Eval()
	return func() *tensor.Tensor { return images.Conv2D(kernels, tensor.Conv{}) }, sampled(1e-5, func(i int) float64 {
		row, column := i/28%28, i%28
		patch := images.Index(0, i/(64*28*28)).Slice(1, row, row+3).Slice(2, column, column+3)
		return patch.As(tensor.Float64).Mul(kernels.Index(0, i/(28*28)%64)).Sum().Item()
	})
}
