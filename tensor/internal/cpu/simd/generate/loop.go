package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// longestLoop is the number of instructions past which working on more registers at once gains little.
const longestLoop = 400

// turn is one turn of an element-wise loop.
type turn struct {
	*builder
	pointers map[string]reg.GPVirtual
	index    reg.GPVirtual
	found    reg.GPVirtual // the loop returns whether this is not 0
}

// element returns where the turn starts in an argument whose elements have so many bytes.
func (t *turn) element(name string, size int) operand.Mem {
	return indexed(t.pointers[name], t.index, size)
}

func (t *turn) in(name string) vec { return t.load(t.element(name, t.size)) }
func (t *turn) out(x vec)          { x.store(t.element("z", t.size)) }

// loop defines a simd.Loop. It takes several vectors at a time, as many as there are registers for, and then the rest
// one at a time, running past the end to finish the last.
func (t *target) loop(name, field string, size int, body func(*turn)) {
	k, ways := kernel{name, field, "n *z *a *b *c", true}, 4
	function := func(b *builder) {
		l := &turn{builder: b, pointers: map[string]reg.GPVirtual{}, index: b.clone(number(0)), found: b.GP32()}
		for _, name := range []string{"z", "a", "b", "c"} {
			l.pointers[name] = b.param(name)
		}
		n := b.param("n")
		b.XORL(l.found, l.found)
		if b.ways = ways; ways > 1 {
			b.whileFits(l.index, ways*b.lanes(), n, func() { body(l) })
		}
		b.ways = 1
		b.ADDQ(number(b.lanes()-1), n)
		b.whileFits(l.index, b.lanes(), n, func() { body(l) })
		result, _ := b.ReturnIndex(0).Resolve() // the signature has one
		b.TESTL(l.found, l.found)
		b.SETNE(result.Addr)
	}
	for ; ways > 1; ways /= 2 {
		if f, err := t.compile(k, size, function); err == nil && len(f.Nodes) <= longestLoop {
			break
		}
	}
	t.define(k, size, function)
}

// op defines the loop of one of package tensor's ops, for a class of its last operand.
func (t *target) op(name string, d dtype, body func(*turn)) {
	t.loop(name+d.name, fmt.Sprintf("op(%q)[graph.%s]", name, d.name), max(d.size, 4), body)
}

// function defines an op of one float.
func (t *target) function(name string, f func(x vec) vec) {
	for _, d := range floats {
		t.op(name, d, func(l *turn) { l.out(f(l.in("a"))) })
	}
}

// partial defines an op whose formula gives NaN for the operands, rare ones, that it leaves to the op's twin in Go.
func (t *target) partial(name string, f func(*turn) vec) {
	for _, d := range floats {
		t.op(name, d, func(l *turn) { l.out(l.leave(f(l))) })
	}
}

// leave makes the loop report any NaN in y, and returns y.
func (t *turn) leave(y vec) vec {
	y.eitherNaN(y).note(t.found)
	return y
}

func ofOne(f func(x vec) vec) func(*turn) vec {
	return func(l *turn) vec { return f(l.in("a")) }
}

func ofTwo(f func(x, y vec) vec) func(*turn) vec {
	return func(l *turn) vec { return f(l.in("a"), l.in("b")) }
}
