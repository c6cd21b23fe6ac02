package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// builder writes one function.
type builder struct {
	*build.Context
	*target
	size   int // bytes in a lane: 4 or 8
	ways   int // registers in a vec
	labels int
}

// vec is a value in each lane of several registers. Every instruction is written for each register in turn, so that a
// long chain of dependent instructions has others to overlap with. A constant has one register, which serves all.
//
// An operand of type any is a vec, a number, or bits.
type vec struct {
	b *builder
	r []reg.VecVirtual
}

// bits is a constant lane given by its bits.
type bits uint64

// instruction is one of avo's, which take their operands in Go's order: the reverse of the processor manuals'.
type instruction = func(...operand.Op)

// by chooses by the size of a lane.
func by[T any](b *builder, single, double T) T {
	if b.size == 4 {
		return single
	}
	return double
}

func (b *builder) lanes() int    { return b.width / b.size }
func (b *builder) mantissa() int { return by(b, 23, 52) }
func (b *builder) bias() int     { return by(b, 127, 1023) }
func (b *builder) signBit() bits { return 1 << (8*b.size - 1) }

func (b *builder) bitsOf(v float64) bits {
	return by(b, bits(math.Float32bits(float32(v))), bits(math.Float64bits(v)))
}

func (b *builder) label() string {
	b.labels++
	return fmt.Sprint("l", b.labels)
}

func (b *builder) register() reg.VecVirtual {
	if b.wide() {
		return b.ZMM()
	}
	return b.YMM()
}

// each returns a new vec, whose registers write fills.
func (b *builder) each(write func(way int, z reg.VecVirtual)) vec {
	z := vec{b: b}
	for way := range b.ways {
		z.r = append(z.r, b.register())
		write(way, z.r[way])
	}
	return z
}

func (x vec) at(way int) reg.VecVirtual { return x.r[way%len(x.r)] }

// way returns one of x's registers alone.
func (x vec) way(i int) vec { return vec{x.b, []reg.VecVirtual{x.at(i)}} }

func (b *builder) broadcast(from operand.Mem) vec {
	z := b.register()
	by(b, b.VBROADCASTSS, b.VBROADCASTSD)(from, z)
	return vec{b, []reg.VecVirtual{z}}
}

func (b *builder) vec(x any) vec {
	switch x := x.(type) {
	case int:
		return b.vec(float64(x))
	case float64:
		return b.vec(b.bitsOf(x))
	case bits:
		return b.broadcast(b.constants.address(uint64(x)))
	}
	return x.(vec)
}

// unary applies an instruction, which may start with immediate operands.
func (x vec) unary(do instruction, first ...operand.Op) vec {
	return x.b.each(func(i int, z reg.VecVirtual) { do(append(first, x.at(i), z)...) })
}

func (x vec) binary(do instruction, other any, first ...operand.Op) vec {
	y := x.b.vec(other)
	return x.b.each(func(i int, z reg.VecVirtual) { do(append(first, y.at(i), x.at(i), z)...) })
}

func (x vec) copy() vec     { return x.unary(x.b.VMOVAPS) }
func (x vec) add(y any) vec { return x.binary(by(x.b, x.b.VADDPS, x.b.VADDPD), y) }
func (x vec) sub(y any) vec { return x.binary(by(x.b, x.b.VSUBPS, x.b.VSUBPD), y) }
func (x vec) mul(y any) vec { return x.binary(by(x.b, x.b.VMULPS, x.b.VMULPD), y) }
func (x vec) div(y any) vec { return x.binary(by(x.b, x.b.VDIVPS, x.b.VDIVPD), y) }
func (x vec) sqrt() vec     { return x.unary(by(x.b, x.b.VSQRTPS, x.b.VSQRTPD)) }

// from returns y - x, and under y / x.
func (x vec) from(y any) vec  { return x.b.vec(y).sub(x) }
func (x vec) under(y any) vec { return x.b.vec(y).div(x) }

// atMost and atLeast give x if either operand is NaN, or both are zeros.
func (x vec) atMost(y any) vec  { return x.b.vec(y).binary(by(x.b, x.b.VMINPS, x.b.VMINPD), x) }
func (x vec) atLeast(y any) vec { return x.b.vec(y).binary(by(x.b, x.b.VMAXPS, x.b.VMAXPD), x) }

