package cuda

import (
	"math/bits"
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Search queues search_sums.cu, with a guide if the draws are enough to repay its making and its launch.
func (b *Backend) Search(sums, targets, out *graph.Node) error {
	const drawsPerWeight, fewDraws = 8, 1 << 16
	defer runtime.KeepAlive([]*graph.Node{sums, targets, out})
	record, err := b.reportAddress(reporter{"Categorical", graph.ErrWeights})
	last := len(sums.Shape) - 1
	size, each := sums.Shape[last], targets.Shape[last]
	rows, guideBits := sums.Len()/size, bits.Len(uint(size))
	j := &job{Backend: b, err: err}
	search := func(each int, targets, guide, out driver.Ptr) {
		j.launch(Recipe{Name: "search_sums"}, ceil(rows*each, threads), []int{rows * each, each, size, guideBits, int(record)}, start(sums), targets, guide, out)
	}
	var guide driver.Ptr
	if each >= drawsPerWeight*size && rows*each > fewDraws {
		entries := 1<<guideBits + 1
		guide = j.scratch(8 * rows * entries)
		search(entries, 0, 0, guide)
	}
	search(each, start(targets), guide, start(out))
	return j.end(nil)
}
