package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowPasses defines the passes that softmax, the norms and attention make along rows. simd.Passes gives the formulas.
func rowPasses(t *target) {
	t.pass("Exp", 1, func(r *row) func() []vec {
		shift, k := finite(r.note(0)), r.factor()
		return func() []vec {
			e := exp(r.in("a").sub(shift).mul(k))
			r.out("z", e)
			return []vec{e}
		}
	})
	t.pass("Scale", 0, func(r *row) func() []vec {
		scale := r.note(1).under(1)
		return func() []vec { return r.out("z", r.in("a").mul(scale)) }
	})
	t.pass("LogScale", 0, func(r *row) func() []vec {
		shift, log := finite(r.note(0)), logEnds(r.note(1), positiveLog(r.note(1)))
		return func() []vec { return r.out("z", r.in("a").sub(shift).sub(log)) }
	})
	t.pass("Weights", 0, func(r *row) func() []vec {
		shift, scale, mean, k := finite(r.note(0)), r.note(1).under(1), r.note(2), r.factor()
		return func() []vec {
			weight := exp(r.in("a").sub(shift).mul(k)).mul(scale)
			r.out("a", weight)
			return r.out("z", r.in("z").sub(mean).mul(weight).mul(k))
		}
	})
	t.pass("Squares", 1, func(r *row) func() []vec {
		mean := r.note(0)
		return func() []vec {
			d := r.in("a").sub(mean)
			return []vec{d.mul(d)}
		}
	})
	t.pass("Norm", 0, func(r *row) func() []vec {
		normal := r.normalised()
		return func() []vec { return r.out("z", normal().fma(r.in("u"), r.in("v"))) }
	})
	t.pass("NormTotals", 2, func(r *row) func() []vec {
		normal := r.normalised()
		return func() []vec {
			h := r.in("b").mul(r.in("u"))
			return []vec{h, h.mul(normal())}
		}
	})
	t.pass("NormBack", 0, func(r *row) func() []vec {
		normal, scale, mean, along := r.normalised(), r.note(1), r.note(2), r.note(3)
		return func() []vec {
			g, x := r.in("b"), normal()
			r.out("v", g.fma(x, r.in("v")))
			r.out("w", g.add(r.in("w")))
			return r.out("z", x.fnma(along, g.mul(r.in("u")).sub(mean)).mul(scale))
		}
	})
}

// finishes defines the passes that follow a layer's product.
func finishes(t *target) {
	finish := func(name string, f func(r *row, z vec) vec) {
		t.pass(name, 0, func(r *row) func() []vec {
			return func() []vec { return r.out("z", f(r, r.in("z"))) }
		})
	}
	finish("Bias", func(r *row, z vec) vec { return z.add(r.in("v")) })
	finish("ReLU", func(r *row, z vec) vec { return relu(z.add(r.in("v"))) })
	finish("GELU", func(r *row, z vec) vec {
		x := z.add(r.in("v"))
		return x.mul(normCDF(x))
	})
	finish("GELUAndSlope", func(r *row, z vec) vec {
		x := z.add(r.in("v"))
		below := normCDF(x)
		r.out("b", exp(x.mul(x).mul(-0.5)).mul(x).fma(1/(math.Sqrt2*math.SqrtPi), below))
		return x.mul(below)
	})
	finish("BackReLU", func(r *row, z vec) vec { return r.in("b").le(0).choose(0, z) })
	finish("BackGELU", func(r *row, z vec) vec { return z.mul(r.in("b")) })
}

// finite returns x, or 0 for an infinity: subtracting that from itself would give NaN.
func finite(x vec) vec { return x.abs().eq(math.Inf(1)).choose(0, x) }

func (r *row) normalised() func() vec {
	mean, scale := r.note(0), r.note(1)
	return func() vec { return r.in("a").sub(mean).mul(scale) }
}

// noteBytes is the size of one of the arrays in simd.Notes.
const noteBytes = 256 * 8

// row is a place in a row.
type row struct {
	*builder
	pointers map[string]reg.GPVirtual
	index    reg.GPVirtual
	offset   int
	lanes    *mask // those inside the row, at its end
}

func (r *row) note(i int) vec { return r.broadcast(at(r.pointers["notes"]).Offset(i * noteBytes)) }
func (r *row) factor() vec    { return r.broadcast(at(r.param("u"))) }

