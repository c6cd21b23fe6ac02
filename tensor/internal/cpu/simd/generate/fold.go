package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// line is the bytes that a fold takes at a time: one register of AVX-512 or two of AVX2. So both add in the same order.
const line = 64

// page is how far ahead a fold asks for memory. The processor's own foresight stops at the end of each.
const page = 4096

func folds(t *target) {
	for _, d := range classes {
		for _, f := range []struct {
			operation[vec]
			float float64 // the identities
			whole int64
		}{{sum, math.Copysign(0, -1), 0}, {product, 1, 1}, {greatest, math.Inf(-1), math.MinInt64}, {least, math.Inf(1), math.MaxInt64}} {
			var identity any = f.float
			if d == i64 {
				identity = bits(f.whole)
			}
			k := kernel{name: "Fold" + f.name + d.name, field: fmt.Sprintf("fold(%q)[graph.%s]", f.name, d.name), params: "*z *a step rows bytes"}
			t.define(k, d.size, func(b *builder) {
				foldRows(b, f.of(d), identity, func(total vec, load func(reg.Register) vec, a reg.Register) {
					total.set(f.of(d)(total, load(a)))
				})
			})
		}
	}
	for _, d := range floats {
		k := kernel{name: "Dot" + d.name, field: "Dot[graph." + d.name + "]", params: "*z *a step rows bytes *b"}
		t.define(k, d.size, func(b *builder) {
			other := b.param("b")
			foldRows(b, vec.add, 0, func(total vec, load func(reg.Register) vec, a reg.Register) {
				total.update(by(b, b.VFMADD231PS, b.VFMADD231PD), load(a), load(other))
			})
		})
	}
}

// foldRows writes a total for each row. It keeps four lines of totals, so that no step waits for the one before.
func foldRows(b *builder, op func(vec, any) vec, identity any, take func(total vec, load func(reg.Register) vec, a reg.Register)) {
	z, a, bytes, i := b.param("z"), b.param("a"), b.param("bytes"), b.GP64()
	b.ways = line / b.width
	ragged := b.clone(bytes)
	b.ANDQ(number(line-1), ragged)
	last := b.firstBytes(ragged)
	whole := func(offset int) func(reg.Register) vec {
		return func(p reg.Register) vec { return b.load(indexed(p, i, 1).Offset(offset)) }
	}
	b.repeat(b.param("rows"), func() {
		total := b.vec(identity).copy()
		b.XORQ(i, i)
		b.ifLess(i, b.lessBy(bytes, 4*line-1), func() {
			totals := []vec{total, total.copy(), total.copy(), total.copy()}
			b.whileFits(i, 4*line, bytes, func() {
				for j, t := range totals {
					b.PREFETCHT0(indexed(a, i, 1).Offset(j*line + page))
					take(t, whole(j*line), a)
				}
			})
			total.set(op(op(totals[0], totals[2]), op(totals[1], totals[3])))
		})
		b.whileFits(i, line, bytes, func() { take(total, whole(0), a) })
		b.ifLess(i, bytes, func() {
			take(total, func(p reg.Register) vec { return last.choose(last.load(indexed(p, i, 1)), identity) }, a)
		})
		b.storeLow(across(total, op).at(0), at(z), b.size)
		b.ADDQ(number(b.size), z)
		b.ADDQ(b.argument("step"), a)
	})
}

func (b *builder) lessBy(x reg.Register, n int) reg.Register {
	r := b.GP64()
	b.LEAQ(at(x).Offset(-n), r)
	return r
}

// across folds a line into its first lane, by halves.
func across(x vec, op func(vec, any) vec) vec {
	b := x.b
	b.ways = 1
	if b.wide() {
		x = op(x, x.binary(b.VSHUFF64X2, x, operand.U8(0b11_10)))
		x = op(x, x.binary(b.VSHUFF64X2, x, operand.U8(0b01)))
	} else {
		x = op(x.way(0), x.way(1))
		x = op(x, x.unary(b.VPERMPD, operand.U8(0b11_10)))
	}
	x = op(x, x.unary(b.VPERMILPS, operand.U8(0b11_10)))
	if b.size == 4 {
		x = op(x, x.unary(b.VPERMILPS, operand.U8(0b01)))
	}
	return x
}
