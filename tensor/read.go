package tensor

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// Item returns the one element of a tensor that has just one.
func (t *Tensor) Item() float64 {
	v := t.peek("Item")
	if v.Len() != 1 {
		fail("Item", "shape %v has %d elements, not one; use Float64s, At or a reduction", v.Shape, v.Len())
	}
	return read[float64]("Item", v.Node, graph.Float64)[0]
}

// At returns the element at an index along each axis.
func (t *Tensor) At(index ...int) float64 {
	v := t.peek("At")
	if len(index) != len(v.Shape) {
		fail("At", "index %v for shape %v: it needs %d numbers", index, v.Shape, len(v.Shape))
	}
	axes := make([]graph.Axis, len(index))
	for axis, i := range index {
		axes[axis] = graph.Axis{From: graph.Fixed, Start: checkIndex("At", v.Shape, axis, i)}
	}
	check("At", graph.Eval(v.Node))
	return read[float64]("At", graph.View(v.Node, nil, axes), graph.Float64)[0]
}

// Float64s returns a copy of the elements in row-major order, converted as by As.
func (t *Tensor) Float64s() []float64 {
	return read[float64]("Float64s", t.peek("Float64s").Node, graph.Float64)
}

// Float32s is Float64s for float32.
func (t *Tensor) Float32s() []float32 {
	return read[float32]("Float32s", t.peek("Float32s").Node, graph.Float32)
}

// Int64s is Float64s for int64.
func (t *Tensor) Int64s() []int64 { return read[int64]("Int64s", t.peek("Int64s").Node, graph.Int64) }

// Bools is Float64s for bool.
func (t *Tensor) Bools() []bool { return read[bool]("Bools", t.peek("Bools").Node, graph.Bool) }

// read converts on the host, so that reading compiles and launches nothing of its own.
func read[T any](op string, n *graph.Node, as graph.DType) []T {
	elements, err := graph.Read(n)
	check(op, err)
	if _, onHost := n.Backend.(cpu.Backend); !onHost && n.DType == as && n.Len() > 0 {
		return cpu.Slice[T](unsafe.Pointer(&elements[0]), n.Len()) // it is a copy already
	}
	return converted[T](op, elements, n, as)
}

func converted[T any](op string, elements []byte, n *graph.Node, as graph.DType) []T {
	result, err := cpu.Backend{}.Alloc(n.Len() * as.Size())
	check(op, err)
	if n.Len() == 0 {
		return []T{}
	}
	to := unsafe.Pointer(&result.Host[0])
	cpu.Convert(to, as, unsafe.Pointer(&elements[0]), n.DType, n.Len())
	return cpu.Slice[T](to, n.Len())
}
