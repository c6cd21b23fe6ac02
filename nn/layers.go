package nn

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

func fail(op, format string, args ...any) {
	panic(&tensor.Error{Op: op, Err: fmt.Errorf(format, args...)})
}

// checkSizes refuses a layer's sizes unless each is at least 1.
func checkSizes(op string, sizes ...int) {
	if slices.Min(sizes) < 1 {
		fail(op, "sizes %v: each must be at least 1", sizes)
	}
}

// Layer is a function of a tensor, with parameters to learn.
type Layer interface {
	Forward(x *tensor.Tensor) *tensor.Tensor
	Parameters() []*tensor.Tensor
}

// Linear is the layer x·Weight + Bias.
type Linear struct {
	Weight *tensor.Tensor // [inputs outputs]
	Bias   *tensor.Tensor // [outputs]
}

// NewLinear returns a Float32 layer on the default device. Its weights are uniform with variance 2/inputs, which keeps
// activations at one scale from layer to layer under ReLU (He et al., 2015).
func NewLinear(inputs, outputs int) *Linear {
	if inputs < 1 || outputs < 1 {
		fail("NewLinear", "%d inputs and %d outputs: both must be at least 1", inputs, outputs)
	}
	bound := math.Sqrt(6 / float64(inputs))
	return &Linear{
		Weight: tensor.Rand(inputs, outputs).Mul(2 * bound).Sub(bound).RequireGrad(),
		Bias:   tensor.Zeros(outputs).RequireGrad(),
	}
}

// Forward maps [… inputs] to [… outputs].
func (l *Linear) Forward(x *tensor.Tensor) *tensor.Tensor {
	y := x.MatMul(matching(l.Weight, x))
	if l.Bias == nil {
		return y
	}
	return y.Add(matching(l.Bias, x))
}

// With is Forward and then an activation.
func (l *Linear) With(x *tensor.Tensor, a Activation) *tensor.Tensor { return a.F(l.Forward(x)) }

// Parameters returns Weight and Bias.
func (l *Linear) Parameters() []*tensor.Tensor { return ParametersOf(l) }

func (l *Linear) String() string {
	return fmt.Sprintf("Linear(%d, %d)", l.Weight.Dim(0), l.Weight.Dim(1))
}

// Activation is a layer with no parameters.
type Activation struct {
	Name string
	F    func(*tensor.Tensor) *tensor.Tensor
}

// ReLU returns the layer of tensor's ReLU.
func ReLU() Activation { return Activation{"ReLU", (*tensor.Tensor).ReLU} }

// Tanh returns the layer of tensor's Tanh.
func Tanh() Activation { return Activation{"Tanh", (*tensor.Tensor).Tanh} }

// Sigmoid returns the layer of tensor's Sigmoid.
func Sigmoid() Activation { return Activation{"Sigmoid", (*tensor.Tensor).Sigmoid} }

// Forward applies F.
func (a Activation) Forward(x *tensor.Tensor) *tensor.Tensor { return a.F(x) }

// Parameters returns none.
func (Activation) Parameters() []*tensor.Tensor { return nil }

func (a Activation) String() string { return a.Name }

// Sequential is layers applied in turn.
type Sequential []Layer

// MLP returns Linear layers between the given widths, with ReLU between them and nothing after the last.
func MLP(widths ...int) Sequential {
	if len(widths) < 2 {
		fail("MLP", "widths %v: give at least those of the input and the output", widths)
	}
	s := Sequential{NewLinear(widths[0], widths[1])}
	for i := 2; i < len(widths); i++ {
		s = append(s, ReLU(), NewLinear(widths[i-1], widths[i]))
	}
	return s
}

// Forward applies each layer to the result of the one before.
func (s Sequential) Forward(x *tensor.Tensor) *tensor.Tensor {
	for _, l := range s {
		x = l.Forward(x)
	}
	return x
}

// Parameters returns those of every layer.
func (s Sequential) Parameters() []*tensor.Tensor {
	var all []*tensor.Tensor
	for _, l := range s {
		all = append(all, l.Parameters()...)
	}
	return all
}

func (s Sequential) String() string {
	names := make([]string, len(s))
	for i, l := range s {
		names[i] = fmt.Sprint(l)
	}
	return strings.Join(names, " → ")
}
