package cuda

import (
	"encoding/binary"
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// FindsTrue reports whether FindTrue gives indices along so many axes.
func (b *Backend) FindsTrue(rank int) bool { return rank == 1 }

// FindTrue lists a row-major mask's true elements. It waits for their count.
func (b *Backend) FindTrue(mask *graph.Node, _ []int) (*graph.Node, error) {
	const tile = 16 * threads // kEach·kThreads in list_true.cu
	tiles, recipe, sizes := ceil(mask.Len(), tile), Recipe{Name: "list_true"}, []int{mask.Len()}
	ends, err := graph.Alloc(b, graph.Int64, []int{tiles, 1})
	if err != nil {
		return ends, err
	}
	defer runtime.KeepAlive([]*graph.Node{mask, ends})
	j := &job{Backend: b}
	counts := j.scratch(8 * tiles)
	j.launch(recipe, tiles, sizes, start(mask), 0, counts)
	j.runningSum(graph.Int64, tiles, tiles, counts, 0, start(ends))
	if err := j.end(nil); err != nil {
		return nil, err
	}
	total, err := graph.Read(graph.View(ends, nil, []graph.Axis{{From: graph.Fixed, Start: tiles - 1}, {From: graph.Fixed}}))
	if err != nil {
		return nil, err
	}
	list, err := graph.Alloc(b, graph.Int64, []int{int(binary.LittleEndian.Uint64(total)), 1})
	if err != nil || list.Len() == 0 {
		return list, err
	}
	j.launch(recipe, tiles, sizes, start(mask), start(ends), start(list))
	return list, j.err
}
