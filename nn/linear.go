package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// Linear is the layer x·Weight + Bias.
type Linear struct {
	Weight *tensor.Tensor `nn:"saved"` // [inputs outputs]
	Bias   *tensor.Tensor `nn:"saved"` // [outputs], or nil
}

// NewLinear returns a Float32 layer on the default device, with HeUniform weights and a bias of zeros.
func NewLinear(inputs, outputs int) *Linear {
	if inputs < 1 || outputs < 1 {
		fail("NewLinear", "%d inputs and %d outputs: both must be at least 1", inputs, outputs)
	}
	return &Linear{Weight: HeUniform(inputs, outputs).RequireGrad(), Bias: tensor.Zeros(outputs).RequireGrad()}
}

// Forward maps [… inputs] to [… outputs].
func (l *Linear) Forward(x *tensor.Tensor) *tensor.Tensor {
	return x.Linear(l.Weight, l.Bias, tensor.NoActivation)
}

// With is Forward and then an activation. The product's own kernel applies ReLU and GELU.
func (l *Linear) With(x *tensor.Tensor, a Activation) *tensor.Tensor {
	if fused := a.fused(); fused != tensor.NoActivation {
		return x.Linear(l.Weight, l.Bias, fused)
	}
	return a.F(l.Forward(x))
}

// Parameters returns Weight and Bias.
func (l *Linear) Parameters() []*tensor.Tensor { return ParametersOf(l) }

func (l *Linear) String() string {
	return fmt.Sprintf("Linear(%d, %d)", l.Weight.Dim(0), l.Weight.Dim(1))
}
