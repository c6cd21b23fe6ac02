package cuda

import (
	"fmt"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// These are kChunk and sizeof(Moments) in rolling.cuh, and kReach in rolling_windows.cu.
const rollingChunk, momentsBytes, rollingReach = 9, 32, 256

// Roll queues a statistic of each window along rows.
func (b *Backend) Roll(r *graph.Rows, w graph.Window) error {
	j, in, chunks := &job{Backend: b}, Address(r.In, r.DType), ceil(r.Length, rollingChunk)
	var totals, above driver.Ptr
	whole := 0
	if w.Size > rollingReach {
		whole = w.Size/rollingChunk - 1
		totals, above = j.levels(r, r.Length, whole, in, 0)
	}
	wide := r.Count*chunks*rollingChunk+w.Size > maxNarrow
	recipe := Recipe{Name: "rolling_windows", Element: r.DType, Defines: fmt.Sprintf("SKIPS=%t WIDE=%t", whole > 0, wide)}
	j.launch(recipe, ceil(r.Count*chunks, threads),
		[]int{r.Count, r.Length, w.Size, whole * rollingChunk, w.Least, w.Correction}, in, totals, above, r.Out.Ptr)
	return j.end(r)
}

// levels returns what rolling.cuh's span needs for windows of so many chunks of a level, which is either elements or
// the totals below. Each level is a ninth of the last, so all of them together cost the same for any width.
func (j *job) levels(r *graph.Rows, length, width int, elements, below driver.Ptr) (totals, above driver.Ptr) {
	chunks := ceil(length, rollingChunk)
	totals = j.scratch(r.Count * chunks * momentsBytes)
	j.launch(Recipe{Name: "rolling_totals", Element: r.DType}, ceil(r.Count*chunks, threads), []int{r.Count, length}, elements, below, totals)
	if width = (width - rollingChunk + 1) / rollingChunk; width < 1 {
		return totals, 0
	}
	upper, aboveUpper := j.levels(r, chunks, width, 0, totals)
	chunks = ceil(chunks, rollingChunk)
	above = j.scratch(r.Count * chunks * momentsBytes)
	j.launch(Recipe{Name: "rolling_spans", Element: r.DType}, ceil(r.Count*chunks, threads), []int{r.Count, chunks, width}, upper, aboveUpper, above)
	return totals, above
}
