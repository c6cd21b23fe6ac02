package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// The ops here give the same bits as their twins.

var classes = []dtype{i64, f32, f64}

// operation is an op of two numbers.
type operation[Result any] struct {
	name         string
	float, whole func(x vec, y any) Result
}

func (o operation[Result]) of(d dtype) func(x vec, y any) Result {
	if d == i64 {
		return o.whole
	}
	return o.float
}

var (
	sum      = operation[vec]{"Add", vec.add, vec.plus}
	product  = operation[vec]{"Mul", vec.mul, wholeProduct}
	greatest = operation[vec]{"Maximum", maximum, func(x vec, y any) vec { return x.above(y).choose(x, y) }}
	least    = operation[vec]{"Minimum", minimum, func(x vec, y any) vec { return x.above(y).choose(y, x) }}
)

func arithmetic(t *target) {
	for _, d := range classes {
		for _, o := range []operation[vec]{sum, {"Sub", vec.sub, vec.minus}, product, greatest, least} {
			t.op(o.name, d, func(l *turn) { l.out(o.of(d)(l.in("a"), l.in("b"))) })
		}
		for _, o := range []operation[mask]{
			{"Eq", vec.eq, vec.same},
			{"Gt", vec.gt, vec.above},
			{"Lt", vec.lt, func(x vec, y any) mask { return x.b.vec(y).above(x) }},
			{"Le", vec.le, func(x vec, y any) mask { return x.above(y).not() }},
			{"Ge", vec.ge, func(x vec, y any) mask { return x.b.vec(y).above(x).not() }},
		} {
			t.op(o.name, d, func(l *turn) { o.of(d)(l.in("a"), l.in("b")).store(l.element("z", 1)) })
		}
		t.op("Where", d, func(l *turn) { l.out(l.loadMask(l.element("a", 1)).choose(l.in("b"), l.in("c"))) })
	}
	for _, d := range floats {
		t.op("Div", d, func(l *turn) { l.out(l.in("a").div(l.in("b"))) })
		t.loop("SortKey"+d.name, `op("sortKey")[graph.`+d.name+"]", 8, func(l *turn) { l.out(sortKey(l, d)) })
	}
	t.function("Neg", vec.neg)
	t.function("Abs", vec.abs)
	t.function("Sqrt", vec.sqrt)
	t.function("Sign", func(x vec) vec { return x.abs().gt(0).choose(x.b.vec(1).signed(x), x) })
	t.function("ReLU", relu)
	for i, name := range []string{"Round", "Floor", "Ceil", "Trunc"} {
		t.function(name, func(x vec) vec { return x.round(nearest + operand.U8(i)) })
	}
	t.partial("FloorDiv", ofTwo(func(x, y vec) vec {
		q := floorQuotient(x, y)
		return q.eq(0).choose(y.and(x.b.signBit()), q)
	}))
	t.partial("Mod", ofTwo(func(x, y vec) vec { return floorQuotient(x, y).fnma(y, x).abs().signed(y) }))
	logic(t)
}

func relu(x vec) vec { return x.le(0).choose(0, x) }

// minimum is Go's min. The instruction prefers one operand if they are zeros or one is NaN, so it is asked both ways
// round: or-ing the answers keeps a NaN, and a minus sign.
func minimum(x vec, y any) vec { return x.atMost(y).or(x.b.vec(y).atMost(x)) }

func maximum(x vec, y any) vec {
	return x.eitherNaN(y).choose(allSet, x.atLeast(y).and(x.b.vec(y).atLeast(x)))
}

func wholeProduct(x vec, other any) vec {
	y := x.b.vec(other)
	if x.b.wide() {
		return x.binary(x.b.VPMULLQ, y)
	}
	return x.right(32).wordProduct(y).plus(y.right(32).wordProduct(x)).left(32).plus(x.wordProduct(y))
}

// floorQuotient is exact while the quotient is well inside the whole numbers that a float holds. The division may round
// up to one of them, which the sign of the remainder shows.
func floorQuotient(x, y vec) vec {
	q := x.div(y).round(down)
	rest := q.fnma(y, x)
	q = rest.signed(y).lt(0).choose(q.sub(1), q)
	return q.only(q.abs().lt(math.Ldexp(1, x.b.mantissa()-2)).and(rest.eq(rest)))
}

// sortKey returns integers that are in the floats' order, with the zeros equal and NaN last.
func sortKey(l *turn, d dtype) vec {
	var x vec
	infinity := bits(0x7ff << 52)
	if d == f32 {
		x, infinity = l.widen(l.VPMOVSXDQ, l.element("a", 4), 4), 0xff<<23
	} else {
		x = l.in("a")
	}
	size := x.and(infinity | (infinity - 1))
	return size.above(infinity).choose(infinity+1, x.negative().choose(l.vec(0).minus(size), size))
}

// logic defines the ops of bools, which need no lanes: they take a vector's bytes at a time, and then 16.
func logic(t *target) {
	for _, name := range []string{"And", "Or", "Xor", "Not"} {
		t.define(kernel{name + "Bool", `op("` + name + `")[graph.Bool]`, "n *z *a *b *c", true}, 8, func(b *builder) {
			n, z, x, y, i := b.param("n"), b.param("z"), b.param("a"), b.param("b"), b.clone(number(0))
			do, ones := map[string]instruction{"And": b.VANDPS, "Or": b.VORPS, "Xor": b.VXORPS, "Not": b.VXORPS}[name], b.vec(bits(0x0101010101010101))
			step := func(r, one operand.Op) func() {
				return func() {
					b.VMOVUPS(indexed(x, i, 1), r)
					if name == "Not" {
						do(one, r, r)
					} else {
						do(indexed(y, i, 1), r, r)
					}
					b.VMOVUPS(r, indexed(z, i, 1))
				}
			}
			b.whileFits(i, b.width, n, step(b.register(), ones.at(0)))
			b.ADDQ(number(15), n)
			b.whileFits(i, 16, n, step(b.XMM(), ones.at(0).AsX()))
			result, _ := b.ReturnIndex(0).Resolve() // the signature has one
			b.MOVB(operand.U8(0), result.Addr)
		})
	}
}
