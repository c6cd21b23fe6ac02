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
	j.launchBlocks(r, blocks, threads, sizes, pointers...)
}

// launchBlocks is launch with another number of threads in each block.
func (j *job) launchBlocks(r Recipe, blocks, each int, sizes []int, pointers ...driver.Ptr) {
	if j.err != nil {
		return
	}
	l := line(blocks, each)
	for _, size := range sizes {
		l.Args.AddBits(uint64(size), 8)
	}
	for _, p := range pointers {
		l.Args.AddPtr(p)
	}
	j.err = j.launchRecipe(r, l)
}

// end returns the scratch memory. Until now r's buffers must not be handed out again.
func (j *job) end(r *graph.Rows) error {
	defer runtime.KeepAlive(r)
	for _, b := range j.borrowed {
		j.err = errors.Join(j.err, j.giveBack(b))
	}
	return j.err
}
