package cuda

import (
	"encoding/binary"
	"runtime"
	"slices"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Pack queues the copy of some spans, end to end.
func (b *Backend) Pack(spans []graph.Span, out *graph.Buffer) error {
	parts, start := make([]graph.Part, len(spans)), 0
	for i, s := range spans {
		parts[i] = graph.Part{Rows: 1, Columns: s.Bytes, From: graph.Layout{Buffer: s.Buffer, Offset: s.Start}, Across: 1, Start: start}
		start += s.Bytes
	}
	return b.Join(graph.Uint8, parts, out)
}

// The lengths of table that pack.cu is compiled for, and the size of its Piece.
const fewPieces, manyPieces, pieceBytes = 4, 48, 72

// Join queues pack.cu.
func (b *Backend) Join(d graph.DType, parts []graph.Part, out *graph.Buffer) error {
	defer runtime.KeepAlive(parts)
	defer runtime.KeepAlive(out)
	space := spareArgs.Get().(*driver.Args)
	defer spareArgs.Put(space)
	for some := range slices.Chunk(parts, manyPieces) {
		var room [manyPieces * (8 + pieceBytes)]byte
		length, recipe := manyPieces, Recipe{Name: "pack", Defines: "PIECES=48"}
		if len(some) <= fewPieces {
			length, recipe.Defines = fewPieces, "PIECES=4"
		}
		table, blocks := room[:length*(8+pieceBytes)], 0
		for i := range some {
			blocks += describe(table[8*i:], table[8*length+i*pieceBytes:], d, &some[i], out.Ptr, blocks)
		}
		l := line(blocks, threads)
		l.Args = *space
		l.Args.AddBits(uint64(len(some)), 4)
		l.Args.AddStruct(table, 8, 8*length)
		l.Args.AddPtr(out.Ptr)
		if err := b.launchRecipe(recipe, l); err != nil {
			return err
		}
	}
	return nil
}

// describe writes a Piece of pack.cu and its source, and returns how many blocks it needs.
func describe(source, piece []byte, d graph.DType, p *graph.Part, out driver.Ptr, firstBlock int) int {
	size, from, bits := d.Size(), 0, p.Bits
	if p.From.Buffer != nil {
		from = int(Address(p.From, d))
	}
	word := size
	if p.Across == 1 || from == 0 {
		all := 16 | from | int(out) | (p.Start|p.Pitch|p.Down|p.Columns)*size
		word = all & -all
	}
	for filled := 8 * size; filled < 64; filled *= 2 {
		bits = bits&(1<<filled-1) | bits<<filled
	}
	const bands = 8 // kBands in pack.cu
	per := word / size
	columns, band := p.Columns/per, ceil(p.Rows, bands)
	inBand := band * columns
	if p.Rows == 1 {
		band = ceil(columns, 32*bands) * 32 // so that all the bands are aligned alike
		inBand = band
	}
	binary.LittleEndian.PutUint64(source, uint64(from))
	for i, field := range [...]int{int(bits), p.Rows, columns, p.Down / per, p.Across, p.Start / per, p.Pitch / per, band, word | firstBlock<<32} {
		binary.LittleEndian.PutUint64(piece[8*i:], uint64(field))
	}
	return ceil(inBand, threads)
}