func (r *row) place(name string) operand.Mem {
	return indexed(r.pointers[name], r.index, 1).Offset(r.offset)
}

func (r *row) in(name string) vec {
	if r.lanes != nil {
		return r.lanes.load(r.place(name))
	}
	return r.load(r.place(name))
}

// out returns no terms.
func (r *row) out(name string, x vec) []vec {
	if r.lanes != nil {
		x.storeWhere(*r.lanes, r.place(name))
	} else {
		x.store(r.place(name))
	}
	return nil
}

// pass defines a simd.Pass. start reads a row's notes, and returns the work for some of its elements. That returns the
// terms of so many totals, which become notes: one is note 1, and two are notes 2 and 3.
func (t *target) pass(name string, totals int, start func(*row) func() []vec) {
	for _, d := range floats {
		k := kernel{name: "Row" + name + d.name, field: "Passes[graph." + d.name + "]." + name, params: "*z *a *b *u *v *w *notes step rows bytes"}
		together, perLine := 4, line/t.width
		function := func(b *builder) {
			r := &row{builder: b, pointers: map[string]reg.GPVirtual{}, index: b.GP64()}
			for _, name := range []string{"z", "a", "b", "u", "v", "w", "notes"} {
				r.pointers[name] = b.param(name)
			}
			b.repeat(b.param("rows"), func() {
				b.ways = 1
				work, sums := start(r), make([]vec, totals)
				b.ways = perLine
				for i := range sums {
					sums[i] = b.vec(0).copy()
				}
				b.XORQ(r.index, r.index)
				if totals > 0 { // in the same order for every width
					b.whileFits(r.index, 4*line, b.argument("bytes"), func() { r.lines(4, together, work, sums) })
				} else if n := together / perLine; n > 1 {
					b.whileFits(r.index, n*line, b.argument("bytes"), func() { r.lines(n, together, work, sums) })
				}
				b.whileFits(r.index, line, b.argument("bytes"), func() { r.lines(1, min(together, perLine), work, sums) })
				b.ifLess(r.index, b.argument("bytes"), func() { r.end(work, sums) })
				for i, sum := range sums {
					b.storeLow(across(sum, vec.add).at(0), at(r.pointers["notes"]).Offset((totals+i)*noteBytes), b.size)
				}
				for _, name := range []string{"z", "a", "b"} {
					b.ADDQ(b.argument("step"), r.pointers[name])
				}
				b.ADDQ(number(b.size), r.pointers["notes"])
			})
		}
		for ; together > 1; together /= 2 {
			if f, err := t.compile(k, d.size, function); err == nil && (totals > 0 || len(f.Nodes) <= 2*longestLoop) {
				break
			}
		}
		t.define(k, d.size, function)
	}
}

// lines works on so many lines, a few registers together. Their terms are added to each other before they are added to
// the sums, which shortens the chain of rounding errors.
func (r *row) lines(n, together int, work func() []vec, sums []vec) {
	perLine := line / r.width
	parts := make([][2]vec, len(sums))
	for first := 0; first < n*perLine; first += together {
		r.ways, r.offset = together, first*r.width
		terms := work()
		r.ways = 1
		for i, term := range terms {
			for way := range together {
				if part := &parts[i][(first+way)%perLine]; part.r == nil {
					*part = term.way(way)
				} else {
					*part = part.add(term.way(way))
				}
			}
		}
	}
	for i, sum := range sums {
		for way := range perLine {
			sum.way(way).set(sum.way(way).add(parts[i][way]))
		}
	}
}

// end works on what is left of a row, which is less than a line.
func (r *row) end(work func() []vec, sums []vec) {
	r.ways = 1
	for way := range line / r.width {
		left := r.param("bytes")
		r.SUBQ(r.index, left)
		r.SUBQ(number(way*r.width), left)
		r.ifLess(r.clone(number(0)), left, func() {
			lanes := r.firstBytes(left)
			r.lanes, r.offset = &lanes, way*r.width
			for i, term := range work() {
				sums[i].way(way).set(sums[i].way(way).add(lanes.choose(term, 0)))
			}
			r.lanes = nil
		})
	}
}
