package cuda

import (
	"errors"
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// job is a series of launches of gpu/kernels' plain kernels, and their scratch memory. After a failure it does nothing.
type job struct {
	*Backend
	borrowed []block
	err      error
}

func (j *job) scratch(bytes int) driver.Ptr {
	if j.err != nil {
		return 0
	}
	var b block
	if b, j.err = j.borrow(bytes); j.err == nil {
		j.borrowed = append(j.borrowed, b)
	}
	return b.ptr
}

// launch queues a kernel that takes some 64-bit sizes and then some pointers.
func (j *job) launch(r Recipe, blocks int, sizes []int, pointers ...driver.Ptr) {
	if j.err != nil {
		return
	}
	l := driver.Launch{Grid: driver.Dim{X: blocks, Y: 1, Z: 1}, Block: driver.Dim{X: threads, Y: 1, Z: 1}}
	for _, size := range sizes {
		l.Args.AddBits(uint64(size), 8)
	}
	for _, p := range pointers {
		l.Args.AddPtr(p)
	}
	var loaded *kernel
	if loaded, j.err = j.load(r); j.err == nil {
		j.err = loaded.main.Launch(l)
	}
}

// end returns the scratch memory. Until now r's buffers must not be handed out again.
func (j *job) end(r *graph.Rows) error {
	defer runtime.KeepAlive(r)
	for _, b := range j.borrowed {
		j.err = errors.Join(j.err, j.giveBack(b))
	}
	return j.err
}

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
