package cuda

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// problem is all that the choice of a product's kernel depends on.
type problem struct {
	batch, m, n, k     int
	element, result    graph.DType
	activation         graph.Activation
	bias, tf32, totals bool
	a, b               order
}

// order is how an operand lies in memory.
type order struct {
	alongK  bool // its rows in memory run along K
	aligned bool // they start at multiples of 16 bytes, and have no gaps
	lined   bool // they start at multiples of 128 bytes
	whole   bool // they are also whole numbers of 16-byte vectors, and of quads
	dense   bool // they have no gaps, and 32 bits count to the end of the last
}

// operand is A or B as matmul.cuh sees it: so many lines, each a row of A or a column of B, by K.
type operand struct {
	start          driver.Ptr
	batch, line, k int // strides
	lines          int
	order
}

func operands(p *graph.Product) (a, b operand) {
	a = operand{start: Address(p.A, p.DType), batch: p.A.Strides[0], line: p.A.Strides[1], k: p.A.Strides[2], lines: p.M}
	b = operand{start: Address(p.B, p.DType), batch: p.B.Strides[0], line: p.B.Strides[2], k: p.B.Strides[1], lines: p.N}
	a.classify(p)
	b.classify(p)
	return a, b
}

// rows returns the operand's rows in memory: how many there are and how long, and the strides between and along them.
func (o *operand) rows(k int) (count, length int, between, along *int) {
	if o.alongK {
		return o.lines, k, &o.line, &o.k
	}
	return k, o.lines, &o.k, &o.line
}

func (o *operand) classify(p *graph.Product) {
	o.alongK = o.lines == 1 || p.K > 1 && max(o.k, -o.k) < max(o.line, -o.line)
	unit := 16 / p.DType.Size()
	count, length, between, along := o.rows(p.K)
	// Where there is only one of something, its stride can be whatever suits.
	if p.Batch == 1 {
		o.batch = 0
	}
	if count == 1 {
		*between = ceil(length, unit) * unit
	}
	o.aligned = o.start%16 == 0 && *along == 1 && *between >= length && *between%unit == 0 && o.batch >= 0 && o.batch%unit == 0
	o.lined = o.aligned && (count == 1 || *between%(8*unit) == 0)
	o.whole = o.aligned && length%max(unit, 4) == 0
	o.dense = *along == 1 && count*max(*between, -*between)+length <= math.MaxInt32/2
}

// productArgs is matmul.cuh's Problem and Results.
type productArgs struct {
	batches, m, n, k, share int
	a, b                    operand
	bias, slopeIn           driver.Ptr
	c, slopeOut, totals     driver.Ptr
}

func (p *productArgs) addTo(args *driver.Args) {
	add := func(words ...int) {
		var space [16 * 8]byte
		packed := space[:0]
		for _, word := range words {
			packed = binary.LittleEndian.AppendUint64(packed, uint64(word))
		}
		args.Add(packed, 8)
	}
	add(p.batches, p.m, p.n, p.k, p.share, int(p.a.start), p.a.batch, p.a.line, p.a.k, int(p.b.start), p.b.batch, p.b.line, p.b.k,
		int(p.bias), int(p.slopeIn))
	add(int(p.c), int(p.slopeOut), int(p.totals))
}