// fma returns x·y + c, fms x·y - c and fnma c - x·y, each rounded once.
func (x vec) fma(y, c any) vec  { return x.fused(by(x.b, x.b.VFMADD231PS, x.b.VFMADD231PD), y, c) }
func (x vec) fms(y, c any) vec  { return x.fused(by(x.b, x.b.VFMSUB231PS, x.b.VFMSUB231PD), y, c) }
func (x vec) fnma(y, c any) vec { return x.fused(by(x.b, x.b.VFNMADD231PS, x.b.VFNMADD231PD), y, c) }

func (x vec) fused(do instruction, y, c any) vec { return x.b.vec(c).copy().update(do, x, y) }

// update applies an instruction whose result replaces one of its operands, x.
func (x vec) update(do instruction, p, q any) vec {
	first, second := x.b.vec(p), x.b.vec(q)
	for i, r := range x.r {
		do(second.at(i), first.at(i), r)
	}
	return x
}

// set moves y into x's registers, for a value that is carried round a loop.
func (x vec) set(y vec) {
	for i, r := range x.r {
		x.b.VMOVAPS(y.at(i), r)
	}
}

// polynomial returns c[0] + c[1]·x + …, by Horner's rule.
func (x vec) polynomial(c []float64) vec {
	p := x.b.vec(c[len(c)-1]).copy()
	for i := len(c) - 2; i >= 0; i-- {
		p.update(by(x.b, x.b.VFMADD213PS, x.b.VFMADD213PD), x, c[i])
	}
	return p
}

// The directions of rounding, with the bit that says that inexactness is no exception.
const (
	nearest operand.U8 = 8 + iota
	down
	up
	towardZero
)

func (x vec) round(direction operand.U8) vec {
	b := x.b
	if b.wide() {
		return x.unary(by(b, b.VRNDSCALEPS, b.VRNDSCALEPD), direction)
	}
	return b.each(func(i int, z reg.VecVirtual) { by(b, b.VROUNDPS, b.VROUNDPD)(direction, x.at(i), z) })
}

func (x vec) and(y any) vec { return x.binary(x.b.VANDPS, y) }
func (x vec) or(y any) vec  { return x.binary(x.b.VORPS, y) }
func (x vec) xor(y any) vec { return x.binary(x.b.VXORPS, y) }
func (x vec) neg() vec      { return x.xor(x.b.signBit()) }
func (x vec) abs() vec      { return x.and(x.b.signBit() - 1) }

// signed returns x, negated where y's sign bit is set.
func (x vec) signed(y vec) vec { return x.xor(y.and(x.b.signBit())) }

// These take the lanes as integers.
func (x vec) plus(y any) vec  { return x.binary(by(x.b, x.b.VPADDD, x.b.VPADDQ), y) }
func (x vec) minus(y any) vec { return x.binary(by(x.b, x.b.VPSUBD, x.b.VPSUBQ), y) }
func (x vec) left(n int) vec  { return x.unary(by(x.b, x.b.VPSLLD, x.b.VPSLLQ), operand.U8(n)) }
func (x vec) right(n int) vec { return x.unary(by(x.b, x.b.VPSRLD, x.b.VPSRLQ), operand.U8(n)) }

// wordProduct multiplies the low 32 bits of 64-bit lanes.
func (x vec) wordProduct(y any) vec { return x.binary(x.b.VPMULUDQ, y) }

// float converts integers below 2^mantissa: as the low bits of that power of two, they are added to it.
func (x vec) float() vec {
	power := math.Ldexp(1, x.b.mantissa())
	return x.or(power).sub(power)
}

// lowBits is the reverse, for whole numbers of either sign. It adds an offset, and leaves rubbish in the high bits.
func (x vec) lowBits(offset int) vec { return x.add(math.Ldexp(1.5, x.b.mantissa()) + float64(offset)) }

// unpack interleaves the low halves, and the high halves, of each 16 bytes of x and y.
func (x vec) unpack(y vec) (low, high vec) {
	b := x.b
	return x.binary(by(b, b.VUNPCKLPS, b.VUNPCKLPD), y), x.binary(by(b, b.VUNPCKHPS, b.VUNPCKHPD), y)
}

// unpack64 is unpack for lanes of 8 bytes.
func (x vec) unpack64(y vec) (low, high vec) {
	return x.binary(x.b.VUNPCKLPD, y), x.binary(x.b.VUNPCKHPD, y)
}
