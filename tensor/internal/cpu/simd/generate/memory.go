package main

import (
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// constants is a file's read-only data.
type constants []uint64

// address returns where the words lie, side by side, adding them if they are new.
func (c *constants) address(words ...uint64) operand.Mem {
	at := 0
	for at+len(words) <= len(*c) && !slices.Equal((*c)[at:at+len(words)], words) {
		at++
	}
	if at+len(words) > len(*c) {
		at, *c = len(*c), append(*c, words...)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), 8*at)
}

func (c constants) section() *ir.Global {
	g := ir.NewStaticGlobal("constants")
	g.Attributes = attr.RODATA | attr.NOPTR
	for _, word := range c {
		g.Append(operand.U64(word))
	}
	return g
}

// argument returns where an argument lies, for an instruction to read it there.
func (b *builder) argument(name string) operand.Mem {
	basic, err := b.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func (b *builder) param(name string) reg.GPVirtual { return b.clone(b.argument(name)) }

func (b *builder) clone(x operand.Op) reg.GPVirtual {
	r := b.GP64()
	b.MOVQ(x, r)
	return r
}

func number(n int) operand.Op { return operand.I32(n) }

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, index reg.Register, scale int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

// whileFits runs body, and adds step to i, for as long as i + step ≤ end.
func (b *builder) whileFits(i reg.GPVirtual, step int, end operand.Op, body func()) {
	top, test, last := b.label(), b.label(), b.clone(end)
	b.SUBQ(number(step), last)
	b.JMP(operand.LabelRef(test))
	b.Label(top)
	body()
	b.ADDQ(number(step), i)
	b.Label(test)
	b.CMPQ(i, last)
	b.JLE(operand.LabelRef(top))
}

// repeat runs body at least once, counting a register down to 0.
func (b *builder) repeat(count reg.GPVirtual, body func()) {
	top := b.label()
	b.Label(top)
	body()
	b.DECQ(count)
	b.JG(operand.LabelRef(top))
}

// ifLess runs body if x < y.
func (b *builder) ifLess(x, y operand.Op, body func()) {
	skip := b.label()
	b.CMPQ(x, y)
	b.JGE(operand.LabelRef(skip))
	body()
	b.Label(skip)
}

func (b *builder) load(from operand.Mem) vec { return b.widen(b.VMOVUPS, from, b.size) }

// widen loads elements of so many bytes, with an instruction that makes a lane of each.
func (b *builder) widen(do instruction, from operand.Mem, size int) vec {
	return b.each(func(i int, z reg.VecVirtual) { do(from.Offset(i*b.lanes()*size), z) })
}

func (x vec) store(to operand.Mem) { x.narrow(x.b.VMOVUPS, to, x.b.size) }

// narrow is the reverse of widen.
func (x vec) narrow(do instruction, to operand.Mem, size int, first ...operand.Op) {
	for i := range x.b.ways {
		do(append(first, x.at(i), to.Offset(i*x.b.lanes()*size))...)
	}
}

// loadBools returns lanes that are the integer 0 or 1.
func (b *builder) loadBools(from operand.Mem) vec {
	return b.widen(by(b, b.VPMOVZXBD, b.VPMOVZXBQ), from, 1)
}

func (b *builder) loadMask(from operand.Mem) mask { return b.loadBools(from).above(bits(0)) }

// store writes a bool for each lane.
func (m mask) store(to operand.Mem) {
	b, ones := m.b, m.b.XMM()
	b.VPBROADCASTQ(b.constants.address(0x0101010101010101), ones)
	for i, r := range m.r {
		bools := b.XMM()
		if b.wide() {
			b.VMOVDQU8_Z(ones, r, bools)
		} else {
			b.VEXTRACTI128(operand.U8(1), r, bools)
			b.VPACKSSDW(bools, r.(reg.VecVirtual).AsX(), bools)
			if b.size == 8 {
				b.VPACKSSDW(bools, bools, bools)
			}
			b.VPACKSSWB(bools, bools, bools)
			b.VPAND(ones, bools, bools)
		}
		b.storeLow(bools, to.Offset(i*b.lanes()), b.lanes())
	}
}

// storeLow writes the first bytes of a register.
func (b *builder) storeLow(r reg.VecVirtual, to operand.Mem, bytes int) {
	switch bytes {
	case 4:
		b.VMOVD(r.AsX(), to)
	case 8:
		b.VMOVQ(r.AsX(), to)
	case 16:
		b.VMOVUPS(r.AsX(), to)
	default:
		b.VMOVUPS(r.AsY(), to)
	}
}

// firstBytes returns the mask of the lanes in so many bytes, up to 64. It is a window on a row of ones and then zeros.
func (b *builder) firstBytes(count reg.GPVirtual) mask {
	window := b.GP64()
	b.LEAQ(b.constants.address(append(slices.Repeat([]uint64{1<<64 - 1}, 8), make([]uint64, 8)...)...).Offset(64), window)
	b.SUBQ(count, window)
	return b.load(at(window)).negative()
}

// load reads the true lanes, and does not touch the memory of the others, which become 0.
func (m mask) load(from operand.Mem) vec {
	b := m.b
	return b.each(func(i int, z reg.VecVirtual) {
		if b.wide() {
			by(b, b.VMOVUPS_Z, b.VMOVUPD_Z)(from.Offset(i*b.width), m.r[i], z)
		} else {
			b.VMASKMOVPS(from.Offset(i*b.width), m.r[i], z)
		}
	})
}

// storeWhere writes the true lanes.
func (x vec) storeWhere(m mask, to operand.Mem) {
	b := x.b
	for i, r := range m.r {
		if b.wide() {
			by(b, b.VMOVUPS, b.VMOVUPD)(x.at(i), r, to.Offset(i*b.width))
		} else {
			b.VMASKMOVPS(x.at(i), r, to.Offset(i*b.width))
		}
	}
}
