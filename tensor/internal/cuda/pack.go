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
	const pieces, blockBytes = 48, 16384 // kPieces and kBlockBytes in pack.cu
	defer runtime.KeepAlive(spans)
	defer runtime.KeepAlive(out)
	start := 0
	for some := range slices.Chunk(spans, pieces) {
		var table [pieces * 32]byte
		filled, blocks := table[:0], 0
		for _, s := range some {
			for _, word := range [...]int{int(s.Buffer.Ptr) + s.Start, start, s.Bytes, blocks} {
				filled = binary.LittleEndian.AppendUint64(filled, uint64(word))
			}
			start, blocks = start+s.Bytes, blocks+ceil(s.Bytes, blockBytes)
		}
		l := line(blocks, threads)
		l.Args = driver.Args{Data: make([]byte, 0, len(table)+16), Offsets: make([]int, 0, 3)}
		l.Args.AddBits(uint64(len(some)), 4)
		l.Args.Add(table[:], 8)
		l.Args.AddPtr(out.Ptr)
		if err := b.launchRecipe(Recipe{Name: "pack"}, l); err != nil {
			return err
		}
	}
	return nil
}
