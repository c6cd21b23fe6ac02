package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// conversions defines those between two classes, and between a class and the types that are stored narrower.
func conversions(t *target) {
	convert := func(from, to dtype, body func(l *turn, a, z operand.Mem)) {
		t.loop(from.name+"To"+to.name, fmt.Sprintf("Convert[graph.%s][graph.%s]", from.name, to.name), max(from.size, to.size), func(l *turn) {
			body(l, l.element("a", from.size), l.element("z", to.size))
		})
	}
	convert(f32, f64, func(l *turn, a, _ operand.Mem) { l.out(l.widen(l.VCVTPS2PD, a, 4)) })
	convert(f64, f32, func(l *turn, a, z operand.Mem) {
		if l.wide() {
			l.load(a).halved(l.VCVTPD2PS, z)
		} else {
			l.load(a).halved(l.VCVTPD2PSY, z)
		}
	})
	for _, d := range floats {
		convert(boolean, d, func(l *turn, a, _ operand.Mem) { l.out(l.loadMask(a).choose(1, 0)) })
		convert(d, boolean, func(l *turn, a, z operand.Mem) { l.load(a).ne(0).store(z) })
	}
	convert(boolean, i64, func(l *turn, a, _ operand.Mem) { l.out(l.loadBools(a)) })
	convert(i64, boolean, func(l *turn, a, z operand.Mem) { l.load(a).same(bits(0)).not().store(z) })

	convert(f16, f32, func(l *turn, a, _ operand.Mem) { l.out(l.widen(l.VCVTPH2PS, a, 2)) })
	convert(f32, f16, func(l *turn, a, z operand.Mem) { l.load(a).halved(l.VCVTPS2PH, z, operand.U8(0)) })
	convert(bf16, f32, func(l *turn, a, _ operand.Mem) { l.out(l.widen(l.VPMOVZXWD, a, 2).left(16)) })
	convert(f32, bf16, func(l *turn, a, z operand.Mem) {
		x := l.load(a)
		rounded := x.plus(bits(0x7fff)).plus(x.right(16).and(bits(1))).right(16) // to nearest, and a tie to even
		x.eitherNaN(x).choose(bits(0x7fff), rounded).halved(func(ops ...operand.Op) {
			if l.wide() {
				l.VPMOVDW(ops...)
				return
			}
			l.VEXTRACTI128(operand.U8(1), ops[0], ops[1])
			l.VPACKUSDW(ops[1], ops[0].(reg.VecVirtual).AsX(), ops[1])
		}, z)
	})

	for _, d := range []dtype{u8, i8, i16, i32} {
		convert(d, i64, func(l *turn, a, _ operand.Mem) {
			l.out(l.widen(map[dtype]instruction{u8: l.VPMOVZXBQ, i8: l.VPMOVSXBQ, i16: l.VPMOVSXWQ, i32: l.VPMOVSXDQ}[d], a, d.size))
		})
		if t.wide() {
			convert(i64, d, func(l *turn, a, z operand.Mem) {
				l.load(a).narrow(map[int]instruction{1: l.VPMOVQB, 2: l.VPMOVQW, 4: l.VPMOVQD}[d.size], z, d.size)
			})
		}
	}
	if !t.wide() {
		return // AVX2 converts no 64-bit integers
	}
	convert(i64, f64, func(l *turn, a, _ operand.Mem) { l.out(l.load(a).unary(l.VCVTQQ2PD)) })
	convert(i64, f32, func(l *turn, a, z operand.Mem) { l.load(a).halved(l.VCVTQQ2PS, z) })
	convert(f64, i64, func(l *turn, a, _ operand.Mem) { l.out(truncate(l.load(a))) })
	convert(f32, i64, func(l *turn, a, _ operand.Mem) { l.out(truncate(l.widen(l.VCVTPS2PD, a, 4))) })
}

// halved stores what an instruction makes of x, which is half as long.
func (x vec) halved(do instruction, to operand.Mem, first ...operand.Op) {
	b := x.b
	for i, r := range x.r {
		half := b.XMM()
		if b.wide() {
			half = b.YMM()
		}
		do(append(first, r, half)...)
		b.storeLow(half, to.Offset(i*b.width/2), b.width/2)
	}
}

// truncate is graph.Truncate. The instruction gives the least integer for whatever is out of range.
func truncate(x vec) vec {
	return x.eitherNaN(x).choose(0, x.ge(0x1p63).choose(bits(math.MaxInt64), x.unary(x.b.VCVTTPD2QQ)))
}
