package nn

import (
	"math"

	"github.com/weft/weft/tensor"
)

// The initialisers return Float32 tensors on the default device, drawn from the generator that tensor.Seed sets. Give
// one to a layer with Set: l.Weight.Set(nn.GlorotUniform(l.Weight.Shape()...)).

// Uniform returns numbers spread evenly from -bound to bound.
func Uniform(bound float64, shape ...int) *tensor.Tensor {
	return tensor.Rand(shape...).Mul(2 * bound).Sub(bound)
}

// Normal returns normal numbers with mean 0 and the given standard deviation.
func Normal(deviation float64, shape ...int) *tensor.Tensor {
	return tensor.Randn(shape...).Mul(deviation)
}

// TruncatedNormal is Normal without the numbers beyond two standard deviations.
func TruncatedNormal(deviation float64, shape ...int) *tensor.Tensor {
	return Uniform(math.Erf(math.Sqrt2), shape...).Erfinv().Mul(math.Sqrt2).Clamp(-2, 2).Mul(deviation)
}

// fans returns how many inputs feed an output, and how many outputs an input feeds.
func fans(op string, shape []int) (in, out float64) {
	if len(shape) < 2 {
		fail(op, "shape %v: give a Linear's [inputs outputs] or a convolution's [outputs inputs height width]", shape)
	}
	if checkSizes(op, shape...); len(shape) == 2 {
		return float64(shape[0]), float64(shape[1])
	}
	taps := 1
	for _, size := range shape[2:] {
		taps *= size
	}
	return float64(shape[1] * taps), float64(shape[0] * taps)
}

// HeUniform returns weights of variance 2/inputs, which keeps activations at one scale from layer to layer under ReLU
// (He et al., 2015). The shape is a Linear's, [inputs outputs], or a convolution's, [outputs inputs height width].
func HeUniform(shape ...int) *tensor.Tensor {
	in, _ := fans("HeUniform", shape)
	return Uniform(math.Sqrt(6/in), shape...)
}

// HeNormal is HeUniform with normal numbers.
func HeNormal(shape ...int) *tensor.Tensor {
	in, _ := fans("HeNormal", shape)
	return Normal(math.Sqrt(2/in), shape...)
}

// GlorotUniform is HeUniform with variance 2/(inputs + outputs), which suits Tanh (Glorot and Bengio, 2010).
func GlorotUniform(shape ...int) *tensor.Tensor {
	in, out := fans("GlorotUniform", shape)
	return Uniform(math.Sqrt(6/(in+out)), shape...)
}

// GlorotNormal is GlorotUniform with normal numbers.
func GlorotNormal(shape ...int) *tensor.Tensor {
	in, out := fans("GlorotNormal", shape)
	return Normal(math.Sqrt(2/(in+out)), shape...)
}

// Orthogonal returns a random matrix whose rows, or columns if those are fewer, have length 1 and are at right angles.
func Orthogonal(rows, columns int) *tensor.Tensor {
	if checkSizes("Orthogonal", rows, columns); rows > columns {
		return Orthogonal(columns, rows).T().Contiguous()
	}
	// Modified Gram-Schmidt: the first row left is scaled to length 1, and taken out of all the others.
	left, done := tensor.Randn(rows, columns).As(tensor.Float64), make([]*tensor.Tensor, rows)
	for i := range done {
		first, rest := left.Index(0, 0), left.Slice(0, 1, rows-i)
		done[i] = first.Div(first.Norm()).Eval()
		left = rest.Sub(rest.Mul(done[i]).Sum(1).Unsqueeze(1).Mul(done[i])).Eval()
	}
	return tensor.Stack(0, done...).As(tensor.Float32)
}
