package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// FusesProducts reports whether MatMul does a Fusion in a type. Its twin is the composed form of Linear.
func (Backend) FusesProducts(d graph.DType) bool {
	return Vectors != simd.Plain && d.IsFloat() && !d.IsHalf()
}

// finisher returns what adds a product's bias and applies its activation, for a tile of C while that is in the cache.
// It is nil if there is nothing to do.
func finisher(p *graph.Product) func(row, column, rows, columns int) {
	if p.Bias.Buffer == nil && p.Activation == graph.NoActivation {
		return nil
	}
	passes, size := &Vectors.Passes[p.DType], p.DType.Size()
	pass := [...]simd.Pass{passes.Bias, passes.ReLU, passes.GELU, passes.BackReLU, passes.BackGELU}[p.Activation]
	c := matrix{base(p.C), size, p.N, 1}
	slope, bias := c, c // unless they are used
	if p.Slope != nil {
		if slope.p = base(p.Slope); p.Activation == graph.GELU {
			pass = passes.GELUAndSlope
		}
	}
	switch {
	case p.Bias.Buffer != nil:
		bias.p = unsafe.Add(base(p.Bias.Buffer), p.Bias.Offset*size)
	case p.Activation <= graph.GELU:
		zero := p.DType.FloatBits(math.Copysign(0, -1))
		bias.p = unsafe.Pointer(&scratch[byte](p.N * size)[0])
		fill(bias.p, unsafe.Pointer(&zero), size, p.N)
	}
	return func(row, column, rows, columns int) {
		pass(c.from(row, column).p, nil, slope.from(row, column).p, nil, bias.from(0, column).p, nil, nil, p.N*size, rows, columns*size)
	}
}
