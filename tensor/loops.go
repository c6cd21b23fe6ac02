package tensor

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// The op table's CPU loops are ordinary functions of slices. These adapt them to the backend's untyped registers. Where
// package simd has a loop of an op's name, the backend runs that, and the one here is its twin.

// numeric is the types of the loops that an arithmetic op has.
type numeric interface{ int64 | float32 | float64 }

func loop1[Z, A any](f func(z []Z, a []A)) graph.Loop {
	return func(n int, z, a, _, _ unsafe.Pointer) { f(cpu.Slice[Z](z, n), cpu.Slice[A](a, n)) }
}

func loop2[Z, A any](f func(z []Z, a, b []A)) graph.Loop {
	return func(n int, z, a, b, _ unsafe.Pointer) { f(cpu.Slice[Z](z, n), cpu.Slice[A](a, n), cpu.Slice[A](b, n)) }
}

func loop3[Z, A, B any](f func(z []Z, a []A, b, c []B)) graph.Loop {
	return func(n int, z, a, b, c unsafe.Pointer) {
		f(cpu.Slice[Z](z, n), cpu.Slice[A](a, n), cpu.Slice[B](b, n), cpu.Slice[B](c, n))
	}
}

func unary(i func(z, a []int64), s func(z, a []float32), d func(z, a []float64)) graph.Loops {
	return graph.Loops{graph.Int64: loop1(i), graph.Float32: loop1(s), graph.Float64: loop1(d)}
}

func binary[I, S, D any](i func([]I, []int64, []int64), s func([]S, []float32, []float32), d func([]D, []float64, []float64)) graph.Loops {
	return graph.Loops{graph.Int64: loop2(i), graph.Float32: loop2(s), graph.Float64: loop2(d)}
}

// swapped returns the loops of a binary op with its operands exchanged.
func swapped(loops graph.Loops) (s graph.Loops) {
	for class, loop := range loops {
		if loop != nil {
			s[class] = func(n int, z, a, b, c unsafe.Pointer) { loop(n, z, b, a, c) }
		}
	}
	return s
}
