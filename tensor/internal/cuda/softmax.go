package cuda

import (
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// perThread is the elements of a row that one thread of softmax_rows.cu holds.
const perThread = 16

// LongestSoftmax is the longest row that fits in a block's registers.
func (*Backend) LongestSoftmax() int { return 1024 * perThread }

// Softmax queues the softmax of each row of a row-major matrix.
func (b *Backend) Softmax(d graph.DType, rows, length int, in graph.Layout, out *graph.Buffer, logarithm bool) error {
	defer runtime.KeepAlive(in.Buffer)
	defer runtime.KeepAlive(out)
	recipe := Recipe{Name: "softmax_rows", Element: d}
	if logarithm {
		recipe.Defines = "LOGARITHM=1"
	}
	x := lanes(ceil(length, perThread), 1024)
	l := driver.Launch{Block: driver.Dim{X: x, Y: max(1, lanes(rows, threads)/x, 32/x), Z: 1}} // whole warps
	l.Grid = driver.Dim{X: ceil(rows, l.Block.Y), Y: 1, Z: 1}
	l.Args.AddBits(uint64(rows), 8)
	l.Args.AddBits(uint64(length), 4)
	l.Args.AddPtr(Address(in, d))
	l.Args.AddPtr(out.Ptr)
	l.Args.AddBits(uint64(flag(length%4 == 0 && Address(in, d)%16 == 0)), 1)
	return b.launchRecipe(recipe, l)
}
