package cuda

import (
	"encoding/binary"
	"strconv"

	"github.com/weft/weft/tensor/internal/graph"
)

// FindsTrue reports whether FindTrue gives indices along so many axes.
func (b *Backend) FindsTrue(rank int) bool { return rank > 0 && rank <= 16 }

// FindTrue lists a row-major mask's true elements. It waits for their count.
func (b *Backend) FindTrue(mask *graph.Node, shape []int) (*graph.Node, error) {
	const tile = 16 * threads // kEach·kThreads in list_true.cu
	tiles := ceil(mask.Len(), tile)
	counts, err := graph.Alloc(b, graph.Int64, []int{tiles})
	if err == nil {
		err = b.listTrue(tiles, shape, mask, nil, counts)
	}
	ends := counts
	if err == nil && tiles > 1 {
		ends, err = graph.RunningSum(counts, nil)
	}
	if err != nil {
		return nil, err
	}
	total, err := graph.Read(graph.View(ends, nil, []graph.Axis{{From: graph.Fixed, Start: tiles - 1}}))
	if err != nil {
		return nil, err
	}
	list, err := graph.Alloc(b, graph.Int64, []int{int(binary.LittleEndian.Uint64(total)), len(shape)})
	if err != nil || list.Len() == 0 {
		return list, err
	}
	return list, b.listTrue(tiles, shape, mask, ends, list)
}

func (b *Backend) listTrue(tiles int, shape []int, mask, ends, out *graph.Node) error {
	var sizes []byte
	for _, size := range shape {
		sizes = binary.LittleEndian.AppendUint64(sizes, uint64(size))
	}
	l := line(tiles, threads)
	l.Args.AddBits(uint64(mask.Len()), 8)
	l.Args.Add(sizes, 8)
	return b.launchOn(Recipe{Name: "list_true", Defines: "RANK=" + strconv.Itoa(len(shape))}, l, mask, ends, out)
}
