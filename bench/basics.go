package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/dataset"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// basics are single ops and fused chains, most of them bound by memory.
var basics = []workload{
	{name: "copy", gpu: 1 << 28, cpu: 1 << 24, bytes: floats(2), prepare: func(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		x := tensor.Randn(n).Eval()
		return x.Contiguous, sampled(0, func(i int) float64 { return x.At(i) })
	}},
	{name: "add", gpu: 1 << 28, cpu: 1 << 24, bytes: floats(3), prepare: add},
	{name: "add-small", gpu: 1 << 10, cpu: 1 << 10, prepare: add},
	{name: "sum", gpu: 1 << 28, cpu: 1 << 24, bytes: floats(1), prepare: func(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		x := tensor.Rand(n).Eval()
		return func() *tensor.Tensor { return x.Sum() }, sampled(1e-6, func(int) float64 { return total(x) })
	}},
	{name: "sum-rows", gpu: 60000, cpu: 4000, bytes: floats(rowLength), prepare: sumAlong(1)},
	{name: "sum-columns", gpu: 60000, cpu: 4000, bytes: floats(rowLength), prepare: sumAlong(0)},
	{name: "sum-middle", gpu: 60000, cpu: 4000, bytes: floats(rowLength), prepare: sumMiddle},
	{name: "max-rows", gpu: 60000, cpu: 4000, bytes: floats(rowLength), prepare: maxRows},
	{name: "transpose", gpu: 16384, cpu: 4096, bytes: func(n int) int { return 8 * n * n }, prepare: transpose},
	{name: "softmax", gpu: 65536, cpu: 2048, bytes: floats(2 * softmaxLength), prepare: softmax},
	{name: blackScholesName, gpu: 1 << 24, cpu: 1 << 22, bytes: floats(6), prepare: blackScholes},
	{name: "black-scholes-gradients", gpu: 1 << 24, cpu: 1 << 20, bytes: floats(10), prepare: blackScholesGradients},
	{name: "matmul", gpu: 4096, cpu: 1024, operations: func(n int) int { return 2 * n * n * n }, prepare: matMulOf(tensor.Float32, 1e-5)},
	{name: "digits-step", gpu: 64, cpu: 64, prepare: digitsStep, learns: true},
}

const (
	rowLength        = 4000
	softmaxLength    = 4096
	blackScholesName = "black-scholes"
)

func total(x *tensor.Tensor) (sum float64) {
	for _, v := range x.Float32s() {
		sum += float64(v)
	}
	return sum
}

func add(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x, y := tensor.Randn(n).Eval(), tensor.Randn(n).Eval()
	return func() *tensor.Tensor { return x.Add(y) },
		sampled(0, func(i int) float64 { return float64(float32(x.At(i) + y.At(i))) })
}

func sumAlong(axis int) func(int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return func(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		x := tensor.Rand(rows, rowLength).Eval()
		return func() *tensor.Tensor { return x.Sum(axis) },
			sampled(1e-6, func(i int) float64 { return total(x.Index(1-axis, i)) })
	}
}

func sumMiddle(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x := tensor.Rand(rows/60, 60, rowLength).Eval()
	return func() *tensor.Tensor { return x.Sum(1) },
		sampled(1e-6, func(i int) float64 { return total(x.Index(0, i/rowLength).Index(1, i%rowLength)) })
}

func maxRows(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x := tensor.Randn(rows, rowLength).Eval()
	return func() *tensor.Tensor { return x.Max(1) }, sampled(0, func(i int) float64 { return slices.Max(x.Index(0, i).Float64s()) })
}

func transpose(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x := tensor.Randn(n, n).Eval()
	return func() *tensor.Tensor { return x.T().Contiguous() }, sampled(0, func(i int) float64 { return x.At(i%n, i/n) })
}

func softmax(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x := tensor.Randn(rows, softmaxLength).Eval()
	return func() *tensor.Tensor { return x.Softmax(1) }, sampled(1e-8, func(i int) float64 {
		row, sum := x.Index(0, i/softmaxLength).Float64s(), 0.0
		for _, v := range row {
			sum += math.Exp(v)
		}
		return math.Exp(row[i%softmaxLength]) / sum
	})
}

func matMulOf(d tensor.DType, tolerance float64) func(int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return func(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		a, b := tensor.Of(d).Rand(n, n).Eval(), tensor.Of(d).Rand(n, n).Eval()
		return func() *tensor.Tensor { return a.MatMul(b) }, sampled(tolerance, func(i int) (sum float64) {
			column := b.Index(1, i%n).Float64s()
			for k, v := range a.Index(0, i/n).Float64s() {
				sum += v * column[k]
			}
			return sum
		})
	}
}

// digitsStep is one Adam step on all the training digits, for a network with one hidden layer.
func digitsStep(hidden int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	train, test := dataset.SplitDigits()
	net := nn.MLP(64, hidden, 10)
	opt := nn.NewAdam(net.Parameters(), 0.01)
	step := func() *tensor.Tensor {
		nn.CrossEntropy(net.Forward(train.Images), train.Labels).Backward()
		opt.Step()
		return net.Parameters()[0]
	}
	return step, func(*tensor.Tensor) error {
		for range 100 {
			step()
		}
		if accuracy := nn.Accuracy(net.Forward(test.Images), test.Labels); !(accuracy > 0.95) {
			return fmt.Errorf("held-out accuracy is %v after 100 steps", accuracy)
		}
		return nil
	}
}
