package nn

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/tensor"
)

// Conv2D is tensor's Conv2D with kernels and a bias to learn.
type Conv2D struct {
	Weight *tensor.Tensor // [outputs inputs/groups size size]
	Bias   *tensor.Tensor // [outputs], or nil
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

// MaxPool returns the layer that keeps the greatest of each square of the last two axes. The squares lie stride apart,
// and rows or columns that do not fill one are dropped. Equal maxima share the gradient.
func MaxPool(size, stride int) Activation {
	return pool("MaxPool", size, stride, (*tensor.Tensor).Max)
}

// MeanPool is MaxPool for the mean.
func MeanPool(size, stride int) Activation {
	return pool("MeanPool", size, stride, (*tensor.Tensor).Mean)
}

// GlobalMeanPool returns the layer that averages the last two axes away.
func GlobalMeanPool() Activation {
	return Activation{"GlobalMeanPool", func(x *tensor.Tensor) *tensor.Tensor { return x.Mean(-2, -1) }}
}

func pool(op string, size, stride int, reduce func(*tensor.Tensor, ...int) *tensor.Tensor) Activation {
	checkSizes(op, size, stride)
	return Activation{fmt.Sprintf("%s(%d, %d)", op, size, stride), func(x *tensor.Tensor) *tensor.Tensor {
		if x.Rank() < 2 || min(x.Dim(-2), x.Dim(-1)) < size {
			fail(op, "a square of %d does not fit the last two axes of shape %v", size, x.Shape())
		}
		down, across := (x.Dim(-2)-size)/stride+1, (x.Dim(-1)-size)/stride+1
		if stride == size { // the squares are a view
			squares := append(x.Shape()[:x.Rank()-2], down, size, across, size)
			return reduce(leading(leading(x, -2, down*size), -1, across*size).Reshape(squares...), -3, -1)
		}
		taps := func(x *tensor.Tensor, axis, places int) *tensor.Tensor {
			seen := make([]*tensor.Tensor, size)
			for tap := range seen {
				seen[tap] = x.Slice(axis, tap, tap+(places-1)*stride+1).Step(axis, stride)
			}
			return tensor.Stack(0, seen...)
		}
		return reduce(taps(taps(x, -2, down), -1, across), 0, 1)
	}}
}

// leading returns the first n along an axis. It skips a Slice of everything, whose gradient would be a copy.
func leading(x *tensor.Tensor, axis, n int) *tensor.Tensor {
	if n == x.Dim(axis) {
		return x
	}
	return x.Slice(axis, 0, n)
}
