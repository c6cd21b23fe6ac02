package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

const defaultEpsilon = 1e-5

// LayerNorm shifts and scales each row, along the last axis, to mean 0 and variance 1, and then by what it has learnt
// (Ba, Kiros and Hinton, 2016).
type LayerNorm struct {
	Weight, Bias *tensor.Tensor `nn:"saved"` // [width]; either may be nil
	Epsilon      float64        // added to the variance
}

// NewLayerNorm returns a layer that at first only normalises.
func NewLayerNorm(width int) *LayerNorm {
	checkSizes("NewLayerNorm", width)
	return &LayerNorm{tensor.Ones(width).RequireGrad(), tensor.Zeros(width).RequireGrad(), defaultEpsilon}
}

// Forward maps [… width] to the same shape and type.
func (l *LayerNorm) Forward(x *tensor.Tensor) *tensor.Tensor {
	return x.LayerNorm(l.Weight, l.Bias, l.Epsilon)
}

// Parameters returns Weight and Bias.
func (l *LayerNorm) Parameters() []*tensor.Tensor { return ParametersOf(l) }

func (l *LayerNorm) String() string { return describeNorm("LayerNorm", l.Weight) }

// RMSNorm is LayerNorm without the shifts: it divides each row by its root mean square (Zhang and Sennrich, 2019).
type RMSNorm struct {
	Weight  *tensor.Tensor `nn:"saved"` // [width], or nil
	Epsilon float64        // added to the mean square
}

// NewRMSNorm returns a layer that at first only normalises.
func NewRMSNorm(width int) *RMSNorm {
	checkSizes("NewRMSNorm", width)
	return &RMSNorm{tensor.Ones(width).RequireGrad(), defaultEpsilon}
}

// Forward maps [… width] to the same shape and type.
func (l *RMSNorm) Forward(x *tensor.Tensor) *tensor.Tensor { return x.RMSNorm(l.Weight, l.Epsilon) }

// Parameters returns Weight.
func (l *RMSNorm) Parameters() []*tensor.Tensor { return ParametersOf(l) }

func (l *RMSNorm) String() string { return describeNorm("RMSNorm", l.Weight) }

func describeNorm(name string, weight *tensor.Tensor) string {
	if weight == nil {
		return name
	}
	return fmt.Sprintf("%s(%d)", name, weight.Len())
}
