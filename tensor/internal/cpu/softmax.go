package cpu

import (
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Softmax, the norms and attention make several passes over a few rows at a time, while those are in the cache. They
// exist only in vector instructions: their twins are their composed forms.

// cachedRow is the longest that stays in the cache. Past it, the composed form also shares a row among the cores.
const cachedRow = 1 << 18

func longestRow() int {
	if Vectors == simd.Plain {
		return 0
	}
	return cachedRow
}

// rowsOf is a row-major matrix.
type rowsOf struct {
	p      unsafe.Pointer
	dtype  graph.DType
	length int
	// streamed says that it is a result to be written past the cache.
	streamed bool
}

// rowsOfNode takes a stored value, or nil.
func rowsOfNode(n *graph.Node) rowsOf {
	if n == nil {
		return rowsOf{}
	}
	return rowsOf{p: first(n), dtype: n.DType, length: last(n.Shape)}
}

// asResult readies so many rows to be written and not read again by a kernel that waits on memory, as softmax does not.
func (r rowsOf) asResult(rows int) rowsOf {
	r.streamed = !r.dtype.IsHalf() && streams(rows*r.length*r.dtype.Size())
	return r
}

func (r rowsOf) at(row int) unsafe.Pointer { return unsafe.Add(r.p, row*r.length*r.dtype.Size()) }

// place returns where to compute some rows in their class: where they lie, or in a room if they are 16-bit or streamed.
func (w *bench) place(room int, r rowsOf, row, rows int) unsafe.Pointer {
	if r.dtype.IsHalf() || r.streamed {
		return w.space(room, rows*r.length*r.dtype.Class().Size())
	}
	return r.at(row)
}

func (w *bench) read(room int, r rowsOf, row, rows int) unsafe.Pointer {
	p := w.place(room, r, row, rows)
	if r.dtype.IsHalf() {
		Convert(p, graph.Float32, r.at(row), r.dtype, rows*r.length)
	}
	return p
}

// write stores what was computed at a place.
func (r rowsOf) write(row, rows int, from unsafe.Pointer) {
	if r.dtype.IsHalf() {
		Convert(r.at(row), r.dtype, from, graph.Float32, rows*r.length)
	} else if r.streamed {
		stream(r.at(row), from, rows*r.length*r.dtype.Size())
	}
}

// rowsTogether is how many rows the passes take at a time.
func rowsTogether(length int) int { return min(max(2*block/length, 1), simd.MostRows) }

// inBands shares bands of so many rows among the cores, and calls do for a few rows at a time, in order within a band.
func inBands(rows, length, band int, do func(w *bench, row, rows int)) error {
	together := rowsTogether(length)
	return atBenches(ceil(rows, band), rows*(length+16), func(w *bench, task int) {
		for row, end := task*band, min((task+1)*band, rows); row < end; row += together {
			do(w, row, min(together, end-row))
		}
	})
}

// exponentials writes those of each row's elements, less its greatest and times a factor. The notes get that element
// and their sum.
func (w *bench) exponentials(d graph.DType, z, a unsafe.Pointer, step, rows, bytes int, factor float64) {
	w.factor = d.FloatBits(factor)
	Vectors.Fold("Maximum", d)(w.note(0), a, step, rows, bytes)
	Vectors.Passes[d].Exp(z, a, nil, unsafe.Pointer(&w.factor), nil, nil, w.note(0), step, rows, bytes)
}

// LongestSoftmax returns the longest row that Softmax takes.
func (Backend) LongestSoftmax() int { return longestRow() }

// Softmax computes the softmax of each row, or its logarithm.
func (Backend) Softmax(d graph.DType, rows, length int, in graph.Layout, out *graph.Buffer, logarithm bool) error {
	evidence.Note(label())
	x, class := rowsOf{p: unsafe.Add(base(in.Buffer), in.Offset*d.Size()), dtype: d, length: length}, d.Class()
	y := rowsOf{p: base(out), dtype: d, length: length}
	bytes := length * class.Size()
	return inBands(rows, length, 4*rowsTogether(length), func(w *bench, row, rows int) {
		z := w.place(1, y, row, rows)
		w.softmax(class, z, w.read(0, x, row, rows), bytes, rows, bytes, logarithm)
		y.write(row, rows, z)
	})
}

func (w *bench) softmax(d graph.DType, z, a unsafe.Pointer, step, rows, bytes int, logarithm bool) {
	if w.exponentials(d, z, a, step, rows, bytes, 1); logarithm {
		Vectors.Passes[d].LogScale(z, a, nil, nil, nil, nil, w.note(0), step, rows, bytes)
	} else {
		Vectors.Passes[d].Scale(z, z, nil, nil, nil, nil, w.note(0), step, rows, bytes)
	}
}

// softmaxStrip is how many columns SoftmaxDown takes at a time.
const softmaxStrip = 32

// SoftmaxesDown reports whether columns are long enough to fill the vectors, and a strip of them stays in the cache.
func (Backend) SoftmaxesDown(d graph.DType, height, width int) bool {
	return !d.IsHalf() && height >= 64 && 4*softmaxStrip*height <= longestRow() && width >= simd.Granule
}

// SoftmaxDown turns a strip of columns into rows, and their softmax back again.
func (Backend) SoftmaxDown(in, out *graph.Node, logarithm bool) error {
	evidence.Note(label())
	x, step := matrixOf(in)
	height, width := in.Shape[1], in.Shape[2]
	y, strips, pitch := matrix{first(out), x.size, width, 1}, ceil(width, softmaxStrip), pitchOf(height*x.size)
	return atBenches(in.Shape[0]*strips, 2*in.Len(), func(w *bench, task int) {
		batch, left := task/strips, task%strips*softmaxStrip
		columns, a, z := min(softmaxStrip, width-left), w.space(0, softmaxStrip*pitch), w.space(1, softmaxStrip*pitch)
		from, to := x.from(0, left), y.from(batch*height, left)
		from.p = unsafe.Add(from.p, batch*step)
		gather(a, pitch/x.size, from.transposed(), columns, height)
		Vectors.Prefetch(to.p, width*x.size, height, columns*x.size+line-1)
		w.softmax(in.DType, z, a, pitch, columns, height*x.size, logarithm)
		gather(to.p, width, matrix{z, x.size, 1, pitch / x.size}, height, columns)
	})
}
