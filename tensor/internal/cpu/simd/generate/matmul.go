package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// heights are those of simd.Set's patches. Six rows of sums, a row of B and an element of A all but fill the registers.
var heights = []int{1, 3, 6}

func products(t *target) {
	for _, d := range floats {
		for h, height := range heights {
			for vectors := 1; vectors <= t.registers/8; vectors++ {
				t.define(kernel{
					name:   fmt.Sprintf("Patch%dx%d%s", height, vectors, d.name),
					field:  fmt.Sprintf("patches[graph.%s][%d][%d]", d.name, h, vectors-1),
					params: "*c cStep *a aDown aStep *b bStep rows bytes depth add",
				}, d.size, func(b *builder) { patch(b, height, vectors) })
			}
		}
	}
}

// patch keeps a patch of C in registers, and adds to it a column of A times a row of B for each step of the depth.
func patch(b *builder, height, vectors int) {
	// A row that is not wanted reads the first again, and is not stored.
	offsets, c := make([]reg.GPVirtual, height), b.param("c")
	for row := range height {
		for line := 0; line < vectors*b.width; line += 64 {
			b.PREFETCHT0(at(c).Offset(line))
		}
		b.ADDQ(b.argument("cStep"), c)
		if row > 0 {
			offsets[row] = b.clone(number(0))
			b.ifLess(b.clone(number(row)), b.argument("rows"), func() { b.IMUL3Q(operand.U32(row), b.param("aDown"), offsets[row]) })
		}
	}
	b.ways = vectors
	sums, zero := make([]vec, height), b.vec(0)
	for row := range sums {
		sums[row] = zero.copy()
	}
	left, leftStep, right, rightStep := b.param("a"), b.param("aStep"), b.param("b"), b.param("bStep")
	b.repeat(b.param("depth"), func() {
		across := b.load(at(right))
		for row, sum := range sums {
			element := at(left)
			if row > 0 {
				element = indexed(left, offsets[row], 1)
			}
			sum.update(by(b, b.VFMADD231PS, b.VFMADD231PD), b.broadcast(element), across)
		}
		b.ADDQ(leftStep, left)
		b.ADDQ(rightStep, right)
	})

	b.ways = 1
	ragged, done := b.param("bytes"), b.label()
	b.SUBQ(number((vectors-1)*b.width), ragged)
	last, c, rows, add := b.firstBytes(ragged), b.param("c"), b.param("rows"), b.param("add")
	for _, sum := range sums {
		whole, end, endAt := vec{b, sum.r[:vectors-1]}, vec{b, sum.r[vectors-1:]}, at(c).Offset((vectors-1)*b.width)
		b.ifLess(b.clone(number(0)), add, func() {
			for i, r := range whole.r {
				by(b, b.VADDPS, b.VADDPD)(at(c).Offset(i*b.width), r, r)
			}
			end.update(by(b, b.VADDPS, b.VADDPD), end, last.load(endAt))
		})
		for i, r := range whole.r {
			b.VMOVUPS(r, at(c).Offset(i*b.width))
		}
		if b.wide() {
			end.storeWhere(last, endAt)
		} else { // where a masked store can take dozens of cycles
			full := b.clone(number(b.width - 1))
			b.ifLess(full, ragged, func() { end.store(endAt) })
			b.ifLess(ragged, number(b.width), func() { end.storeWhere(last, endAt) })
		}
		b.ADDQ(b.argument("cStep"), c)
		b.DECQ(rows)
		b.JE(operand.LabelRef(done))
	}
	b.Label(done)
}
