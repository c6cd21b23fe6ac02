package cuda

import (
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// AddsAlong wants a row's totals to fit in shared memory, and, since a row has only a warp, rows that are short or many.
func (b *Backend) AddsAlong(d graph.DType, rows, length, size int) bool {
	return d == graph.Float32 && 8*size <= 48<<10 && rows < 1<<31 && length <= min(1<<20, max(4096, 256*rows))
}

// AddAlong queues add_along.cu.
func (b *Backend) AddAlong(terms, index, out *graph.Node) error {
	defer runtime.KeepAlive([]*graph.Node{terms, index, out})
	loaded, err := b.load(Recipe{Name: "add_along"})
	if err != nil {
		return err
	}
	last := len(terms.Shape) - 1
	l := line(graph.Count(terms.Shape[:last]), 32)
	l.Shared = 8 * out.Shape[last]
	l.Args.AddBits(uint64(terms.Shape[last]), 4)
	l.Args.AddBits(uint64(out.Shape[last]), 4)
	for _, n := range []*graph.Node{terms, index, out} {
		l.Args.AddPtr(start(n))
	}
	return loaded.main.Launch(l)
}
