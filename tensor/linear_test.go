package tensor_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func ExampleTensor_Linear() {
	x := tensor.New([]float32{1, 2, 3, -4}, 2, 2)
	weight, bias := tensor.New([]float32{1, 0, 1, 0, 1, 1}, 2, 3), tensor.New([]float32{0, 1, 2})
	fmt.Println(x.Linear(weight, bias, tensor.ReLU).Float64s())
	// Output: [1 3 5 3 0 1]
}

func ExampleTensor_AllowTF32() {
	x := tensor.New([]float32{1, 2, 3, 4}, 2, 2)
	fmt.Println(x.AllowTF32().MatMul(x).Float64s()) // small whole numbers are exact in TF32 too
	// Output: [7 10 15 22]
}

// distance is the norm of the error, as a share of the norm of what is wanted.
func distance(got, want *tensor.Tensor) float64 {
	var wrong, size float64
	g := got.Float64s()
	for i, w := range want.Float64s() {
		wrong, size = wrong+(g[i]-w)*(g[i]-w), size+w*w
	}
	return math.Sqrt(wrong / size)
}

type layerFunc func(x, weight, bias *tensor.Tensor, a tensor.Activation) *tensor.Tensor

func spelledOut(x, weight, bias *tensor.Tensor, a tensor.Activation) *tensor.Tensor {
	y := x.MatMul(weight)
	if bias != nil {
		y = y.Add(bias)
	}
	return []*tensor.Tensor{y, y.ReLU(), y.Mul(y.NormCDF())}[a]
}

// threeLayers has an activation with one use, which the next layer undoes, and another with two, which it must not.
func threeLayers(layer layerFunc, a tensor.Activation, in []*tensor.Tensor) (loss, hidden *tensor.Tensor) {
	hidden = layer(in[0], in[1], in[2], a)
	h := layer(hidden, in[3], nil, a)
	y := layer(h, in[4], in[5], tensor.NoActivation).Add(h).As(tensor.Float64)
	return y.Mul(y).Sum(), hidden
}

func layerInputs(x, parameters tensor.DType) (in, reference []*tensor.Tensor) {
	for i, shape := range [][]int{{3, 25, 40}, {40, 136}, {136}, {136, 24}, {24, 24}, {24}} {
		v := tensor.Randn(shape...).Mul(0.25).As(x)
		reference = append(reference, v.To(tensor.CPU).As(tensor.Float64).RequireGrad())
		if i > 0 {
			v = v.As(parameters)
		}
		in = append(in, v.Detach().RequireGrad())
	}
	return in, reference
}

func TestLinearAndItsGradients(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, c := range []struct {
			x, parameters tensor.DType
			activation    tensor.Activation
			tolerance     float64
		}{
			{tensor.Float32, tensor.Float32, tensor.ReLU, 2e-6},
			{tensor.BFloat16, tensor.Float32, tensor.GELU, 1e-2},
		} {
			in, reference := layerInputs(c.x, c.parameters)
			loss, hidden := threeLayers((*tensor.Tensor).Linear, c.activation, in)
			want, _ := threeLayers(spelledOut, c.activation, reference)
			loss.Backward()
			want.Backward()
			if d := distance(loss, want); !(d < c.tolerance) || hidden.DType() != c.x {
				t.Errorf("%+v: the loss is off by %v, and a layer's result is %v", c, d, hidden.DType())
			}
			for i, p := range in {
				if d := distance(p.Grad(), reference[i].Grad()); !(d < c.tolerance) || p.Grad().DType() != p.DType() {
					t.Errorf("%+v: gradient %d is %v, and off by %v", c, i, p.Grad().DType(), d)
				}
			}
			if g := in[1].Grad(); c.x != c.parameters && distance(g.As(c.x), g) == 0 {
				t.Errorf("%+v: the weight's gradient was rounded to 16 bits", c)
			}
		}
	})
}

func TestLinearDifferentiatesTwice(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		in, reference := layerInputs(tensor.Float64, tensor.Float64)
		second := func(layer layerFunc, in []*tensor.Tensor) []*tensor.Tensor {
			loss, hidden := threeLayers(layer, tensor.GELU, in)
			first := tensor.Grad(loss, hidden, in[1], in[2])
			return slices.Concat(first, tensor.Grad(first[1].Mul(first[2]).Sum(), in[0], in[3]))
		}
		want := second(spelledOut, reference)
		for i, got := range second((*tensor.Tensor).Linear, in) {
			if d := distance(got, want[i]); !(d < 1e-12) {
				t.Errorf("derivative %d is off by %v", i, d)
			}
		}
	})
}

func TestLinearAtTheEdges(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		bias := tensor.New([]float32{-1, 2})
		ondevice.Near(t, "no inputs", tensor.Zeros(2, 0).Linear(tensor.Zeros(0, 2), bias, tensor.ReLU), 0, 0, 2, 0, 2)
		ondevice.Near(t, "no rows", tensor.Zeros(0, 3).Linear(tensor.Zeros(3, 2), bias, tensor.ReLU), 0)
		ondevice.Near(t, "a vector of integers", tensor.New([]int64{1, 2}).Linear(tensor.Ones(2, 2), bias, tensor.ReLU), 0, 2, 5)
		ondevice.Near(t, "NaN", tensor.New([]float32{float32(math.NaN())}).Linear(tensor.Ones(1, 2), bias, tensor.ReLU), 0, math.NaN(), math.NaN())
	})
	for want, misuse := range map[string]func(){
		"[2 3] × [2 2]":            func() { tensor.Ones(2, 3).Linear(tensor.Ones(2, 2), nil, tensor.ReLU) },
		"must be [4], not [3]":     func() { tensor.Ones(2, 3).Linear(tensor.Ones(3, 4), tensor.Ones(3), tensor.ReLU) },
		"there is no activation 3": func() { tensor.Ones(2, 3).Linear(tensor.Ones(3, 4), nil, 3) },
	} {
		if err := tensor.Catch(misuse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTF32OnlyOnRequest(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		a, b := tensor.Randn(256, 264).Eval(), tensor.Randn(264, 256).RequireGrad()
		exact := a.To(tensor.CPU).As(tensor.Float64)
		want := exact.MatMul(b.Detach().To(tensor.CPU).As(tensor.Float64))
		if d := distance(a.MatMul(b), want); !(d < 1e-6) {
			t.Errorf("float32 is off by %v", d)
		}
		fast := a.AllowTF32().MatMul(b)
		fast.BackwardFrom(want.As(tensor.Float32).To(a.Device()))
		for what, d := range map[string]float64{"product": distance(fast, want), "gradient": distance(b.Grad(), exact.T().MatMul(want))} {
			if !(d > 1e-5 && d < 1e-3) {
				t.Errorf("the %s is off by %v, which is not as TF32 rounds", what, d)
			}
		}
	})
}
