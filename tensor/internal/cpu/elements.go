package cpu

import (
	"math"
	"sync"
	"unsafe"

	"github.com/x448/float16"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Number is the Go type of an element. A bool is a uint8 that holds 0 or 1.
type Number interface {
	uint8 | int8 | int16 | int32 | int64 | float32 | float64
}

// Slice views n elements at p.
func Slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

func element[T any](p unsafe.Pointer, i int) *T {
	var v T
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(v))))
}

func isNaN[T Number](v T) bool { return math.IsNaN(float64(v)) }

type conversion func(n int, z, a unsafe.Pointer)

// conversions has one from each class to each other, and to and from the types that are stored narrower than it.
var conversions = [graph.NumDTypes][graph.NumDTypes]conversion{
	graph.Bool:  {graph.Int64: assign[int64, uint8], graph.Float32: assign[float32, uint8], graph.Float64: assign[float64, uint8]},
	graph.Uint8: {graph.Int64: assign[int64, uint8]},
	graph.Int8:  {graph.Int64: assign[int64, int8]},
	graph.Int16: {graph.Int64: assign[int64, int16]},
	graph.Int32: {graph.Int64: assign[int64, int32]},
	graph.Int64: {
		graph.Bool: nonZero[int64], graph.Uint8: assign[uint8, int64], graph.Int8: assign[int8, int64], graph.Int16: assign[int16, int64],
		graph.Int32: assign[int32, int64], graph.Float32: assign[float32, int64], graph.Float64: assign[float64, int64],
	},
	graph.Float16:  {graph.Float32: by(func(h uint16) float32 { return float16.Frombits(h).Float32() })},
	graph.BFloat16: {graph.Float32: by(func(h uint16) uint32 { return uint32(h) << 16 })},
	graph.Float32: {
		graph.Bool: nonZero[float32], graph.Int64: truncate[float32], graph.Float64: assign[float64, float32],
		graph.Float16: by(func(v float32) uint16 { return float16.Fromfloat32(v).Bits() }), graph.BFloat16: by(roundBFloat),
	},
	graph.Float64: {graph.Bool: nonZero[float64], graph.Int64: truncate[float64], graph.Float32: assign[float32, float64]},
}

func assign[To, From Number](n int, z, a unsafe.Pointer) {
	for i, v := range Slice[From](a, n) {
		*element[To](z, i) = To(v)
	}
}

func nonZero[From Number](n int, z, a unsafe.Pointer) {
	for i, v := range Slice[From](a, n) {
		*element[bool](z, i) = v != 0
	}
}

func truncate[From Number](n int, z, a unsafe.Pointer) {
	for i, v := range Slice[From](a, n) {
		*element[int64](z, i) = graph.Truncate(float64(v))
	}
}

func by[To, From any](f func(From) To) conversion {
	return func(n int, z, a unsafe.Pointer) {
		for i, v := range Slice[From](a, n) {
			*element[To](z, i) = f(v)
		}
	}
}

// roundBFloat keeps the top half of a float32, rounding to nearest with ties to even.
func roundBFloat(v float32) uint16 {
	if math.IsNaN(float64(v)) {
		return 0x7fff // the carry could turn a NaN into an infinity
	}
	bits := math.Float32bits(v)
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// change does one of the conversions, or copies. Like a simd.Loop, it may run past the end.
func change(z unsafe.Pointer, to graph.DType, a unsafe.Pointer, from graph.DType, n int) {
	switch vector := Vectors.Convert[from][to]; {
	case vector != nil:
		vector(n, z, a, nil, nil)
	case from == to:
		copy(Slice[byte](z, n*to.Size()), Slice[byte](a, n*to.Size()))
	default:
		conversions[from][to](n, z, a)
	}
}

var roundToOdd = by(graph.RoundToOdd)

// convert rounds n values of a class to a type, leaving them in that type's class. spare holds n more.
func convert(z unsafe.Pointer, to graph.DType, a unsafe.Pointer, from graph.DType, n int, spare unsafe.Pointer) {
	class := to.Class()
	switch {
	case from == graph.Float64 && to.IsHalf():
		roundToOdd(n, z, a)
		a = z
	case from != class || to == class:
		change(z, class, a, from, n)
		a = z
	}
	if to != class {
		change(spare, to, a, class, n)
		change(z, class, spare, to, n)
	}
}

var registers = sync.Pool{New: func() any { return new([3]register) }}

// Convert turns n elements of one type into elements of another, as a cast in a kernel would.
func Convert(dst unsafe.Pointer, to graph.DType, src unsafe.Pointer, from graph.DType, n int) {
	done := 0
	if from == to {
		transfer(Slice[byte](dst, n*to.Size()), Slice[byte](src, n*to.Size()))
		return
	}
	if conversions[from][to] != nil {
		done = n &^ (simd.Granule - 1)
	}
	if done > taskSize {
		inPieces(done, taskSize, func(start, end int) {
			change(unsafe.Add(dst, start*to.Size()), to, unsafe.Add(src, start*from.Size()), from, end-start)
		})
	} else if done > 0 {
		change(dst, to, src, from, done)
	}
	r := registers.Get().(*[3]register)
	defer registers.Put(r)
	a, z, spare := unsafe.Pointer(&r[0]), unsafe.Pointer(&r[1]), unsafe.Pointer(&r[2])
	for ; done < n; done += block {
		run := min(block, n-done)
		change(spare, from, unsafe.Add(src, done*from.Size()), from, run)
		change(a, from.Class(), spare, from, run)
		convert(z, to, a, from.Class(), run, spare)
		change(spare, to, z, to.Class(), run)
		change(unsafe.Add(dst, done*to.Size()), to, spare, to, run)
	}
}
