package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// A task is one tile of the result. For each slab of the inner axis, it copies its part of B into the order in which
// the inner loop reads it, where it stays in the second-level cache, and passes A by it a few rows at a time. The inner
// loop keeps a patch of the result in registers. Only the slabs decide the order of the additions, so the tiles can be
// cut to suit the number of cores.
const (
	tileRows  = 84 * simd.PatchRows
	tileBytes = 1024 // in a row of a tile
	slabDepth = 256
	bandRows  = 8 * simd.PatchRows // of A that are copied at a time, if they must be
)

// product is one matrix product, C = A·B, with A of m rows and k columns, and B of n columns. C's columns are side by side.
type product struct {
	dtype   graph.DType
	a, b, c matrix
	m, n, k int
}

// MatMul computes a batch of products.
func (Backend) MatMul(p *graph.Product) error {
	evidence.Note(label())
	size := p.DType.Size()
	operand := func(l graph.Layout) matrix {
		return matrix{unsafe.Add(base(l.Buffer), l.Offset*size), size, l.Strides[1], l.Strides[2]}
	}
	whole := product{p.DType, operand(p.A), operand(p.B), matrix{base(p.C), size, p.N, 1}, p.M, p.N, p.K}
	aBatch, bBatch := p.A.Strides[0]*size, p.B.Strides[0]*size
	if p.N == 1 { // a column lies in memory as a row does, and a row fills the lanes
		whole, aBatch, bBatch = product{p.DType, whole.b.transposed(), whole.a.transposed(), matrix{base(p.C), size, p.M, 1}, 1, p.M, p.K}, bBatch, aBatch
	}

	// A small result has too few tiles to go round, so a long inner axis is shared out as well.
	results := p.Batch * p.M * p.N
	depth := ceil(p.K, max(1, min(p.K/max(4*slabDepth, (1<<16)/results), (1<<19)/results, 32)))
	parts := ceil(p.K, depth)
	if parts > 1 {
		whole.c.p = unsafe.Pointer(&scratch[byte](parts * results * size)[0])
	}

	work := int(min(float64(p.Batch)*whole.cost(), math.MaxInt32))
	rows, columns := whole.tile(ceil(4*(workers(work)-1)+1, p.Batch*parts))
	down, across := ceil(whole.m, rows), ceil(whole.n, columns)
	finish, finishTiles := finisher(p), parts == 1 && p.N > 1
	err := atBenches(parts*p.Batch*down*across, work, func(w *bench, i int) {
		q, nth, row, column := whole, i/(down*across), i/across%down*rows, i%across*columns
		part, batch := nth/p.Batch, nth%p.Batch
		q.a.p, q.b.p = unsafe.Add(q.a.p, batch*aBatch), unsafe.Add(q.b.p, batch*bBatch)
		q.a, q.b, q.c = q.a.from(row, part*depth), q.b.from(part*depth, column), q.c.from(nth*q.m+row, column)
		q.m, q.n, q.k = min(rows, q.m-row), min(columns, q.n-column), min(depth, q.k-part*depth)
		w.multiply(&q, whole.method(), 0)
		if finish != nil && finishTiles {
			finish(batch*p.M+row, column, q.m, q.n)
		}
	})
	if parts > 1 {
		sum := sumOf(p.DType)
		sum.copy(base(p.C), sum.halve(whole.c.p, whole.c.p, parts, results), results)
	}
	if finish != nil && !finishTiles {
		finish(0, 0, p.Batch*p.M, p.N)
	}
	return err
}

// cost estimates the work of the arithmetic, and of reading and writing the matrices.
func (p *product) cost() float64 {
	m, n, k, size := float64(p.m), float64(p.n), float64(p.k), float64(p.a.size)
	perCycle := 2.0
	if Vectors.PatchBytes(p.dtype) > 0 {
		perCycle = 2 * float64(Vectors.Width) / size
	}
	return m*max(n, 16)*k/perCycle + (m*k+k*n+m*n)*size/16 + 100
}

// tile returns a size of tile that gives at least so many, if it can.
func (p *product) tile(enough int) (rows, columns int) {
	unit, widest := 4*line/p.a.size, tileBytes/p.a.size
	if p.m <= simd.PatchRows {
		widest *= 16 // B is not copied, and long rows of it are read faster
	}
	down, across := ceil(p.m, tileRows), ceil(p.n, widest)
	if p.method() == byDots {
		unit = 4
	}
	for {
		rows, columns = roundUp(ceil(p.m, down), simd.PatchRows), roundUp(ceil(p.n, across), unit)
		switch {
		case ceil(p.m, rows)*ceil(p.n, columns) >= enough, rows <= 4*simd.PatchRows && columns <= unit:
			return rows, columns
		case columns > unit && (rows <= 2*columns || rows <= 4*simd.PatchRows):
			across *= 2
		default:
			down *= 2
		}
	}
}

