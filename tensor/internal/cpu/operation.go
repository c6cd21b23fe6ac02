package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// loop is an op for one class: in vector instructions if there is such a loop, and in Go.
type loop struct {
	vector simd.Loop
	twin   graph.Loop
}

func loopOf(op *graph.Op, class graph.DType) loop {
	return loop{Vectors.Op(op.Name, class), op.CPU[class]}
}

// run computes n results of a class. Like a simd.Loop, it may run past the end.
func (l loop) run(n int, d graph.DType, z, a, b, c unsafe.Pointer) {
	if l.vector == nil {
		l.twin(n, z, a, b, c)
	} else if l.vector(n, z, a, b, c) {
		l.finish(n, d, z, a, b)
	}
}

// finish gives the twin those elements, of one or two floats, that the vector loop has left.
func (l loop) finish(n int, d graph.DType, z, a, b unsafe.Pointer) {
	for at := 0; at < n*d.Size(); at += d.Size() {
		result := unsafe.Add(z, at)
		if d == graph.Float32 && math.IsNaN(float64(*(*float32)(result))) || d == graph.Float64 && math.IsNaN(*(*float64)(result)) {
			l.twin(1, result, unsafe.Add(a, at), unsafe.Add(b, at), nil)
		}
	}
}

// within applies an op of two operands, whose twin gives the same bits, to memory that has no room past its end.
func (l loop) within(n, size int, z, a, b unsafe.Pointer) {
	whole := 0
	if l.vector != nil && n >= simd.Granule {
		whole = n &^ (simd.Granule - 1)
		l.vector(whole, z, a, b, nil)
	}
	if done := whole * size; whole < n {
		l.twin(n-whole, unsafe.Add(z, done), unsafe.Add(a, done), unsafe.Add(b, done), nil)
	}
}
