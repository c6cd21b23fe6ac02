package cpu

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// first returns the first element of a value that is stored.
func first(n *graph.Node) unsafe.Pointer {
	l, _ := n.Layout() // only evaluating can fail
	return unsafe.Add(base(l.Buffer), l.Offset*n.DType.Size())
}

// Extremes returns the least and the greatest of some integers and 0.
func Extremes(x []int64) (low, high int64) {
	if least := Vectors.Fold("Minimum", graph.Int64); least != nil && len(x) > block {
		whole := len(x) / block
		ends, p := scratch[int64](2*whole), unsafe.Pointer(&x[0])
		inPieces(whole*block, 4*block, func(start, end int) {
			least(unsafe.Pointer(&ends[start/block]), unsafe.Add(p, 8*start), 8*block, (end-start)/block, 8*block)
			Vectors.Fold("Maximum", graph.Int64)(unsafe.Pointer(&ends[whole+start/block]), unsafe.Add(p, 8*start), 8*block, (end-start)/block, 8*block)
		})
		x = append(ends, x[whole*block:]...)
	}
	for _, v := range x {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// TakeRows copies whole rows by index.
func (Backend) TakeRows(source, index, out *graph.Node, size, width int) error {
	evidence.Note(label())
	numbers, bytes := Slice[int](first(index), index.Len()), width*out.DType.Size()
	from, to := Slice[byte](first(source), source.Len()*out.DType.Size()), Slice[byte](first(out), out.Len()*out.DType.Size())
	inPieces(out.Len(), max(1, taskSize/width)*width, func(start, end int) {
		batch, i := start/width/len(numbers), start/width%len(numbers)
		for row := start / width; row < end/width; row++ {
			copy(to[row*bytes:][:bytes], from[(batch*size+numbers[i])*bytes:])
			if i++; i == len(numbers) {
				batch, i = batch+1, 0
			}
		}
	})
	return nil
}

// FindTrue returns the positions of a mask's true elements.
func (b Backend) FindTrue(mask *graph.Node) (*graph.Node, error) {
	evidence.Note(label())
	bools, found := Slice[uint8](first(mask), mask.Len()), make([]int, ceil(mask.Len(), taskSize)+1)
	inPieces(len(bools), taskSize, func(start, end int) { found[start/taskSize+1] = bytes.Count(bools[start:end], []byte{1}) })
	for i := range found[1:] {
		found[i+1] += found[i]
	}
	out, err := graph.Alloc(b, graph.Int64, []int{last(found)})
	if err != nil {
		return nil, err
	}
	all := Slice[int](first(out), out.Len())
	inPieces(len(bools), taskSize, func(start, _ int) {
		// Every position is written, and only a true one is kept: a branch would often be mispredicted.
		positions := all[found[start/taskSize]:found[start/taskSize+1]]
		for i, n := start, 0; n < len(positions); i++ {
			positions[n] = i
			n += int(bools[i])
		}
	})
	return out, nil
}

// NarrowestRows returns the least width that AddRows takes.
func (Backend) NarrowestRows() int { return 1 }

// AddRows adds rows by index.
func (Backend) AddRows(terms, index, out *graph.Node) error {
	evidence.Note(label())
	places, width := Slice[int](first(index), index.Len()), terms.Len()/index.Len()
	from, to := rowsOf{first(terms), terms.DType, width}, rowsOf{first(out), out.DType, width}
	if from.dtype != to.dtype {
		from.p, from.dtype = unsafe.Pointer(&scratch[byte](terms.Len() * to.dtype.Size())[0]), to.dtype
		Convert(from.p, to.dtype, first(terms), terms.DType, terms.Len())
	}
	switch {
	case width >= 16:
		addWideRows(to, from, places, out.Shape[0])
	case to.dtype == graph.Int64:
		addInTurn(Slice[int64](to.p, out.Len()), Slice[int64](from.p, terms.Len()), places)
	case to.dtype == graph.Float32:
		sums := scratch[float64](out.Len())
		addInTurn(sums, Slice[float32](from.p, terms.Len()), places)
		Convert(to.p, graph.Float32, unsafe.Pointer(&sums[0]), graph.Float64, len(sums))
	default:
		addCompensated(Slice[float64](to.p, out.Len()), Slice[float64](from.p, terms.Len()), places)
	}
	return nil
}

func addInTurn[Sum, T Number](sums []Sum, terms []T, places []int) {
	clear(sums)
	width := len(terms) / len(places)
	for column := range width {
		for i, place := range places {
			sums[place*width+column] += Sum(terms[i*width+column])
		}
	}
}

// addCompensated keeps what each addition rounds away (Knuth's two-sum), since there is no wider type to add in.
func addCompensated(sums, terms []float64, places []int) {
	clear(sums)
	width, lost := len(terms)/len(places), make([]float64, len(sums))
	for column := range width {
		for i, place := range places {
			at, term := place*width+column, terms[i*width+column]
			sum := sums[at] + term
			taken := sum - sums[at]
			sums[at], lost[at] = sum, lost[at]+(sums[at]-(sum-taken))+(term-taken)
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
