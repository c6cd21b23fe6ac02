package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// random defines the vector form of package philox: a loop from counters to words, and loops from words to numbers.
func random(t *target) {
	t.loop("Philox", "philox", 8, philox)
	t.loop("Broken", "broken", 8, func(l *turn) { // whether a fails to count up, or b or c to stay the same
		first := func(name string) vec { return l.broadcast(at(l.pointers[name])) }
		gaps := l.in("a").minus(l.counting()).xor(first("a")).or(l.in("b").xor(first("b"))).or(l.in("c").xor(first("c")))
		gaps.same(bits(0)).not().note(l.found)
	})
	for _, d := range floats {
		t.loop("Uniform"+d.name, "uniform[graph."+d.name+"]", d.size, func(l *turn) { l.out(fraction(l.in("a"))) })
		t.loop("Normal"+d.name, "normal[graph."+d.name+"]", d.size, normalPairs)
	}
}

// twice returns where a turn starts in an argument that has two lanes for each of the loop's elements.
func (t *turn) twice(name string) operand.Mem {
	p := t.GP64()
	t.LEAQ(t.element(name, t.size), p)
	return indexed(p, t.index, t.size)
}

// storePairs writes x and y interleaved by unpack.
func storePairs(x, y vec, to operand.Mem) {
	low, high := x.unpack(y)
	for i := range x.b.ways {
		x.b.VMOVUPS(low.at(i), to.Offset(2*i*x.b.width))
		x.b.VMOVUPS(high.at(i), to.Offset((2*i+1)*x.b.width))
	}
}

// philox writes four words for each counter in a. b and c point to one stream and one seed. A word is the low half of a
// lane; the high half is rubbish, which the multiplications ignore.
func philox(l *turn) {
	counter := l.in("a")
	if l.wide() { // dealt out so that storePairs puts them back in order
		counter = l.load(l.constants.address(0, 4, 1, 5, 2, 6, 3, 7)).way(0).binary(l.VPERMQ, counter)
	} else {
		counter = counter.unary(l.VPERMQ, operand.U8(0b11_01_10_00))
	}
	stream, seed := at(l.pointers["b"]), at(l.pointers["c"])
	x, y, z, w := counter, counter.right(32), l.word(stream), l.word(stream.Offset(4))
	k0, k1 := l.word(seed), l.word(seed.Offset(4))
	for range 10 {
		p, q := x.wordProduct(bits(0xd2511f53)), z.wordProduct(bits(0xcd9e8d57))
		x, y, z, w = q.right(32).xor(y.xor(k0)), q, p.right(32).xor(w.xor(k1)), p
		l.VPADDQ(l.vec(bits(0x9e3779b9)).at(0), k0.at(0), k0.at(0))
		l.VPADDQ(l.vec(bits(0xbb67ae85)).at(0), k1.at(0), k1.at(0))
	}
	storePairs(x.and(lowWord).or(y.left(32)), z.and(lowWord).or(w.left(32)), l.twice("z"))
}

const lowWord = bits(math.MaxUint32)

func (b *builder) word(from operand.Mem) vec {
	single := *b
	single.size = 4
	return vec{b, single.broadcast(from).r}
}

// fraction makes a number in [0, 1) from the top bits of one word, or of two with the high one first.
func fraction(words vec) vec {
	if b := words.b; b.size == 4 {
		return words.right(8).unary(b.VCVTDQ2PS).mul(0x1p-24)
	}
	return words.and(lowWord).float().fma(0x1p-32, words.right(32+11).float().mul(0x1p-53))
}

// normalPairs is Box and Muller's method. Each of its n elements is a pair of lanes: a radius and an angle, and then
// two normals.
func normalPairs(l *turn) {
	from := l.twice("a")
	var low, high vec
	low.b, high.b = l.builder, l.builder
	for i := range l.ways {
		low.r, high.r = append(low.r, l.register()), append(high.r, l.register())
		l.VMOVUPS(from.Offset(2*i*l.width), low.r[i])
		l.VMOVUPS(from.Offset((2*i+1)*l.width), high.r[i])
	}
	var u, turn vec
	if l.size == 4 {
		u, turn = low.binary(l.VSHUFPS, high, operand.U8(0b10_00_10_00)), low.binary(l.VSHUFPS, high, operand.U8(0b11_01_11_01))
		u = u.right(16).float().fma(0x1p16, u.and(bits(0xffff)).float()).add(0.5).mul(0x1p-32)
	} else {
		u, turn = low.unpack(high)
		u = fraction(u).add(0x1p-53)
	}
	radius, quarters := positiveLog(u).mul(-2).sqrt(), fraction(turn).mul(4)
	whole := quarters.round(nearest)
	a := angleOf(whole, quarters.sub(whole).mul(math.Pi/2))
	storePairs(radius.mul(a.sine(1)), radius.mul(a.sine(0)), l.twice("z"))
}
