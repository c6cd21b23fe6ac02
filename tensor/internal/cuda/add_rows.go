package cuda

import (
	"math"
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// order returns the positions that sort a row-major index, whose elements are from 0 to size-1.
func (b *Backend) order(index *graph.Node, size int) (*graph.Node, error) {
	const mostValues, longest = 512, 1 << 16 // within these, counting is quicker than the merge sort's launches
	count := index.Len()
	order, err := graph.Alloc(b, graph.Int64, []int{count})
	if err != nil {
		return nil, err
	}
	if size > mostValues || count > longest {
		keys, _ := index.Layout()
		positions, _ := order.Layout()
		return order, b.Sort(&graph.Rows{DType: graph.Int64, Count: 1, Length: count, In: keys, Out: positions.Buffer, Narrow: size <= math.MaxInt32})
	}
	l := line(size, 1024)
	l.Args.AddBits(uint64(count), 4)
	return order, b.launchOn(Recipe{Name: "sort_by_counting"}, l, index, order)
}

// NarrowestRows returns the least width that suits AddRows: a thread has four columns.
func (*Backend) NarrowestRows() int { return 4 }

// AddRows queues sum_runs.cu and collect_runs.cu.
func (b *Backend) AddRows(terms, index, out *graph.Node) error {
	order, err := b.order(index, out.Shape[0])
	if err != nil {
		return err
	}
	defer runtime.KeepAlive([]*graph.Node{terms, index, order, out})
	count, rows := index.Len(), out.Shape[0]
	width := terms.Len() / count
	// Each kernel has a loop that no other thread can help with: along a piece, and over a run's pieces.
	piece := max(8, lanes(int(math.Sqrt(float64(count))), 1<<20)/4)
	j, quads := &job{Backend: b}, ceil(width, 4)
	sorted, sums := j.scratch(8*count), j.scratch(terms.Len()*out.DType.Size())
	sizes := []int{count, width, piece, wholeQuads(width, terms)}
	j.launch(Recipe{Name: "sum_runs", Element: terms.DType}, ceil(ceil(count, piece)*quads, threads), sizes,
		start(terms), start(index), start(order), sorted, sums)
	j.launch(Recipe{Name: "collect_runs", Element: out.DType}, ceil(rows*quads, threads), append(sizes, rows), sorted, sums, start(out))
	return j.end(nil)
}
