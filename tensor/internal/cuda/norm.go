package cuda

import (
	"fmt"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// LongestNorm is the longest row that fits in a block's registers.
func (*Backend) LongestNorm() int { return 1024 * perThread }

// normBlock returns the block of norm.cuh: the lanes of a row, by rows.
func normBlock(length int) driver.Dim {
	x := max(lanes(ceil(length, perThread), 1024), lanes(ceil(length, 4), 32))
	return driver.Dim{X: x, Y: max(1, threads/x), Z: 1}
}

func normRecipe(name string, n *graph.Norm, block driver.Dim, operands []*graph.Node) Recipe {
	_, length := n.Rows()
	return Recipe{Name: name, Element: n.In.DType, Defines: fmt.Sprintf("LANES=%d ROWS=%d QUADS=%d ALIGNED=%d CENTRED=%t",
		block.X, block.Y, ceil(length, 4*block.X), wholeQuads(length, operands...), n.Centred)}
}

// Norm queues a layer norm or an RMS norm.
func (b *Backend) Norm(n *graph.Norm) error {
	rows, length := n.Rows()
	operands := []*graph.Node{n.In, nil, n.Weight, n.Bias, nil, n.Out, n.Moments}
	if n.Terms[0] != nil {
		operands[0], operands[1], operands[4] = n.Terms[0], n.Terms[1], n.In
	}
	l := driver.Launch{Block: normBlock(length)}
	l.Grid = driver.Dim{X: ceil(rows, l.Block.Y), Y: 1, Z: 1}
	l.Args.AddBits(uint64(rows), 8)
	l.Args.AddBits(uint64(length), 4)
	addReal(&l.Args, n.In.DType, n.Epsilon)
	return b.launchOn(normRecipe("norm_rows", n, l.Block, operands), l, operands...)
}

// NormPartials is the backward kernel's blocks: as many as the card runs at once.
func (b *Backend) NormPartials(n *graph.Norm) int {
	rows, length := n.Rows()
	block := normBlock(length)
	return min(ceil(rows, block.Y), max(1, 2*threads/(block.X*block.Y))*b.Device.Properties().Multiprocessors)
}

// NormBack queues a norm's gradients.
func (b *Backend) NormBack(n *graph.Norm, g *graph.NormGrads) error {
	rows, length := n.Rows()
	operands := []*graph.Node{n.In, g.Out, g.Earlier, n.Weight, n.Moments, g.In, g.Weight, g.Bias}
	l := driver.Launch{Grid: driver.Dim{X: b.NormPartials(n), Y: 1, Z: 1}, Block: normBlock(length)}
	l.Args.AddBits(uint64(rows), 8)
	l.Args.AddBits(uint64(length), 4)
	return b.launchOn(normRecipe("norm_rows_back", n, l.Block, operands), l, operands...)
}
