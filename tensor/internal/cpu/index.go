package cpu

import (
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// first returns the first element of a value that is stored.
func first(n *graph.Node) unsafe.Pointer {
	l, _ := n.Layout() // only evaluating can fail
	return unsafe.Add(base(l.Buffer), l.Offset*n.DType.Size())
}

// matrixOf returns the last two axes of a value that is stored, and the bytes from each such matrix to the next.
func matrixOf(n *graph.Node) (a matrix, step int) {
	l, _ := n.Layout()
	size := n.DType.Size()
	return matrix{first(n), size, l.Strides[len(l.Strides)-2], 1}, l.Strides[0] * size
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

// inRows shares rows of so many elements among the cores, a band at a time.
func inRows(rows, length int, do func(from, to int)) {
	inPieces(rows*length, max(1, taskSize/length)*length, func(start, end int) { do(start/length, end/length) })
}

// TakeRows copies whole rows by index.
func (Backend) TakeRows(source, index, out *graph.Node) error {
	evidence.Note(label())
	numbers, to := Slice[int](first(index), index.Len()), rowsOf{p: first(out), dtype: out.DType, length: last(source.Shape)}
	from, step := matrixOf(source)
	bytes := to.length * from.size
	streamed := bytes >= shortestStream && streams(out.Len()*from.size)
	inRows(out.Len()/to.length, to.length, func(start, end int) {
		batch, i := start/len(numbers), start%len(numbers)
		for row := start; row < end; row++ {
			if taken := unsafe.Add(from.from(numbers[i], 0).p, batch*step); streamed {
				stream(to.at(row), taken, bytes)
			} else {
				copy(Slice[byte](to.at(row), bytes), Slice[byte](taken, bytes))
			}
			if i++; i == len(numbers) {
				batch, i = batch+1, 0
			}
		}
		fence()
	})
	return nil
}

// TakeAlong looks up elements within each row.
func (Backend) TakeAlong(source, index, out *graph.Node) error {
	evidence.Note(label())
	from, _ := matrixOf(source)
	numbers, _ := matrixOf(index)
	to, length := first(out), last(index.Shape)
	inPieces(out.Len(), taskSize, func(start, end int) {
		for row, column := start/length, start%length; start < end; row, column = row+1, 0 {
			n := min(length-column, end-start)
			lookUp(unsafe.Add(to, start*from.size), from.from(row, 0).p, Slice[int](numbers.from(row, column).p, n), from.size)
			start += n
		}
	})
	return nil
}
