package graph

import "slices"

// Activation is the last step of a product. The numbers are those of matmul.cuh.
type Activation uint8

// The activations. The last two are for a backward pass: they multiply by the slope that an activation had.
const (
	NoActivation Activation = iota
	ReLU
	GELU
	BackReLU
	BackGELU
)

// Fuser is a backend whose MatMul does what a Fusion asks, for the floats that it says. It sums 16-bit ones in Float32.
type Fuser interface{ FusesProducts(d DType) bool }

// Fusion is what a Product does besides multiplying.
type Fusion struct {
	Result     DType  // of C: the operands' type, or its class
	Bias       Layout // none, or N elements of the operands' class, side by side
	Activation Activation
	// Slope is none, or like C. GELU writes its slope there and BackGELU reads that; BackReLU reads ReLU's result.
	Slope *Buffer
	TF32  bool // Float32 operands may be rounded to TF32

	// WantTotals asks for the sums of B's columns, where Batch is 1 and Result is a class. A backend that can add them
	// up on the way sets Totals.
	WantTotals bool
	Totals     *Buffer
}

// Finish is a Fusion in terms of values. Only a Fuser takes any but the zero one.
type Finish struct {
	Widen        bool // the result has the operands' class as its type
	Bias         *Node
	Activation   Activation
	Slope        *Node // from Alloc or MatMul, so that it has a buffer to itself
	TF32, Totals bool
}

// MatMul returns the product of [m k] and [k n] values, or the products of [batch m k] and [batch k n] ones. Their type
// is Int64, Float32 or Float64, or any float that a Fuser takes. If k is 0, f may only widen.
// totals is nil unless f asks for them and the backend obliges.
func MatMul(a, b *Node, f Finish) (product, totals *Node, err error) {
	last := len(a.Shape) - 1
	p := &Product{DType: a.DType, Batch: Count(a.Shape[:last-1]), M: a.Shape[last-1], K: a.Shape[last], N: b.Shape[last]}
	p.Fusion = Fusion{Result: a.DType, Activation: f.Activation, TF32: f.TF32, WantTotals: f.Totals}
	if f.Widen {
		p.Result = a.DType.Class()
	}
	shape := slices.Concat(a.Shape[:last], []int{p.N})
	if p.K == 0 || Count(shape) == 0 {
		return Constant(a.Backend, p.Result, shape, 0), nil, nil
	}
	if f.Slope != nil {
		p.Slope = f.Slope.form.Load().layout.Buffer
	}
	if err = Eval(a, b); err == nil && f.Bias != nil {
		p.Bias, err = Contiguous(f.Bias)
	}
	if err != nil {
		return nil, nil, err
	}
	c, err := allocate(a.Backend, p.Result, shape)
	if err != nil {
		return nil, nil, err
	}
	p.A, p.B, p.C = batched(a), batched(b), c.Buffer
	if err = a.Backend.MatMul(p); p.Totals != nil {
		totals = Stored(a.Backend, p.Result, []int{p.N}, Layout{Buffer: p.Totals, Strides: []int{1}})
	}
	return Stored(a.Backend, p.Result, shape, c), totals, err
}

// batched returns a stored value's layout with three axes.
func batched(n *Node) Layout {
	l := n.form.Load().layout
	if len(n.Shape) == 2 {
		l.Strides = []int{0, l.Strides[0], l.Strides[1]}
	}
	return l
}
