package cuda

import (
	"fmt"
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
	return b.softmax(d, rows, length, 1, in, out, logarithm)
}

// smallMatrix is the most elements for which a kernel along rows also goes down columns. Its accesses are then uncoalesced,
// but cost less than more launches would.
const smallMatrix = 1 << 14

// SoftmaxesDown takes small matrices.
func (*Backend) SoftmaxesDown(_ graph.DType, height, width int) bool {
	return height*width <= smallMatrix
}

// SoftmaxDown queues the softmax of each column of a batch of matrices.
func (b *Backend) SoftmaxDown(in, out *graph.Node, logarithm bool) error {
	from, err := graph.Contiguous(in)
	if err != nil {
		return err
	}
	to, _ := out.Layout() // only evaluating can fail
	return b.softmax(in.DType, in.Shape[0]*in.Shape[2], in.Shape[1], in.Shape[2], from, to.Buffer, logarithm)
}

func (b *Backend) softmax(d graph.DType, rows, length, width int, in graph.Layout, out *graph.Buffer, logarithm bool) error {
	defer runtime.KeepAlive(in.Buffer)
	defer runtime.KeepAlive(out)
	recipe := Recipe{Name: "softmax_rows", Element: d, Defines: fmt.Sprintf("LOGARITHM=%t DOWN=%t", logarithm, width > 1)}
	needed := ceil(length, perThread)
	x := lanes(needed, 1024)
	y := max(1, lanes(rows, threads)/x, 32/x) // whole warps
	if x >= threads {                         // a row with a block to itself need not have a power of two of them
		x = 32 * ceil(needed, 32)
	}
	l := driver.Launch{Grid: driver.Dim{X: ceil(rows, y), Y: 1, Z: 1}, Block: driver.Dim{X: x, Y: y, Z: 1}}
	l.Args.AddBits(uint64(rows), 8)
	l.Args.AddBits(uint64(length), 4)
	l.Args.AddBits(uint64(width), 4)
	l.Args.AddBits(uint64(flag(width == 1 && length%4 == 0 && Address(in, d)%16 == 0)), 1)
	l.Args.AddPtr(Address(in, d))
	l.Args.AddPtr(out.Ptr)
	return b.launchRecipe(recipe, l)
}
