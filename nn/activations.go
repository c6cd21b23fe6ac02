package nn

import (
	"fmt"
	"reflect"

	"github.com/weft/weft/tensor"
)

// Activation is a layer with no parameters.
type Activation struct {
	Name string
	F    func(*tensor.Tensor) *tensor.Tensor
}

// Forward applies F.
func (a Activation) Forward(x *tensor.Tensor) *tensor.Tensor { return a.F(x) }

// Parameters returns none.
func (Activation) Parameters() []*tensor.Tensor { return nil }

func (a Activation) String() string { return a.Name }

// fused returns the activation of tensor's Linear that F is, if any. It goes by the function, as Name is only a label.
func (a Activation) fused() tensor.Activation {
	switch reflect.ValueOf(a.F).Pointer() {
	case reflect.ValueOf(ReLU().F).Pointer():
		return tensor.ReLU
	case reflect.ValueOf(GELU().F).Pointer():
		return tensor.GELU
	}
	return tensor.NoActivation
}

// ReLU returns the layer of tensor's ReLU.
func ReLU() Activation { return Activation{"ReLU", (*tensor.Tensor).ReLU} }

// GELU returns the layer of tensor's GELU.
func GELU() Activation { return Activation{"GELU", (*tensor.Tensor).GELU} }

// Tanh returns the layer of tensor's Tanh.
func Tanh() Activation { return Activation{"Tanh", (*tensor.Tensor).Tanh} }

// Sigmoid returns the layer of tensor's Sigmoid.
func Sigmoid() Activation { return Activation{"Sigmoid", (*tensor.Tensor).Sigmoid} }

// Softplus returns the layer of tensor's Softplus.
func Softplus() Activation { return Activation{"Softplus", (*tensor.Tensor).Softplus} }

// SiLU returns the layer x·Sigmoid(x), also called swish.
func SiLU() Activation {
	return formula("SiLU", func(x *tensor.Tensor) *tensor.Tensor { return x.Mul(x.Sigmoid()) })
}

// LeakyReLU returns the layer that is x above 0, and slope·x elsewhere.
func LeakyReLU(slope float64) Activation {
	return formula(fmt.Sprintf("LeakyReLU(%v)", slope), func(x *tensor.Tensor) *tensor.Tensor {
		return tensor.Where(x.Gt(0), x, x.Mul(slope))
	})
}

// ELU returns the layer that is x above 0, and Exp(x) - 1 elsewhere.
func ELU() Activation {
	return formula("ELU", func(x *tensor.Tensor) *tensor.Tensor {
		above := x.Gt(0)
		return tensor.Where(above, x, tensor.Where(above, 0, x).Expm1()) // an unused ∞ would still make the gradient NaN
	})
}

// Softmax returns the layer of tensor's Softmax along the last axis. CrossEntropy takes the scores before it.
func Softmax() Activation {
	return Activation{"Softmax", func(x *tensor.Tensor) *tensor.Tensor { return x.Softmax(-1) }}
}

// formula returns an activation of several ops, which rounds a 16-bit result only once.
func formula(name string, f func(*tensor.Tensor) *tensor.Tensor) Activation {
	return Activation{name, func(x *tensor.Tensor) *tensor.Tensor { return matching(f(widened(x)), x) }}
}

// Flatten returns the layer that keeps the first axis, the batch, and joins the others.
func Flatten() Activation {
	return Activation{"Flatten", func(x *tensor.Tensor) *tensor.Tensor {
		each := 1
		for axis := 1; axis < x.Rank(); axis++ {
			each *= x.Dim(axis)
		}
		return x.Reshape(x.Dim(0), each)
	}}
}
