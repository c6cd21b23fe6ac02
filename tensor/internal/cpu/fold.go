package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// A reduction is its op's own element-wise loop, applied to the two halves of the data, then to the halves of that,
// and so on. This is pairwise summation: its error grows with the logarithm of the length, not with the length. Only
// within a block, or a band of a few, are numbers added in turn.

// folder does one kind of fold.
type folder struct {
	loop
	rows simd.Fold
	size int // bytes in an element
}

func folderOf(op *graph.Op, class graph.DType) folder {
	return folder{loopOf(op, class), Vectors.Fold(op.Name, class), class.Size()}
}

// sumOf returns the fold that adds, for the primitives that are given no op.
func sumOf(class graph.DType) folder { return folderOf(addOp, class) }

var addOp = &graph.Op{Name: "Add", CPU: graph.Loops{graph.Int64: add[int64], graph.Float32: add[float32], graph.Float64: add[float64]}}

func add[T Number](n int, z, a, b, _ unsafe.Pointer) {
	for i := range n {
		*element[T](z, i) = *element[T](a, i) + *element[T](b, i)
	}
}

func (f *folder) at(p unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(p, i*f.size) }

func (f *folder) copy(dst, src unsafe.Pointer, n int) {
	copy(Slice[byte](dst, n*f.size), Slice[byte](src, n*f.size))
}

// halve folds the rows of a row-major matrix into one, and returns where that lies. It writes only to work, which may
// be the matrix itself.
func (f *folder) halve(work, matrix unsafe.Pointer, rows, width int) unsafe.Pointer {
	for ; rows > 1; matrix, rows = work, rows/2 {
		half := rows / 2 * width
		f.within(half, f.size, work, matrix, f.at(matrix, half))
		if rows%2 == 1 {
			f.within(width, f.size, work, work, f.at(matrix, 2*half))
		}
	}
	return matrix
}

// eachRow writes a total for each row of a block. work is a register.
func (f *folder) eachRow(totals, matrix unsafe.Pointer, rows, length int, work unsafe.Pointer) {
	if f.rows != nil {
		f.rows(totals, matrix, length*f.size, rows, length*f.size)
		return
	}
	for row := range rows {
		f.copy(f.at(totals, row), f.halve(work, f.at(matrix, row*length), length, 1), 1)
	}
}

// fold is one of a kernel's.
type fold struct {
	folder
	value    int
	totals   unsafe.Pointer // the result
	partials unsafe.Pointer // results for parts of the folded axes, still to be combined
}

// foldsOf returns the kernel's folds, with room for so many parts of each total.
func foldsOf(k *graph.Kernel, totals, parts int) []fold {
	fs := make([]fold, len(k.Folds))
	for i, f := range k.Folds {
		class := k.Code[f.Value].DType.Class()
		fs[i] = fold{folderOf(f.Op, class), f.Value, base(k.Totals[i]), base(k.Totals[i])}
		if parts > 1 {
			fs[i].partials = unsafe.Pointer(&scratch[byte](totals * parts * class.Size())[0])
		}
	}
	return fs
}

func outerByInner(k *graph.Kernel) grid {
	return gridOf(graph.Count(k.Sizes[:k.Outer]), graph.Count(k.Sizes[k.Outer:]))
}

// foldRows gives a total for each row of the index space, seen as outer × inner.
func foldRows(k *graph.Kernel) error {
	g := outerByInner(k)
	fs := foldsOf(k, g.rows, g.parts)
	err := inBlocks(k, g.blocks(), block, func(m *machine, b int) {
		row, part, height, length := g.block(b)
		m.run(g.span(row, part, height, length))
		for i := range fs {
			f := &fs[i]
			f.eachRow(f.at(f.partials, row*g.parts+part), m.steps[f.value].value, height, length, unsafe.Pointer(m.spare))
		}
	})
	for i := range fs {
		for f, row := &fs[i], 0; row < g.rows && g.parts > 1; row++ {
			p := f.at(f.partials, row*g.parts)
			f.copy(f.at(f.totals, row), f.halve(p, p, g.parts, 1), 1)
		}
	}
	return err
}

// foldColumns gives a total for each column. A piece of the work is a band of rows by a few blocks of columns, since
// memory is read fastest in long runs. Its blocks are added in turn, and then the rows of that sum.
func foldColumns(k *graph.Kernel) error {
	g := outerByInner(k)
	inTurn, wide := min(max(g.blocks()/64, 16), 64), min(g.parts, max(1, g.blocks()/1024), 8)
	bands, strips := ceil(g.rows, g.together*inTurn), ceil(g.parts, wide)
	fs := foldsOf(k, g.width, bands)
	err := inBlocks(k, bands*strips, inTurn*block, func(m *machine, piece int) {
		band, left := piece/strips, piece%strips*wide
		top, right, used := band*inTurn*g.together, min(left+wide, g.parts), m.used
		sum := func(part, i int) unsafe.Pointer { return unsafe.Pointer(m.pool[used+(part-left)*len(fs)+i]) }
		for row := top; row < min(top+inTurn*g.together, g.rows); row += g.together {
			for part := left; part < right; part++ {
				at := g.span(row, part, min(g.together, g.rows-row), g.length(part))
				m.run(at)
				for i := range fs {
					if f, next := &fs[i], m.steps[fs[i].value].value; row == top {
						f.copy(unsafe.Pointer(m.fresh()), next, at.length)
					} else {
						f.within(at.length, f.size, sum(part, i), sum(part, i), next)
					}
				}
			}
		}
		for part := left; part < right; part++ {
			for i := range fs {
				f := &fs[i]
				total := f.halve(sum(part, i), sum(part, i), min(g.together, g.rows-top), g.length(part))
				f.copy(f.at(f.partials, band*g.width+part*block), total, g.length(part))
			}
		}
		m.used = used
	})
	for i := range fs {
		f := &fs[i]
		f.copy(f.totals, f.halve(f.partials, f.partials, bands, g.width), g.width)
	}
	return err
}
