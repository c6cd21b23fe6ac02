package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// MaxPool returns the layer that keeps the greatest of each square of the last two axes. The squares lie stride apart,
// and rows or columns that do not fill one are dropped. Equal maxima share the gradient.
func MaxPool(size, stride int) Activation { return pool{"MaxPool", size, stride, true}.layer() }

// MeanPool is MaxPool for the mean.
func MeanPool(size, stride int) Activation { return pool{"MeanPool", size, stride, false}.layer() }

// GlobalMeanPool returns the layer that averages the last two axes away.
func GlobalMeanPool() Activation {
	return Activation{"GlobalMeanPool", func(x *tensor.Tensor) *tensor.Tensor { return x.Mean(-2, -1) }}
}

type pool struct {
	op           string
	size, stride int
	greatest     bool
}

func (p pool) layer() Activation {
	checkSizes(p.op, p.size, p.stride)
	return Activation{fmt.Sprintf("%s(%d, %d)", p.op, p.size, p.stride), p.forward}
}

// places returns how many windows fit along an axis.
func (p pool) places(x *tensor.Tensor, axis int) int { return (x.Dim(axis)-p.size)/p.stride + 1 }

func (p pool) forward(x *tensor.Tensor) *tensor.Tensor {
	if x.Rank() < 2 || min(x.Dim(-2), x.Dim(-1)) < p.size {
		fail(p.op, "a square of %d does not fit the last two axes of shape %v", p.size, x.Shape())
	}
	if p.stride != p.size {
		return p.along(p.along(x, -2), -1)
	}
	down, across := p.places(x, -2), p.places(x, -1)
	squares := leading(leading(x, -2, down*p.size), -1, across*p.size).Reshape(append(x.Shape()[:x.Rank()-2], down, p.size, across, p.size)...)
	if p.greatest {
		return squares.Max(-3, -1)
	}
	return squares.Mean(-3, -1)
}

// taps joins f of each element of the windows along an axis. The elements are views, so this is one kernel.
func (p pool) taps(x *tensor.Tensor, axis int, f func(*tensor.Tensor) *tensor.Tensor, join func(*tensor.Tensor, any) *tensor.Tensor) *tensor.Tensor {
	tap := func(i int) *tensor.Tensor {
		return f(x.Slice(axis, i, i+(p.places(x, axis)-1)*p.stride+1).Step(axis, p.stride))
	}
	all := tap(0)
	for i := 1; i < p.size; i++ {
		all = join(all, tap(i))
	}
	return all
}

// along pools one axis. The views' own gradients would each fill a whole tensor, so it has a rule of its own.
func (p pool) along(x *tensor.Tensor, axis int) *tensor.Tensor {
	return tensor.Op{
		Name: p.op, Twice: true,
		Forward: func(in operands) (*tensor.Tensor, error) {
			x := in[0].Eval()
			if p.greatest {
				return p.taps(x, axis, (*tensor.Tensor).Detach, (*tensor.Tensor).Maximum).Eval(), nil
			}
			return matching(p.taps(x, axis, widened, (*tensor.Tensor).Add).Div(p.size), x).Eval(), nil
		},
		Backward: func(g *tensor.Tensor, in operands, y *tensor.Tensor) (operands, error) {
			return operands{p.back(widened(g), in[0].Detach(), y.Detach(), axis)}, nil
		},
	}.Apply(x)
}

type operands = []*tensor.Tensor

// back lets each element collect its shares from the few windows that hold it.
func (p pool) back(g, x, y *tensor.Tensor, axis int) *tensor.Tensor {
	attains := func(x, greatest *tensor.Tensor) *tensor.Tensor { return x.Eq(greatest).Or(x.IsNaN()) }
	shares := g.Div(p.size)
	if p.greatest {
		shares = g.Div(p.taps(x, axis, func(tap *tensor.Tensor) *tensor.Tensor { return attains(tap, y).As(g.DType()) }, (*tensor.Tensor).Add))
	}
	element, total := tensor.On(x.Device()).Arange(x.Dim(axis)), tensor.Like(g).Zeros()
	for earlier := 0; earlier*p.stride < p.size; earlier++ {
		window := element.FloorDiv(p.stride).Sub(earlier).Eval()
		nearest := window.Clamp(0, y.Dim(axis)-1)
		counts := window.Eq(nearest).And(element.Sub(window.Mul(p.stride)).Lt(p.size)).Eval()
		if axis == -2 {
			counts = counts.Unsqueeze(1)
		}
		if p.greatest {
			counts = counts.And(attains(x, y.Select(axis, nearest)))
		}
		total = total.Add(tensor.Where(counts, shares.Select(axis, nearest), 0))
	}
	return total
}

// leading returns the first n along an axis. It skips a Slice of everything, whose gradient would be a copy.
func leading(x *tensor.Tensor, axis, n int) *tensor.Tensor {
	if n == x.Dim(axis) {
		return x
	}
	return x.Slice(axis, 0, n)
}
