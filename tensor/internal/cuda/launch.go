package cuda

import (
	"math"
	"math/bits"
	"runtime"
	"sync"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

const (
	threads = 256 // in every block
	// A reduction is split until it has this many blocks, or a thread would be left with fewer than minSteps loads.
	// They do not depend on the card, so neither does the order of a sum's additions.
	wantedBlocks = 4096
	minSteps     = 4
	// maxNarrow leaves a 32-bit index room to step past the end.
	maxNarrow = math.MaxInt32 - 4*threads*wantedBlocks
)

func ceil(a, b int) int { return (a + b - 1) / b }

// lanes returns the smallest power of two that is at least n, up to limit.
func lanes(n, limit int) int { return min(1<<bits.Len(uint(n-1)), limit) }

// Run compiles a fused kernel if it is new, and queues it.
func (b *Backend) Run(k *graph.Kernel) error {
	defer runtime.KeepAlive(k) // its buffers must not be handed out again before it is queued
	recipe := RecipeOf(k)
	loaded, err := b.load(recipe)
	if err != nil {
		return err
	}
	indexSize := 4
	if recipe.Wide {
		indexSize = 8
	}
	last := k.Rank - 1
	rows, quads := graph.Count(k.Sizes[:k.Outer]), graph.Count(k.Sizes[k.Outer:last])*ceil(k.Sizes[last], 4)
	space := spareArgs.Get().(*driver.Args)
	defer spareArgs.Put(space)
	l := driver.Launch{Args: arguments(*space, k, indexSize)}
	results := rows
	switch k.Mode {
	case graph.Map:
		l.Grid, l.Block = driver.Dim{X: ceil(quads, threads), Y: 1, Z: 1}, driver.Dim{X: lanes(max(quads, 32), threads), Y: 1, Z: 1}
		return loaded.main.Launch(l)
	case graph.MapTiles:
		// A tile is 32 × 32, or as near to that as a narrow matrix allows.
		height, width := k.Sizes[last-1], ceil(k.Sizes[last], 4)
		y := lanes(width, threads/lanes(height, 32))
		x, tall := lanes(height, 16), lanes(height, threads/y)
		l.Block = driver.Dim{X: x, Y: y, Z: tall / x}
		l.Grid = driver.Dim{X: graph.Count(k.Sizes[:last-1]) * ceil(height, tall) * ceil(width, y), Y: 1, Z: 1}
		return loaded.main.Launch(l)
	case graph.FoldInner:
		x := lanes(quads, 32)
		if rows*x < wantedBlocks*threads { // a warp for each row would not fill the card
			x = lanes(max(x, quads/minSteps), threads)
		}
		l.Block = driver.Dim{X: x, Y: lanes(rows, threads/x), Z: 1}
		l.Grid = split(ceil(rows, l.Block.Y), ceil(quads, x))
	case graph.FoldOuter:
		x := lanes(quads, 32)
		l.Block = driver.Dim{X: x, Y: lanes(rows, threads/x), Z: 1}
		l.Grid = split(ceil(quads, x), ceil(rows, l.Block.Y))
		results = graph.Count(k.Sizes[k.Outer:])
	}
	return b.reduce(k, loaded, l, results, indexSize)
}

// split returns the grid for a reduction whose results need so many blocks, each thread taking so many steps.
func split(blocks, steps int) driver.Dim {
	return driver.Dim{X: blocks, Y: max(1, min(wantedBlocks/blocks, steps/minSteps)), Z: 1}
}

// reduce queues a reduction and, if it is split, the kernel that finishes it.
func (b *Backend) reduce(k *graph.Kernel, loaded *kernel, l driver.Launch, results, indexSize int) (err error) {
	splits := l.Grid.Y
	var partials block
	if splits > 1 {
		if partials, err = b.borrow(results * splits * 8 * len(k.Folds)); err != nil {
			return err
		}
		defer func() {
			if failed := b.giveBack(partials); err == nil {
				err = failed
			}
		}()
	}
	addTotals := func(args *driver.Args) {
		args.AddPtr(partials.ptr)
		for _, t := range k.Totals {
			args.AddPtr(t.Ptr)
		}
	}
	addTotals(&l.Args)
	if err := loaded.main.Launch(l); err != nil || splits == 1 {
		return err
	}
	x := lanes(splits, threads)
	finish := driver.Launch{Block: driver.Dim{X: x, Y: lanes(results, threads/x), Z: 1}}
	finish.Grid = driver.Dim{X: ceil(results, finish.Block.Y), Y: 1, Z: 1}
	finish.Args = driver.Args{Data: l.Args.Data[:0], Offsets: l.Args.Offsets[:0]}
	finish.Args.AddBits(uint64(results), indexSize)
	finish.Args.AddBits(uint64(splits), indexSize)
	addTotals(&finish.Args)
	return loaded.finish.Launch(finish)
}

// isWide reports whether a kernel has an index or offset too large for 32 bits.
func isWide(k *graph.Kernel) bool {
	for _, l := range k.Layouts {
		reach := 0
		for axis, stride := range l.Strides {
			reach += max(stride, -stride) * (k.Sizes[axis] + 3)
		}
		if reach > maxNarrow {
			return true
		}
	}
	return graph.Count(k.Sizes) > maxNarrow
}

// Address returns where a layout starts.
func Address(l graph.Layout, d graph.DType) driver.Ptr {
	return l.Buffer.Ptr + driver.Ptr(l.Offset*d.Size())
}

// spareArgs holds empty lists with room for any kernel's arguments. A launch has copied them when it returns.
var spareArgs = sync.Pool{New: func() any { return &driver.Args{Data: make([]byte, 0, 4096), Offsets: make([]int, 0, 512)} }}

// arguments adds to args what writer.parameters declares, up to the totals.
func arguments(args driver.Args, k *graph.Kernel, indexSize int) driver.Args {
	for _, size := range k.Sizes {
		args.AddBits(uint64(size), indexSize)
	}
	aligned := uint64(1)
	for _, in := range k.Code {
		switch in.Action {
		case graph.Const:
			args.AddBits(k.Constants[in.Ref], in.DType.Size())
			continue
		case graph.Position:
			args.AddBits(uint64(k.Layouts[in.Ref].Offset), 8)
		case graph.Load, graph.Store, graph.Lookup:
			l, alignment := k.Layouts[in.Ref], min(4*in.DType.Size(), 16)
			args.AddPtr(Address(l, in.DType))
			if k.Ports[in.Ref].Step == graph.StepOne && (int(l.Buffer.Ptr)%alignment != 0 || !l.RowsAligned(alignment/in.DType.Size())) {
				aligned = 0
			}
		default:
			continue
		}
		for _, stride := range k.Layouts[in.Ref].Strides[:givenStrides(&k.Program, in.Ref)] {
			args.AddBits(uint64(stride), indexSize)
		}
	}
	args.AddBits(aligned, 1)
	if len(k.Carries) > 0 {
		args.AddBits(uint64(k.FirstStep), 4)
		args.AddBits(uint64(k.FirstStep+k.Steps), 4)
	}
	return args
}
