package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// NarrowestRows returns the least width that AddRows takes.
func (Backend) NarrowestRows() int { return 1 }

// AddRows adds rows by index.
func (Backend) AddRows(a *graph.Addition) error {
	evidence.Note(label())
	terms, index, out := a.Terms, a.Index, a.Out
	places, width := Slice[int](first(index), index.Len()), terms.Len()/index.Len()
	from, to := rowsOf{p: first(terms), dtype: terms.DType, length: width}, rowsOf{p: first(out), dtype: out.DType, length: width}
	if from.dtype != to.dtype {
		from.p, from.dtype = unsafe.Pointer(&scratch[byte](terms.Len() * to.dtype.Size())[0]), to.dtype
		Convert(from.p, to.dtype, first(terms), terms.DType, terms.Len())
	}
	if width >= 16 {
		addWideRows(to, from, places, out.Shape[0])
	} else {
		addElements(to.dtype, to.p, from.p, unsafe.Pointer(&scratch[float64](out.Len())[0]), places, 1, out.Shape[0], width)
	}
	return nil
}

// AddsAlong reports whether a row's sums would stay in the cache.
func (Backend) AddsAlong(_ graph.DType, _, _, size int) bool { return size <= cachedRow }

// AddAlong adds by index within each row.
func (Backend) AddAlong(a *graph.Addition) error {
	evidence.Note(label())
	terms, index, out := a.Terms, a.Index, a.Out
	from, to, places := rowsOfNode(terms), rowsOfNode(out), Slice[int](first(index), index.Len())
	length := max(from.length, to.length)
	return inBands(out.Len()/to.length, length, 4*rowsTogether(length), func(w *bench, row, rows int) {
		addElements(to.dtype, to.at(row), from.at(row), w.space(0, 8*rows*to.length), places[row*from.length:][:rows*from.length], rows, to.length, 1)
	})
}

// addElements writes a batch of matrices of a size and a width, each from its own part of the terms and the places.
// spare holds a float64 for each result.
func addElements(d graph.DType, z, a, spare unsafe.Pointer, places []int, batch, size, width int) {
	n, terms := batch*size*width, len(places)*width
	switch d {
	case graph.Int64:
		addInTurn(Slice[int64](z, n), Slice[int64](a, terms), places, batch)
	case graph.Float32:
		addInTurn(Slice[float64](spare, n), Slice[float32](a, terms), places, batch)
		Convert(z, d, spare, graph.Float64, n)
	default:
		addCompensated(Slice[float64](z, n), Slice[float64](spare, n), Slice[float64](a, terms), places, batch)
	}
}

// part returns one of so many equal parts.
func part[T any](x []T, i, parts int) []T { return x[i*(len(x)/parts):][:len(x)/parts] }

func addInTurn[Sum, T Number](sums []Sum, terms []T, places []int, batch int) {
	clear(sums)
	width := len(terms) / len(places)
	for b := range batch {
		sums, terms, places := part(sums, b, batch), part(terms, b, batch), part(places, b, batch)
		for column := range width {
			addColumn(sums[column:], terms[column:], places, width)
		}
	}
}

func addColumn[Sum, T Number](sums []Sum, terms []T, places []int, width int) {
	if width > 1 {
		for i, place := range places {
			sums[place*width] += Sum(terms[i*width])
		}
		return
	}
	for i, term := range terms[:len(places)] {
		sums[places[i]] += Sum(term)
	}
}

// addCompensated keeps what each addition rounds away (Knuth's two-sum), since there is no wider type to add in.
func addCompensated(sums, lost, terms []float64, places []int, batch int) {
	clear(sums)
	clear(lost)
	width := len(terms) / len(places)
	for b := range batch {
		sums, lost, terms, places := part(sums, b, batch), part(lost, b, batch), part(terms, b, batch), part(places, b, batch)
		for column := range width {
			for i, place := range places {
				at, term := place*width+column, terms[i*width+column]
				sum := sums[at] + term
				taken := sum - sums[at]
				sums[at], lost[at] = sum, lost[at]+(sums[at]-(sum-taken))+(term-taken)
			}
		}
	}
	for i, rest := range lost {
		if math.Abs(rest) <= math.MaxFloat64 {
			sums[i] += rest
		}
	}
}

// addWideRows lists the terms of each result, so that results can be shared among the cores and summed pairwise.
func addWideRows(to, from rowsOf, places []int, size int) {
	ends, order := make([]int, size+2), scratch[int](len(places))
	for _, place := range places {
		ends[place+2]++
	}
	for i := range size {
		ends[i+2] += ends[i+1]
	}
	for i, place := range places {
		order[ends[place+1]] = i
		ends[place+1]++
	}
	f, width := sumOf(to.dtype), to.length
	var add func(sum unsafe.Pointer, rows []int)
	add = func(sum unsafe.Pointer, rows []int) {
		switch {
		case len(rows) == 0:
			clear(Slice[byte](sum, width*f.size))
		case len(rows) <= 32:
			f.copy(sum, from.at(rows[0]), width)
			for _, row := range rows[1:] {
				f.within(width, f.size, sum, sum, from.at(row))
			}
		default:
			other := unsafe.Pointer(&scratch[byte](width * f.size)[0])
			add(sum, rows[:len(rows)/2])
			add(other, rows[len(rows)/2:])
			f.within(width, f.size, sum, sum, other)
		}
	}
	each := max(1, min(taskSize/width, size/64))
	share(ceil(size, each), (size+len(places))*width/2, func(next func() (int, bool)) {
		for task, ok := next(); ok; task, ok = next() {
			for row := task * each; row < min((task+1)*each, size); row++ {
				add(to.at(row), order[ends[row]:ends[row+1]])
			}
		}
	})
}
