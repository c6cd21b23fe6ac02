package cuda

import (
	"errors"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// A reduction is split until it has enoughBlocks, or a thread would be left with fewer than fewSteps loads; and further, up to
// mostBlocks, while each thread keeps rowSteps or columnSteps, which is enough to make merging cheap. None of this depends on
// the card, so neither does the order of a sum's additions.
const (
	enoughBlocks, mostBlocks        = 512, 4096
	fewSteps, columnSteps, rowSteps = 4, 16, 32
)

// FinishesTotals makes the backend a graph.Finisher.
func (*Backend) FinishesTotals() {}

// reductionShape returns the grid and block of reduce.cuh for so many rows of quads, and how many totals a block has.
func reductionShape(mode graph.Mode, rows, quads int) (grid, block driver.Dim, totals int) {
	x := lanes(quads, 32)
	if mode == graph.FoldInner {
		if rows*x < mostBlocks*threads { // a warp for each row would not fill the card
			x = lanes(max(x, quads/rowSteps, min(quads, enoughBlocks*threads/rows)), threads)
		}
		y := lanes(rows, threads/x)
		return split(ceil(rows, y), ceil(quads, x), x, rowSteps), driver.Dim{X: x, Y: y, Z: 1}, y
	}
	if ceil(quads, x) < enoughBlocks { // narrower strips of columns need fewer splits, and leave less for the last block
		x = min(x, 8)
	}
	y := lanes(rows, threads/x)
	if quads >= enoughBlocks*threads { // the columns alone fill the card, so a thread may as well add a few rows itself
		y = lanes(ceil(rows, fewSteps), threads/x)
		x = threads / y
	}
	return split(ceil(quads, x), ceil(rows, y), y, columnSteps), driver.Dim{X: x, Y: y, Z: 1}, 4 * x
}

// split returns the grid for a reduction whose results need so many blocks, each thread of a team taking so many steps.
func split(blocks, steps, team, manySteps int) driver.Dim {
	const lastSteps = 32 // the most partial totals that a thread of the last block is to merge
	splits := max(1, min(enoughBlocks/blocks, steps/fewSteps), min(mostBlocks/blocks, steps/manySteps, team*lastSteps))
	return driver.Dim{X: blocks, Y: splits, Z: 1}
}

// reduce queues a reduction, given its arguments up to the totals.
func (b *Backend) reduce(k *graph.Kernel, loaded *kernel, l driver.Launch, rows, quads int) (err error) {
	var totals int
	var partials block
	var arrivals driver.Ptr
	if l.Grid, l.Block, totals = reductionShape(k.Mode, rows, quads); l.Grid.Y > 1 {
		if arrivals, err = b.arrivalCounts(); err != nil {
			return err
		}
		if partials, err = b.borrow(l.Grid.X * l.Grid.Y * totals * 8 * len(k.Folds)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, b.giveBack(partials)) }()
	}
	l.Args.AddPtr(partials.ptr)
	l.Args.AddPtr(arrivals)
	for _, t := range k.Totals {
		l.Args.AddPtr(t.Ptr)
	}
	return b.launched(loaded.main.Launch(l))
}
