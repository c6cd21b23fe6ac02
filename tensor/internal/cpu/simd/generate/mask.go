package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// mask is a truth for each lane of a vec. AVX-512 has registers for them; in AVX2 a true lane has every bit set.
type mask struct {
	b *builder
	r []reg.Register
}

func (b *builder) eachMask(write func(way int, z reg.Register)) mask {
	m := mask{b: b}
	for way := range b.ways {
		var z reg.Register = b.YMM()
		if b.wide() {
			z = b.K()
		}
		write(way, z)
		m.r = append(m.r, z)
	}
	return m
}

func (x vec) test(do instruction, other any, first ...operand.Op) mask {
	y := x.b.vec(other)
	return x.b.eachMask(func(i int, z reg.Register) { do(append(first, y.at(i), x.at(i), z)...) })
}

func (x vec) compare(predicate operand.U8, y any) mask {
	return x.test(by(x.b, x.b.VCMPPS, x.b.VCMPPD), y, predicate)
}

// As in Go, only ne holds of a NaN.
func (x vec) eq(y any) mask        { return x.compare(0x00, y) }
func (x vec) ne(y any) mask        { return x.compare(0x04, y) }
func (x vec) lt(y any) mask        { return x.compare(0x11, y) }
func (x vec) le(y any) mask        { return x.compare(0x12, y) }
func (x vec) ge(y any) mask        { return x.compare(0x1d, y) }
func (x vec) gt(y any) mask        { return x.compare(0x1e, y) }
func (x vec) eitherNaN(y any) mask { return x.compare(0x03, y) }

// same and above compare signed integers.
func (x vec) same(y any) mask  { return x.test(by(x.b, x.b.VPCMPEQD, x.b.VPCMPEQQ), y) }
func (x vec) above(y any) mask { return x.test(by(x.b, x.b.VPCMPGTD, x.b.VPCMPGTQ), y) }

// negative tests the sign bit.
func (x vec) negative() mask { return x.b.vec(0).above(x) }

func (m mask) and(o mask) mask {
	return m.b.eachMask(func(i int, z reg.Register) {
		if m.b.wide() {
			m.b.KANDW(o.r[i], m.r[i], z)
		} else {
			m.b.VANDPS(o.r[i], m.r[i], z)
		}
	})
}

func (m mask) not() mask {
	return m.b.eachMask(func(i int, z reg.Register) {
		if m.b.wide() {
			m.b.KNOTW(m.r[i], z)
		} else {
			m.b.VXORPS(m.b.vec(allSet).at(0), m.r[i], z)
		}
	})
}

// allSet is a NaN, or the integer -1.
const allSet = ^bits(0)

func (m mask) choose(yes, no any) vec {
	b := m.b
	x, y := b.vec(yes), b.vec(no)
	return b.each(func(i int, z reg.VecVirtual) {
		if b.wide() {
			// avo takes any masked instruction to read z, which would then need a register from the function's start.
			blend, err := by(b, x86.VBLENDMPS, x86.VBLENDMPD)(x.at(i), y.at(i), m.r[i], z)
			if err != nil {
				panic(err)
			}
			blend.Inputs = blend.Operands[:3]
			b.Instruction(blend)
		} else {
			by(b, b.VBLENDVPS, b.VBLENDVPD)(m.r[i], x.at(i), y.at(i), z)
		}
	})
}

// only returns x where the mask holds, and NaN elsewhere.
func (x vec) only(m mask) vec { return m.choose(x, allSet) }

// note sets some bit of a general register if any lane is true.
func (m mask) note(found reg.GPVirtual) {
	for _, r := range m.r {
		lanes := m.b.GP32()
		if m.b.wide() {
			by(m.b, m.b.KMOVW, m.b.KMOVB)(r, lanes)
		} else {
			m.b.VMOVMSKPS(r, lanes)
		}
		m.b.ORL(lanes, found)
	}
}
