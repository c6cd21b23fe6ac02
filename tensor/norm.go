package tensor

import (
	"slices"
)

// LayerNorm returns (t - mean) / Sqrt(variance + epsilon) · weight + bias, with the mean and the biased variance taken
// along the last axis. weight and bias are vectors of that length, or nil. A 16-bit t is computed in Float32 and
// rounded once, and keeps its type beside Float32 parameters.
func (t *Tensor) LayerNorm(weight, bias *Tensor, epsilon float64) *Tensor {
	return norm{op: "LayerNorm", centred: true, epsilon: epsilon}.apply(t, weight, bias)
}

// RMSNorm is LayerNorm without the mean or a bias: t / Sqrt(Mean(t²) + epsilon) · weight.
func (t *Tensor) RMSNorm(weight *Tensor, epsilon float64) *Tensor {
	return norm{op: "RMSNorm", epsilon: epsilon}.apply(t, weight, nil)
}

type norm struct {
	op      string
	centred bool
	epsilon float64
}

func (n norm) apply(t, weight, bias *Tensor) *Tensor {
	in := []value{t.capture(n.op), {}, {}}
	x := in[0]
	if len(x.Shape) == 0 || !(n.epsilon >= 0) {
		fail(n.op, "shape %v and epsilon %v: it needs an axis to normalise along, and an epsilon that is not negative", x.Shape, n.epsilon)
	}
	in[0] = x.cast(floatType(x.DType))
	for i, p := range []*Tensor{weight, bias} {
		if p == nil {
			continue
		}
		v := p.capture(n.op)
		if sameDevice(n.op, x.Node, v.Node); !slices.Equal(v.Shape, x.Shape[len(x.Shape)-1:]) {
			fail(n.op, "shape %v with a weight or bias of shape %v: they must be vectors as long as its last axis", x.Shape, v.Shape)
		}
		in[i+1] = v.cast(in[0].DType.Class())
	}
	return n.composed(in)
}

// composed is the definition, which also gives higher derivatives.
func (n norm) composed(in []value) *Tensor {
	x := in[0].widen().tensor()
	last := len(in[0].Shape) - 1
	totals, width := resized(in[0].Shape, last, 1), in[0].Shape[last]
	if n.centred {
		x = x.Sub(x.sumTo(totals).Div(width))
	}
	y := x.Mul(x.Mul(x).sumTo(totals).Div(width).Add(n.epsilon).Rsqrt())
	if in[1].Node != nil {
		y = y.Mul(in[1].tensor())
	}
	if in[2].Node != nil {
		y = y.Add(in[2].tensor())
	}
	return y.As(DType(in[0].DType))
}
