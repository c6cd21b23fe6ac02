package cuda

import (
	"math"
	"math/bits"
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
		return order, b.Sort(&graph.Rows{DType: graph.Int64, Count: 1, Length: count, In: keys, Out: positions.Buffer, Order: graph.Order{Bits: bits.Len(uint(size)) + 1}})
	}
	l := line(size, 1024)
	l.Args.AddBits(uint64(count), 4)
	return order, b.launchOn(Recipe{Name: "sort_by_counting"}, l, index, order)
}

// NarrowestRows returns the least width that suits AddRows: a thread has four columns.
func (*Backend) NarrowestRows() int { return 4 }

// AddsOnto marks a graph.OntoAdder.
func (*Backend) AddsOnto() {}

// AddRows queues add_few_rows.cu if that suits, or else a sort, sum_runs.cu and collect_runs.cu.
func (b *Backend) AddRows(a *graph.Addition) error {
	defer runtime.KeepAlive(a)
	count, rows := a.Index.Len(), a.Out.Shape[0]
	j, width := &job{Backend: b}, a.Terms.Len()/count
	if across, stretches := fewRowsPlan(count, rows, width); across > 0 {
		index, record := graph.Unguarded(a.Index)
		j.launch(Recipe{Name: "add_few_rows", Element: a.Terms.DType}, rows*stretches, []int{count, width, rows, across, int(record)},
			start(a.Terms), start(index), start(a.Onto), start(a.Out))
		return j.end(nil)
	}

	if err := graph.Eval(a.Index); err != nil {
		return err
	}
	order, err := b.order(a.Index, rows)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(order)
	// Each kernel has a loop that no other thread can help with: along a piece, and over a run's pieces.
	piece, quads := max(8, lanes(int(math.Sqrt(float64(count))), 1<<20)/4), ceil(width, 4)
	sorted, sums := j.scratch(8*count), j.scratch(a.Terms.Len()*a.Out.DType.Size())
	sizes := []int{count, width, piece, wholeQuads(width, a.Terms, a.Onto)}
	j.launch(Recipe{Name: "sum_runs", Element: a.Terms.DType}, ceil(ceil(count, piece)*quads, threads), sizes,
		start(a.Terms), start(a.Index), start(order), sorted, sums)
	j.launch(Recipe{Name: "collect_runs", Element: a.Out.DType}, ceil(rows*quads, threads), append(sizes, rows), sorted, sums, start(a.Onto), start(a.Out))
	return j.end(nil)
}

// fewRowsPlan returns how many threads across add_few_rows.cu's blocks should be, and how many blocks then make a row; or
// zeros if sorting is better. If all the indices are equal, one block reads all the terms of its columns, so it should have
// few. But every block reads the whole index, so there should be few blocks. Each must cost little beside the whole job, or
// beside a few launches.
func fewRowsPlan(count, rows, width int) (across, stretches int) {
	const longest, each = 4096, 4 // kLongest and kEach in add_few_rows.cu
	if count > longest {
		return 0, 0
	}
	moved := (count + 2*rows) * width
	across = lanes(ceil(width, each), threads)
	for across > 8 && across*each*count > max(1<<17, moved/8) {
		across /= 2
	}
	stretches = ceil(width, across*each)
	if reads := rows * stretches * max(count, 2*threads); reads > max(1<<23, 2*moved) || rows*stretches >= 1<<31 {
		return 0, 0
	}
	return across, stretches
}
