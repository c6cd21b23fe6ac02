package cuda

import (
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

func (j *job) runningSum(d graph.DType, count, length int, in, restarts, out driver.Ptr) {
	const tile = 4 * threads // kEach·kThreads in running_sum.cu
	recipe, tiles, sizes := Recipe{Name: "running_sum", Element: d}, ceil(count, tile), []int{count, length}
	var carries driver.Ptr
	if tiles > 1 {
		sums, restarted := j.scratch(tiles*d.Size()), j.scratch(tiles)
		carries = j.scratch(tiles * d.Size())
		j.launch(recipe, tiles, sizes, in, restarts, 0, sums, restarted)
		j.runningSum(d, tiles, tiles, sums, restarted, carries)
	}
	j.launch(recipe, tiles, sizes, in, restarts, carries, out, 0)
}

// Put queues the move of columns to distinct places.
func (b *Backend) Put(r *graph.Rows, width int) error {
	j, count := &job{Backend: b}, r.Count*r.Length
	j.launch(Recipe{Name: "put_distinct", Element: r.DType}, ceil(count, threads), []int{count, r.Length, width},
		Address(r.In, r.DType), Address(r.Guide, graph.Int64), r.Out.Ptr)
	return j.end(r)
}
