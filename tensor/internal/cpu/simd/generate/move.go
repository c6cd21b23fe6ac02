package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// moves defines the loops that write rows of so many bytes, zStep apart.
func moves(t *target) {
	const params = "*z zStep *a step rows bytes"
	t.define(kernel{name: "CopyRows", field: "CopyRows", params: params}, 4, func(b *builder) {
		writeRows(b, func(a, i reg.Register) func(*mask) vec {
			return func(m *mask) vec {
				if m != nil {
					return m.load(indexed(a, i, 1))
				}
				return b.load(indexed(a, i, 1))
			}
		})
	})
	for _, size := range []int{4, 8} {
		t.define(kernel{name: fmt.Sprint("FillRows", size), field: fmt.Sprintf("FillRows[%d]", size), params: params}, size, func(b *builder) {
			writeRows(b, func(a, _ reg.Register) func(*mask) vec {
				x := b.broadcast(at(a))
				return func(*mask) vec { return x }
			})
		})
		t.define(kernel{name: fmt.Sprint("Transpose", size), field: fmt.Sprintf("Transpose[%d]", size), params: params}, size, transpose)
		t.define(kernel{name: fmt.Sprint("Reverse", size), field: fmt.Sprintf("Reverse[%d]", size), params: params}, size, reverse)
	}
	t.define(kernel{name: "Stream", field: "Stream", params: "*z *a bytes"}, 4, func(b *builder) {
		z, a, i := b.param("z"), b.param("a"), b.clone(number(0))
		b.ways = line / b.width
		b.whileFits(i, line, b.argument("bytes"), func() {
			b.load(indexed(a, i, 1)).narrow(func(ops ...operand.Op) { b.VMOVNTPS(ops[0], ops[1]) }, indexed(z, i, 1), b.size)
		})
	})
	t.define(kernel{name: "Prefetch", field: "Prefetch", params: "*a step rows bytes"}, 4, func(b *builder) {
		a := b.param("a")
		b.repeat(b.param("rows"), func() {
			i := b.clone(number(0))
			b.whileFits(i, line, b.argument("bytes"), func() { b.PREFETCHT0(indexed(a, i, 1)) })
			b.ADDQ(b.argument("step"), a)
		})
	})
	t.define(kernel{name: "Fence", field: "Fence"}, 4, func(b *builder) { b.SFENCE() })
	t.loop("Count", "Count", 8, func(l *turn) {
		l.out(wholeProduct(l.counting(), l.broadcast(at(l.pointers["b"]))).plus(l.broadcast(at(l.pointers["a"]))))
	})
}

// counting returns the number of each element.
func (t *turn) counting() vec {
	first := t.register()
	t.VMOVQ(t.index, first.AsX())
	t.VPBROADCASTQ(first.AsX(), first)
	var lanes []uint64
	for lane := range uint64(32) {
		lanes = append(lanes, lane)
	}
	return t.load(t.constants.address(lanes...)).plus(vec{t.builder, []reg.VecVirtual{first}})
}

// writeRows calls row at the start of each, for the function that gives a vector of it: whole, or the lanes of a mask.
func writeRows(b *builder, row func(a, i reg.Register) func(*mask) vec) {
	z, a, bytes, i := b.param("z"), b.param("a"), b.param("bytes"), b.GP64()
	ragged := b.clone(bytes)
	b.ANDQ(number(b.width-1), ragged)
	last := b.firstBytes(ragged)
	b.repeat(b.param("rows"), func() {
		next := row(a, i)
		b.XORQ(i, i)
		for _, b.ways = range []int{4, 1} {
			b.whileFits(i, b.ways*b.width, bytes, func() { next(nil).store(indexed(z, i, 1)) })
		}
		b.ifLess(i, bytes, func() { next(&last).storeWhere(last, indexed(z, i, 1)) })
		b.ADDQ(b.argument("zStep"), z)
		b.ADDQ(b.argument("step"), a)
	})
}

// reverse reads each row backward from a. A row is at least one vector, so the last can overlap the one before.
func reverse(b *builder) {
	var order []uint64 // of words, two in each
	for i := b.width/4 - 1; i > 0; i -= 2 {
		order = append(order, by(b, uint64(i)|uint64(i-1)<<32, uint64(i-1)|uint64(i)<<32))
	}
	z, a, bytes, i, backward := b.param("z"), b.param("a"), b.param("bytes"), b.GP64(), b.load(b.constants.address(order...))
	turn := func() {
		from := b.clone(a)
		b.SUBQ(i, from)
		backward.binary(b.VPERMPS, b.load(at(from).Offset(b.size-b.width))).store(indexed(z, i, 1))
	}
	b.repeat(b.param("rows"), func() {
		b.XORQ(i, i)
		b.whileFits(i, b.width, bytes, turn)
		b.LEAQ(at(bytes).Offset(-b.width), i)
		turn()
		b.ADDQ(b.argument("zStep"), z)
		b.ADDQ(b.argument("step"), a)
	})
}

// transpose makes row i from element i of each of the lines that lie step apart. A row is whole vectors, and the rows
// are a multiple of the elements in 16 bytes.
//
// Shuffles are cheap only within 16 bytes. So the loads do the rest of the work: each register is put together from
// 16 bytes of several lines, and then small squares are turned where they lie.
func transpose(b *builder) {
	side := 16 / b.size
	z, zStep, a, step, column := b.param("z"), b.param("zStep"), b.param("a"), b.param("step"), b.clone(number(0))
	threeSteps := b.GP64()
	b.LEAQ(indexed(step, step, 2), threeSteps)
	b.whileFits(column, b.width, b.argument("bytes"), func() {
		to, from := b.clone(z), b.clone(a)
		b.whileFits(b.clone(number(0)), side, b.argument("rows"), func() {
			v, lines := make([]vec, side), b.clone(from)
			for piece := range b.width / 16 {
				for i, p := range []operand.Mem{at(lines), indexed(lines, step, 1), indexed(lines, step, 2), indexed(lines, threeSteps, 1)}[:side] {
					v[i] = b.insert(v[i], p, piece)
				}
				b.LEAQ(indexed(lines, step, side), lines)
			}
			if v[0], v[1] = v[0].unpack(v[1]); side == 4 {
				low, high := v[2].unpack(v[3])
				v[2], v[3] = v[1].unpack64(high)
				v[0], v[1] = v[0].unpack64(low)
			}
			for _, row := range v {
				row.store(indexed(to, column, 1))
				b.ADDQ(zStep, to)
			}
			b.ADDQ(number(16), from)
		})
		for range b.lanes() / side {
			b.LEAQ(indexed(a, step, side), a)
		}
	})
}

// insert loads one of the 16-byte pieces of x.
func (b *builder) insert(x vec, from operand.Mem, piece int) vec {
	return b.each(func(_ int, z reg.VecVirtual) {
		switch {
		case piece == 0 && b.wide():
			b.VBROADCASTF32X4(from, z)
		case piece == 0:
			b.VBROADCASTF128(from, z)
		case b.wide():
			b.VINSERTF32X4(operand.U8(piece), from, x.at(0), z)
		default:
			b.VINSERTF128(operand.U8(piece), from, x.at(0), z)
		}
	})
}
