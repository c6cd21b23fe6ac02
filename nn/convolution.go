package nn

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/tensor"
)

// Conv2D is tensor's Conv2D with kernels and a bias to learn.
type Conv2D struct {
	Weight *tensor.Tensor `nn:"saved"` // [outputs inputs/groups size size]
	Bias   *tensor.Tensor `nn:"saved"` // [outputs], or nil
	Conv   tensor.Conv
}

// NewConv2D returns a Float32 layer on the default device from so many channels to so many, with square HeUniform
// kernels and a bias of zeros.
func NewConv2D(inputs, outputs, size int, c tensor.Conv) *Conv2D {
	groups := cmp.Or(c.Groups, 1)
	if checkSizes("NewConv2D", inputs, outputs, size, groups); inputs%groups != 0 || outputs%groups != 0 {
		fail("NewConv2D", "%d groups must divide both %d inputs and %d outputs", groups, inputs, outputs)
	}
	return &Conv2D{HeUniform(outputs, inputs/groups, size, size).RequireGrad(), tensor.Zeros(outputs).RequireGrad(), c}
}

// Forward maps [batch inputs height width] to [batch outputs height width], at the places that Conv visits.
func (c *Conv2D) Forward(x *tensor.Tensor) *tensor.Tensor {
	y := x.Conv2D(matching(c.Weight, x), c.Conv)
	if c.Bias == nil {
		return y
	}
	return y.Add(matching(c.Bias, x).Unsqueeze(1, 2))
}

// Parameters returns Weight and Bias.
func (c *Conv2D) Parameters() []*tensor.Tensor { return ParametersOf(c) }

func (c *Conv2D) String() string {
	return fmt.Sprintf("Conv2D(%d, %d, %d×%d)", c.Weight.Dim(1)*cmp.Or(c.Conv.Groups, 1), c.Weight.Dim(0), c.Weight.Dim(2), c.Weight.Dim(3))
}
