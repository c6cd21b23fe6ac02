package simd

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/graph"
)

// Granule is the most elements that a Loop takes in its smallest step.
const Granule = 16

// Loop is a graph.Loop that may read and write as if n were rounded up to a multiple of Granule, though never past a
// multiple of 64 bytes from an operand's start. If it reports that it is unfinished, each NaN in z is still to be
// computed by its twin.
type Loop func(n int, z, a, b, c unsafe.Pointer) (unfinished bool)

// The remaining kinds of function touch nothing outside what they are given, which is never empty. Every step is the
// bytes from one row to the next.
type (
	// Move writes rows of so many bytes.
	Move func(z unsafe.Pointer, zStep int, a unsafe.Pointer, step, rows, bytes int)
	// Fold writes a total for each row.
	Fold func(z, a unsafe.Pointer, step, rows, bytes int)
	// Dot writes the product of each row with b.
	Dot func(z, a unsafe.Pointer, step, rows, bytes int, b unsafe.Pointer)
	// Patch writes a few short rows of the product of A and B to C, or adds them to it if add is 1. A's rows are aDown
	// apart, and its columns aStep. It reads whole vectors of B's rows.
	Patch func(c unsafe.Pointer, cStep int, a unsafe.Pointer, aDown, aStep int, b unsafe.Pointer, bStep, rows, bytes, depth, add int)
)

// Window describes windows of at least two elements.
type Window struct {
	Earlier int     // elements before the last
	Count   float64 // elements in all
	Divisor float64 // of Count·Σx² - (Σx)², to give the variance
}

// PatchRows is the most rows that a Patch takes.
const PatchRows = 6

// Set is the functions for one instruction set. Any may be nil.
type Set struct {
	Name  string
	Width int // bytes in a vector

	Convert [graph.NumDTypes][graph.NumDTypes]Loop // by the types of a and z, as they are stored
	Count   Loop                                   // element i is the Int64 *a + i·*b
	Dot     [graph.NumDTypes]Dot
	Passes  [graph.NumDTypes]Passes

	// These take the window that ends at each element of a, and b is a *Window. They leave any that holds NaN or an
	// infinity unfinished.
	WindowSum, WindowMean, WindowDeviation [graph.NumDTypes]Loop

	CopyRows  Move    // bytes is a multiple of 4
	FillRows  [9]Move // by an element's size: each row repeats one element
	Transpose [9]Move // likewise: row i is element i of each of a's. bytes is a multiple of Width, and rows of 4.
	Reverse   [9]Move // likewise: each row is read backward from a. bytes is at least Width.

	// Stream copies whole lines of the cache straight to memory. Other cores may not see them until after a Fence.
	Stream func(z, a unsafe.Pointer, bytes int)
	Fence  func()
	// Prefetch asks for whole lines of some rows, and does not wait for them.
	Prefetch func(a unsafe.Pointer, step, rows, bytes int)

	ops             map[string]*[graph.NumDTypes]Loop
	folds           map[string]*[graph.NumDTypes]Fold
	patches         [graph.NumDTypes][3][4]Patch // for 1, 3 and 6 rows, and each number of vectors
	philox, broken  Loop
	uniform, normal [graph.NumDTypes]Loop
}

// Plain has no functions, and so leaves everything to the twins.
var Plain = &Set{Name: "Go"}

func newSet(name string, width int) *Set {
	s := &Set{Name: name, Width: width, ops: map[string]*[graph.NumDTypes]Loop{}, folds: map[string]*[graph.NumDTypes]Fold{}}
	s.op("uniform32")[graph.Int64] = s.draws(&s.uniform, graph.Float32, 4)
	s.op("uniform64")[graph.Int64] = s.draws(&s.uniform, graph.Float64, 2)
	s.op("normal32")[graph.Int64] = s.draws(&s.normal, graph.Float32, 2)
	s.op("normal64")[graph.Int64] = s.draws(&s.normal, graph.Float64, 1)
	return s
}

func entry[T any](table map[string]*T, name string) *T {
	if table[name] == nil {
		table[name] = new(T)
	}
	return table[name]
}

func (s *Set) op(name string) *[graph.NumDTypes]Loop   { return entry(s.ops, name) }
func (s *Set) fold(name string) *[graph.NumDTypes]Fold { return entry(s.folds, name) }

// Op returns the loop of the op with a name, for a class of its last operand.
func (s *Set) Op(name string, class graph.DType) Loop {
	if loops := s.ops[name]; loops != nil {
		return loops[class]
	}
	return nil
}

// Fold returns the reduction by the op with a name.
func (s *Set) Fold(name string, class graph.DType) Fold {
	if folds := s.folds[name]; folds != nil {
		return folds[class]
	}
	return nil
}

// PatchBytes returns the longest row that a Patch takes, or 0 if there are none for the type.
func (s *Set) PatchBytes(d graph.DType) int {
	if s.patches[d][0][0] == nil {
		return 0
	}
	return s.Width * s.Width / 16
}

// Patch returns the smallest that is large enough.
func (s *Set) Patch(d graph.DType, rows, bytes int) Patch {
	return s.patches[d][min(rows/2, 2)][uint32(bytes-1)/uint32(s.Width)]
}
