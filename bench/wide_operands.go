package bench

import (
	"maps"
	"math"

	"github.com/weft/weft/tensor"
)

// operands are the variables that ops.txt uses, but for r and c, which are x's rows and columns, and host, a Go slice.
type operands map[string]*tensor.Tensor

// Size is the shape of the main operands. None is a round number, and large is a tenth of huge.
type Size struct {
	Name          string
	Rows, Columns int
}

// The sizes' names.
const (
	tiny     = "tiny"
	middling = "middling"
	large    = "large"
	huge     = "huge"
)

func sizesOn(device tensor.Device) []Size {
	small := []Size{{tiny, 7, 13}, {middling, 193, 331}}
	if device == tensor.CUDA {
		return append(small, Size{large, 949, 1583}, Size{huge, 3001, 5003})
	}
	return append(small, Size{large, 379, 631}, Size{huge, 1201, 1999})
}

// draw returns operands on the default device.
func (s Size) draw() operands {
	r, c := s.Rows, s.Columns
	random := tensor.On(tensor.DefaultDevice()).From(tensor.NewGenerator(1))
	inside := func(shape ...int) *tensor.Tensor { return random.Rand(shape...).Mul(0.8).Add(0.1) } // in every function's domain
	in := operands{
		"x": inside(r, c), "y": inside(r, c), "z": inside(r, c), "w": inside(c, r), "row": inside(c),
		"above": inside(r, c).Add(1), "normal": random.Randn(r, c).Mul(3),
		"double": inside(r, c).As(tensor.Float64), "half": inside(r, c).As(tensor.BFloat16),
		"m": inside(r, c).Gt(0.5), "n": inside(r, c).Gt(0.5),
		"at": random.RandInt(0, c, r, c), "rows": random.RandInt(0, r, r),
		"square": inside(r, r).Div(r).Add(tensor.Eye(r)),
		"images": inside(max(1, r*c/(8*27*27)), 8, 27, 27), "filters": random.Randn(16, 8, 3, 3),
	}
	in["heads"] = inside(1, 4, r, 64)
	in["halfHeads"] = in["heads"].As(tensor.BFloat16)
	for _, t := range in {
		t.Eval()
	}
	return in
}

// The ways in which x may lie in memory.
const (
	contiguous = "contiguous"
	transposed = "transposed"
	broadcast  = "broadcast"
)

// laid returns the operands with a handle of its own for x, in the given layout.
func (in operands) laid(layout string) operands {
	x := in["x"].Detach()
	switch layout {
	case transposed:
		x = x.T().Contiguous().Eval().T()
	case broadcast:
		x = x.Slice(0, 0, 1).Expand(x.Shape()...)
	}
	in = maps.Clone(in)
	in["x"] = x
	return in
}

// weights returns numbers between -1 and 1 that are easy to make again in PyTorch.
func weights(like *tensor.Tensor) *tensor.Tensor {
	return tensor.Arange(like.Len()).Mod(1009).As(tensor.Float64).Mul(2.4).Cos().Reshape(like.Shape()...)
}

// digest stands for a result when it is compared with PyTorch's.
type digest struct {
	Len            int
	Weighted, Norm float64
}

func digestOf(t *tensor.Tensor) digest {
	t = t.Detach().As(tensor.Float64).Eval()
	return digest{t.Len(), t.Mul(weights(t)).Sum().Item(), math.Sqrt(t.Mul(t).Sum().Item())}
}

// agrees allows for rounding to 16 bits. Misplaced elements move the weighted sum by about the norm.
func (d digest) agrees(peer digest) bool {
	return d.Len == peer.Len && math.Abs(d.Norm-peer.Norm) <= 1e-3*peer.Norm+1e-6 && math.Abs(d.Weighted-peer.Weighted) <= 1e-2*peer.Norm+1e-6
}