// method is how a tile is computed.
type method uint8

const (
	byPatches method = iota
	byStrips         // few rows of A, each passed by B where it lies, in thin slabs
	byDots           // few rows of A, and B's columns lie along memory
)

func (p *product) method() method {
	switch {
	case p.m <= 3 && p.a.across == 1 && p.b.down == 1 && p.k >= 16 && Vectors.Dot[p.dtype] != nil:
		return byDots
	case p.m <= simd.PatchRows && p.b.across == 1 && p.n*p.b.size > tileBytes:
		return byStrips
	}
	return byPatches
}

// multiply computes a product on this goroutine. If add is 1 it adds it to C, which it cannot do by dots.
func (w *bench) multiply(p *product, how method, add int) {
	size, slab, widest := p.a.size, slabDepth, tileBytes/p.a.size
	switch how {
	case byDots:
		for column, n := 0, max(1, 16<<10/(p.k*size)); column < p.n; column += n { // so that each row finds them in the cache
			for row := range p.m {
				Vectors.Dot[p.dtype](p.c.from(row, column).p, p.b.from(0, column).p, p.b.across*size, min(n, p.n-column), p.k*size, p.a.from(row, 0).p)
			}
		}
		return
	case byStrips:
		slab, widest = slab/16, widest*16
	}
	slab = ceil(p.k, ceil(p.k, slab))
	for column := 0; column < p.n; column += widest {
		for depth := 0; depth < p.k; depth += slab {
			q := product{p.dtype, p.a.from(0, depth), p.b.from(depth, column), p.c.from(0, column), p.m, min(widest, p.n-column), min(slab, p.k-depth)}
			w.slab(&q, min(depth+add, 1))
		}
	}
}

// pitchOf returns how far apart to put rows of so many bytes. An odd number of lines spreads a column over all the sets of
// the cache.
func pitchOf(bytes int) int { return (ceil(bytes, line) | 1) * line }

// slab writes a product whose B fits the cache to C, or adds it.
func (w *bench) slab(p *product, add int) {
	size, patches := p.a.size, patchesOf(p.dtype)
	width := patches.bytes / size
	// B is used where it lies if it is read only once or twice, or is compact already; but never past its edge.
	inPlace := 0
	if step := p.b.down * size; p.b.across == 1 && (p.m <= 2*simd.PatchRows || step <= 2*patches.bytes || step == pitchOf(step) && step*p.k <= slabDepth*tileBytes) {
		if inPlace = p.n; p.n*size%patches.vector != 0 {
			inPlace -= p.n % width
		}
	}
	panels := w.space(roomForB, slabDepth*tileBytes)
	panel := func(column int) unsafe.Pointer { return unsafe.Add(panels, column*p.k*size) }
	for column := inPlace; column < p.n; column += width {
		n := min(width, p.n-column)
		if n*size%patches.vector != 0 {
			clear(Slice[byte](panel(column), p.k*patches.bytes)) // or the idle lanes may hold subnormals, which are slow
		}
		gather(panel(column), width, p.b.from(0, column), p.k, n)
	}
	for band := 0; band < p.m; band += bandRows {
		a, height := p.a.from(band, 0), min(bandRows, p.m-band)
		if far := 4 * line / size; (a.across > far || a.across < -far) && p.n > width {
			// Each step along such a row would be a new line, in the same few sets of the cache.
			packed := matrix{w.space(roomForA, bandRows*slabDepth*size), size, 1, bandRows}
			gather(packed.p, bandRows, a.transposed(), p.k, height)
			a = packed
		}
		for row := 0; row < height; row += simd.PatchRows {
			rows := min(simd.PatchRows, height-row)
			for column := 0; column < p.n; column += width {
				b, step, bytes := panel(column), patches.bytes, min(width, p.n-column)*size
				if column < inPlace {
					b, step = p.b.from(0, column).p, p.b.down*size
				}
				patch := patches.twin
				if patch == nil {
					patch = Vectors.Patch(p.dtype, rows, bytes)
				}
				patch(p.c.from(band+row, column).p, p.c.down*size, a.from(row, 0).p, a.down*size, a.across*size, b, step, rows, bytes, p.k, add)
			}
		}
	}
}
