package tensor

import (
	"errors"
	"reflect"

	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// This file is how the Go side of a captured step reaches its replays.

var (
	errOtherGenerator = errors.New("it draws from another Generator in each call; make the generator once, outside")
	errOwnChange      = errors.New("it changes a variable that it watches; change that outside, between calls")
)

// varying is a number that each replay asks for afresh.
type varying struct {
	bits      func() uint64
	generator *Generator // if it is for a draw
}

// Varying returns the Float32 scalar that f gives, which in a captured step may be another in each run. f must use no tensors.
func Varying(f func() float64) *Tensor { return Maker{}.Varying(f) }

// Varying is the package's Varying with m's choices.
func (m Maker) Varying(f func() float64) *Tensor {
	b, d := m.choose("Varying", graph.Float32)
	return fresh(varying{bits: func() uint64 { return d.FloatBits(f()) }}.node(b, d))
}

// node returns the number's present value. It is a kernel's argument, except in a step that is being recorded: there it is
// in memory, so that a replay can change it without knowing which kernels it went into.
func (v varying) node(b graph.Backend, d graph.DType) *graph.Node {
	if r := rehearsing(); r != nil && b == &r.Rehearsal {
		r.numbers = append(r.numbers, v.bits())
		n, _ := graph.Alloc(b, d.Class(), nil)
		return graph.Cast(n, d)
	}
	t := tracing()
	gpu, onGPU := b.(*cuda.Backend)
	if t == nil || t.recorder == nil || !onGPU {
		return graph.Constant(b, d, nil, v.bits())
	}
	t.numbers = append(t.numbers, v)
	n, err := t.recorder.Number(gpu, d.Class(), v.bits())
	check("Varying", err)
	return graph.Cast(n, d)
}

// key returns the stream and the seed of a generator's next draw.
func (g *Generator) key(b graph.Backend) (stream, seed *graph.Node) {
	var seedBits uint64
	stream = varying{bits: func() (bits uint64) { bits, seedBits = g.next(); return bits }, generator: g}.node(b, graph.Int64)
	return stream, varying{bits: func() uint64 { return seedBits }, generator: g}.node(b, graph.Int64)
}

// watch is a Go variable, and the value that a trace found there.
type watch struct{ variable, was reflect.Value }

func (w watch) changed() bool { return !w.variable.Equal(w.was) }

// Watch tells a captured step that what it does depends on some Go variables, given by pointers. When one has changed, the
// step is recorded anew; so this is for what changes seldom, such as a flag. Outside a captured step it does nothing.
func Watch(variables ...any) {
	t := tracing()
	if t == nil {
		return
	}
	for _, p := range variables {
		pointer := reflect.ValueOf(p)
		if pointer.Kind() != reflect.Pointer || pointer.IsNil() || !pointer.Elem().Comparable() {
			fail("Watch", "a %T is not the address of a variable that == can compare", p)
		}
		w := watch{pointer.Elem(), reflect.New(pointer.Type().Elem()).Elem()}
		w.was.Set(w.variable)
		t.watches = append(t.watches, w)
	}
}

// Unrepeatable refuses a captured step that comes to it, and otherwise does nothing. It is for an op whose Go side a replay
// could not do without. what completes a sentence that begins "it", and should say what to do instead.
func Unrepeatable(op, what string) { check(op, graph.Unrepeatable(what)) }
