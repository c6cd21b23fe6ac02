package cuda

import (
	"strconv"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// entropyShape returns the grid and block of cross_entropy_rows.cu. A small batch gets one block, whose partial sum is
// then the loss itself: a second kernel would take longer than the rest.
func entropyShape(rows, classes int) (grid, block driver.Dim) {
	const largest, mostTurns = 1024, 4
	x := max(lanes(ceil(classes, perThread), largest/2), lanes(ceil(classes, 4), 8)) // two blocks to an SM: one reads as one writes
	if rows*x <= mostTurns*largest && classes <= x*perThread {
		return driver.Dim{X: 1, Y: 1, Z: 1}, driver.Dim{X: x, Y: max(lanes(rows, largest/x), 32/x), Z: 1}
	}
	y := max(1, threads/x)
	return driver.Dim{X: ceil(rows, y), Y: 1, Z: 1}, driver.Dim{X: x, Y: y, Z: 1}
}

// EntropyPartials is the kernel's blocks.
func (*Backend) EntropyPartials(rows, classes int) int {
	grid, _ := entropyShape(rows, classes)
	return grid.X
}

// CrossEntropy queues the loss, its gradient, or both.
func (b *Backend) CrossEntropy(e *graph.Entropy) error {
	rows := e.Labels.Len()
	classes := e.Logits.Len() / rows
	record, err := b.RangeRecord("CrossEntropy")
	if err != nil {
		return err
	}
	var l driver.Launch
	l.Grid, l.Block = entropyShape(rows, classes)
	l.Args.AddBits(uint64(rows), 8)
	l.Args.AddBits(uint64(classes), 4)
	addReal(&l.Args, e.Logits.DType, e.Smoothing)
	l.Args.AddPtr(record)
	recipe := Recipe{Name: "cross_entropy_rows", Element: e.Logits.DType, Defines: "LANES=" + strconv.Itoa(l.Block.X) +
		" AHEAD=" + strconv.Itoa(min(ceil(classes, 4*l.Block.X), perThread/4)) + " ALIGNED=" + strconv.Itoa(wholeQuads(classes, e.Logits, e.Grad))}
	return b.launchOn(recipe, l, e.Logits, e.Labels, e.Shares, e.Scale, e.Losses, e.Grad)
}
