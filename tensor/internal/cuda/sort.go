package cuda

import (
	"math"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Sort queues a merge sort of each row, or picks out the first few.
func (b *Backend) Sort(r *graph.Rows) error {
	const each, tile = 8, 8 * threads // kEach and kTile in merge.cuh
	j, keys, tiles := &job{Backend: b}, Address(r.In, r.DType), ceil(r.Length, tile)
	itemSize, defines := 16, ""
	if r.Narrow && r.Length <= math.MaxInt32 {
		itemSize, defines = 8, "NARROW=1"
	}
	if w := r.Wanted; len(w) == 1 && w[0].To <= 16 && r.Length > tile/4 && r.Length <= 16*tile { // each pick reads a thread's share again
		j.launch(Recipe{Name: "select_least", Defines: defines}, r.Count, []int{r.Length, w[0].To}, keys, r.Out.Ptr)
		return j.end(r)
	}

	// Each round reads the items that the one before wrote. The last has no room for items, and so writes positions.
	var spare driver.Ptr
	roomAfter := func(run int) driver.Ptr {
		switch {
		case run >= r.Length:
			return 0
		case spare != 0:
			return spare
		}
		return j.scratch(itemSize * r.Count * r.Length)
	}
	width, items := lanes(max(r.Length, each), tile), roomAfter(tile)
	j.launch(Recipe{Name: "sort_tiles", Defines: defines}, ceil(r.Count, tile/width)*tiles, []int{r.Count, r.Length, width}, keys, items, r.Out.Ptr)
	for run := tile; run < r.Length; run *= 2 {
		merged := roomAfter(2 * run)
		j.launch(Recipe{Name: "merge_runs", Defines: defines}, r.Count*tiles, []int{r.Length, run}, items, merged, r.Out.Ptr)
		spare, items = items, merged
	}
	return j.end(r)
}
