package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Activation is a function that Linear applies to each element of its result.
type Activation uint8

// The activations, which are those of the methods of the same names.
const (
	NoActivation = Activation(graph.NoActivation)
	ReLU         = Activation(graph.ReLU)
	GELU         = Activation(graph.GELU)
)

// GELU returns t·NormCDF(t), a smooth ReLU.
func (t *Tensor) GELU() *Tensor {
	v := t.capture("GELU")
	d := floatType(v.DType)
	x := v.cast(d.Class()).tensor()
	return x.Mul(x.NormCDF()).As(DType(d))
}

// Linear returns activation(t·weight + bias), for shapes [… inputs], [inputs outputs] and [outputs]. bias may be nil.
// On a GPU it is one kernel, and nothing is rounded to the result's type until the end.
//
// If t is a 16-bit float, the result has that type, and weight is rounded to it. That is mixed precision: the gradients
// of a Float32 weight and bias are still summed, and returned, in Float32.
func (t *Tensor) Linear(weight, bias *Tensor, activation Activation) *Tensor {
	inputs := append(make([]value, 0, 3), t.capture("Linear"), weight.capture("Linear"))
	x, w := inputs[0], inputs[1]
	sameDevice("Linear", x.Node, w.Node)
	if len(x.Shape) == 0 || len(w.Shape) != 2 {
		fail("Linear", "%v × %v: the shapes must be [… inputs] and [inputs outputs]", x.Shape, w.Shape)
	}
	if inputs := x.Shape[len(x.Shape)-1]; inputs != w.Shape[0] {
		fail("Linear", "%v × %v: the input's last axis has %d elements, and the weight takes %d", x.Shape, w.Shape, inputs, w.Shape[0])
	}
	d := promote(x.DType, w.DType)
	if bias != nil {
		b := bias.capture("Linear")
		if sameDevice("Linear", x.Node, b.Node); !slices.Equal(b.Shape, w.Shape[1:]) {
			fail("Linear", "the weight is %v, so the bias must be %v, not %v", w.Shape, w.Shape[1:], b.Shape)
		}
		inputs, d = append(inputs, b), promote(d, b.DType)
	}
	if d = floatType(d); x.DType.IsHalf() {
		d = x.DType
	}
	if activation > GELU {
		fail("Linear", "there is no activation %d; use NoActivation, ReLU or GELU", activation)
	}
	shape := checkShape("Linear", slices.Concat(x.Shape[:len(x.Shape)-1], w.Shape[1:]))
	if !fuses(x.Backend, d) || x.Len() == 0 || w.Len() == 0 || modeOf(inputs)&checkingNaN != 0 {
		return composedLinear(inputs, d, activation)
	}
	return fusedLinear(inputs, d, shape, activation).tensor()
}

// composedLinear is Linear in other ops.
func composedLinear(inputs []value, d graph.DType, activation Activation) *Tensor {
	rounded := func(v value) *Tensor {
		if d.IsHalf() && v.DType != d { // the gradient is not rounded
			from := v.DType
			return v.derive("As", graph.Cast(graph.Cast(v.Node, d), d.Class()), func(g value) value { return g.cast(from) }).tensor()
		}
		return v.cast(d.Class()).tensor()
	}
	y := rounded(inputs[0]).MatMul(rounded(inputs[1]))
	if len(inputs) > 2 {
		y = y.Add(inputs[2].cast(d.Class()).tensor())
	}
	switch activation {
	case ReLU:
		y = y.ReLU()
	case GELU:
		y = y.GELU()
	}
	return y.As(DType(d))
}
