package cuda

import (
	"strconv"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// RunningSum queues running sums along rows.
func (b *Backend) RunningSum(r *graph.Rows) error {
	var restarts driver.Ptr
	if r.Guide.Buffer != nil {
		restarts = Address(r.Guide, graph.Bool)
	}
	j := &job{Backend: b}
	j.runningSum(r.DType, r.Count*r.Length, r.Length, Address(r.In, r.DType), restarts, r.Out.Ptr)
	return j.end(r)
}

// SumsDown takes small matrices whose columns are short.
func (*Backend) SumsDown(_ graph.DType, height, width int) bool {
	return height*width <= smallMatrix && height <= shortRow
}

// SumDown queues running sums down the columns of a batch of matrices.
func (b *Backend) SumDown(in, out *graph.Node) error {
	from, err := graph.Contiguous(in)
	if err != nil {
		return err
	}
	to, _ := out.Layout() // only evaluating can fail
	j := &job{Backend: b}
	j.sumWholeRows(in.DType, in.Len(), in.Shape[1], in.Shape[2], Address(from, in.DType), 0, to.Buffer.Ptr)
	return j.end(&graph.Rows{In: from, Out: to.Buffer})
}

const (
	sumTile = 4 * threads // kTile in running_sum.cu
	// One block goes through a row tile by tile if it is short, or if it is not long and there are rows enough to fill the card.
	shortRow, longRow, manyRows = 4 * sumTile, 64 * sumTile, 256
)

func (j *job) runningSum(d graph.DType, count, length int, in, restarts, out driver.Ptr) {
	if length <= shortRow || length <= longRow && count >= manyRows*length {
		j.sumWholeRows(d, count, length, 1, in, restarts, out)
		return
	}
	span := sumTile * min(ceil(count, sumTile*mostBlocks), 16)
	recipe, spans, sizes := runningSumRecipe(d, 1), ceil(count, span), []int{count, length, 1, span}
	sums, restarted, carries := j.scratch(spans*d.Size()), j.scratch(spans), j.scratch(spans*d.Size())
	j.launch(recipe, spans, sizes, in, restarts, 0, sums, restarted)
	j.runningSum(d, spans, spans, sums, restarted, carries)
	j.launch(recipe, spans, sizes, in, restarts, carries, out, 0)
}

// sumWholeRows gives each block whole rows, so that none needs a carry from another.
func (j *job) sumWholeRows(d graph.DType, count, length, width int, in, restarts, out driver.Ptr) {
	span := max(1, sumTile/length) * length
	j.launch(runningSumRecipe(d, width), ceil(count, span), []int{count, length, width, span}, in, restarts, 0, out, 0)
}

func runningSumRecipe(d graph.DType, width int) Recipe {
	return Recipe{Name: "running_sum", Element: d, Defines: "DOWN=" + strconv.FormatBool(width > 1)}
}

// Put queues the move of columns to distinct places.
func (b *Backend) Put(r *graph.Rows, width int) error {
	j, count := &job{Backend: b}, r.Count*r.Length
	j.launch(Recipe{Name: "put_distinct", Element: r.DType}, ceil(count, threads), []int{count, r.Length, width},
		Address(r.In, r.DType), Address(r.Guide, graph.Int64), r.Out.Ptr)
	return j.end(r)
}
