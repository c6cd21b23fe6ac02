package cpu

import (
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// grid cuts a matrix into blocks: several short rows together, or a long row in parts.
type grid struct{ rows, width, together, parts int }

func gridOf(rows, width int) grid {
	together := max(1, block/width)
	if together > simd.Granule {
		together &^= simd.Granule - 1 // so that the block is whole vectors
	}
	return grid{rows, width, together, ceil(width, block)}
}

func (g grid) blocks() int { return ceil(g.rows, g.together) * g.parts }

// block returns where the numbered block starts, and its size.
func (g grid) block(i int) (row, part, height, length int) {
	switch {
	case g.rows == 1: // a division takes as long as a simple op does
		part = i
	case g.parts == 1:
		row = i * g.together
	default:
		row, part = i/g.parts, i%g.parts
	}
	return row, part, min(g.together, g.rows-row), g.length(part)
}

func (g grid) length(part int) int { return min(block, g.width-part*block) }

func (g grid) span(row, part, height, length int) span {
	return span{row*g.width + part*block, 1, height * length}
}

// mapRows runs a kernel that has no folds.
func mapRows(k *graph.Kernel) error {
	total, width := graph.Count(k.Sizes), last(k.Sizes)
	if total <= block && len(k.Carries) == 0 {
		alone(k, func(m *machine, _ int) { m.run(span{0, 1, total}) })
		return nil
	}
	if len(k.Carries) > 0 {
		// A block of a loop may take long, so there should be enough for every core.
		size := min(block, roundUp(ceil(total, workers(cost(k))), 8*simd.Granule))
		return inBlocks(k, ceil(total, size), taskSize, func(m *machine, i int) { m.run(span{i * size, 1, min(size, total-i*size)}) })
	}
	g := gridOf(total/width, width)
	return inBlocks(k, g.blocks(), block, func(m *machine, i int) {
		if g.rows > 1 {
			m.owned = g.span(g.block(m.lastPiece)).start
		}
		m.run(g.span(g.block(i)))
	})
}

// mapTiles runs a kernel in which some load follows memory down the columns. Its blocks are rectangles, and so are its
// tasks, so that both ways use the lines and pages that they fetch.
func mapTiles(k *graph.Kernel) error {
	const side, tall, wide = 16, 8, 4 // a block's rows, and a task's blocks
	total, height, width := graph.Count(k.Sizes), k.Sizes[k.Rank-2], last(k.Sizes)
	if width <= block/side || height*width <= block {
		return mapRows(k)
	}
	rows := min(height, side)
	length := block / rows &^ (simd.Granule - 1)
	down, across := ceil(height, tall*rows), ceil(width, wide*length)
	return inBlocks(k, total/(height*width)*down*across, min(height, tall*rows)*min(width, wide*length), func(m *machine, i int) {
		first, top, left := i/(down*across)*height*width, i/across%down*tall*rows, i%across*wide*length
		var at span // each tile is run only once the next has been asked for
		for row := top; row < min(top+tall*rows, height); row += rows {
			for column := left; column < min(left+wide*length, width); column += length {
				next := span{first + row*width + column, min(rows, height-row), min(length, width-column)}
				if m.prefetchTile(next); at.rows > 0 {
					m.run(at)
				}
				at = next
			}
		}
		m.run(at)
	})
}
