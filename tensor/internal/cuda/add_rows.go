package cuda

import (
	"math"
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// AddRows queues sum_runs.cu and collect_runs.cu.
func (b *Backend) AddRows(terms, index, order, out *graph.Node) error {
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
