package cuda

import (
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// AddsAlong wants a row's totals to fit in shared memory, and, since a row has only a block, rows that are short or many.
func (b *Backend) AddsAlong(d graph.DType, rows, length, size int) bool {
	return d == graph.Float32 && 8*size <= 48<<10 && rows < 1<<31 && length <= min(1<<20, max(4096, 256*rows))
}

// AddAlong queues add_along.cu.
func (b *Backend) AddAlong(a *graph.Addition) error {
	const ahead = 4 // kAhead in add_along.cu
	defer runtime.KeepAlive(a)
	loaded, err := b.load(Recipe{Name: "add_along"})
	if err != nil {
		return err
	}
	last := len(a.Terms.Shape) - 1
	length, size := a.Terms.Shape[last], a.Out.Shape[last]
	index, record := graph.Unguarded(a.Index)
	l := line(a.Terms.Len()/length, max(32, lanes(ceil(max(length, size), ahead), threads)))
	l.Shared = 8 * size
	l.Args.AddBits(uint64(length), 4)
	l.Args.AddBits(uint64(size), 4)
	l.Args.AddPtr(record)
	for _, n := range []*graph.Node{a.Terms, index, a.Onto, a.Out} {
		l.Args.AddPtr(start(n))
	}
	return loaded.main.Launch(l)
}
