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
	// maxNarrow leaves a 32-bit index room to step past the end.
	maxNarrow = math.MaxInt32 - 4*threads*mostBlocks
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
	}
	return b.reduce(k, loaded, l, rows, quads)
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
