package tensor_test

import (
	"bytes"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestMatMulOfViews(t *testing.T) {
	views := map[string]func(*tensor.Tensor) *tensor.Tensor{
		"flipped":   func(x *tensor.Tensor) *tensor.Tensor { return x.Flip(0).Flip(2).Flip(3) },
		"stepped":   func(x *tensor.Tensor) *tensor.Tensor { return x.Step(2, 2).Step(3, 2) },
		"one row":   func(x *tensor.Tensor) *tensor.Tensor { return x.Slice(2, 1, 2).Expand(x.Shape()...) },
		"one batch": func(x *tensor.Tensor) *tensor.Tensor { return x.Index(1, 0).Unsqueeze(1).T() },
		"exchanged": func(x *tensor.Tensor) *tensor.Tensor { return x.Transpose(0, 1) },
	}
	ondevice.GPUs(t, func(t *testing.T) {
		side := 48
		if tensor.DefaultDevice() == tensor.CUDA {
			side = 512 // enough that copying for the tensor cores pays
		}
		for _, d := range []tensor.DType{tensor.BFloat16, tensor.Float32} {
			x := tensor.RandInt(-3, 4, 2, 2, side, side).As(d).Eval() // the sums are exact
			exact := x.To(tensor.CPU).As(tensor.Float64).Eval()
			for name, view := range views {
				other := views["stepped"]
				if name != "stepped" {
					other = (*tensor.Tensor).T
				}
				ondevice.Near(t, name, view(x).MatMul(other(x)), 0, view(exact).MatMul(other(exact)).As(d).Float64s()...)
			}
		}
	})
}

func TestASplitProductIsTheSameEveryTime(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, d := range []tensor.DType{tensor.BFloat16, tensor.Float32} {
			x := tensor.Randn(8192, 32).As(d).Eval()
			before := x.Device().Launches()
			first := x.T().MatMul(x).Bytes()
			if launches := x.Device().Launches() - before; launches != 2 {
				t.Errorf("%v: %d launches; a split product takes 2", d, launches)
			}
			for range 3 {
				if !bytes.Equal(x.T().MatMul(x).Bytes(), first) {
					t.Fatalf("%v: the bits changed", d)
				}
			}
		}
	})
}

func TestALayersBackwardPassIsTwoKernels(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		x, g := tensor.Randn(16, 16).RequireGrad(), tensor.Randn(16, 16).Eval()
		w := []*tensor.Tensor{tensor.Randn(16, 16).RequireGrad(), tensor.Randn(16, 16).RequireGrad()}
		b := []*tensor.Tensor{tensor.Randn(16).RequireGrad(), tensor.Randn(16).RequireGrad()}
		before := x.Device().Launches()
		x.Linear(w[0], b[0], tensor.ReLU).Linear(w[1], b[1], tensor.NoActivation).BackwardFrom(g)
		if launches := x.Device().Launches() - before; launches != 2+4 {
			t.Errorf("two layers took %d launches, forward and back", launches)
		}
	})
}
