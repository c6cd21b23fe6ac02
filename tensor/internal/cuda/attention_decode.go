package cuda

import (
	"errors"
	"strconv"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

const (
	maxDecodeQueries = 4
	// A lane of attention_decode.cu has registers for four loads of 16 bytes, of one query or shared among several.
	decodeBytes = 4 * 32 * 16
	// The keys are split until there are so many blocks, but into no more than maxSplits, of at least minSpan keys.
	decodeBlocks, maxSplits, minSpan = 1024, 64, 256
)

// decodes reports whether attention_decode.cu takes a. It keeps nothing for a gradient.
func decodes(a *graph.Attention) bool {
	return !a.Recorded && a.Queries <= maxDecodeQueries && a.DType != graph.Float64 && a.Size*a.DType.Size() <= decodeBytes
}

func (b *Backend) decode(a *attention) error {
	size := lanes(max(a.Size, 32), decodeBytes)
	rows := a.Heads / a.Groups * a.Queries
	together := lanes(rows, min(4, decodeBytes/(size*a.DType.Size())))
	blocks := a.Batch * a.Groups * ceil(rows, together)
	span := ceil(a.Keys, minSpan*min(ceil(decodeBlocks, blocks), maxSplits)) * minSpan
	splits := ceil(a.Keys, span)

	run := func(name, defines string, grid driver.Dim, threads, count int, parts driver.Ptr) error {
		l := driver.Launch{Grid: grid, Block: driver.Dim{X: threads, Y: 1, Z: 1}, Args: a.arguments()}
		l.Args.AddBits(uint64(count), 4)
		l.Args.AddPtr(parts)
		return b.launchRecipe(Recipe{Name: name, Element: a.DType, Defines: "SIZE=" + strconv.Itoa(size) + defines}, l)
	}
	split := func(parts driver.Ptr) error {
		return run("attention_decode", " ROWS="+strconv.Itoa(together), driver.Dim{X: blocks, Y: splits, Z: 1}, 128, span, parts)
	}
	if splits == 1 {
		return split(0)
	}
	queries := a.Batch * a.Heads * a.Queries
	parts, err := b.borrow(queries * splits * 4 * (2 + size))
	if err != nil {
		return err
	}
	if err = split(parts.ptr); err == nil {
		err = run("attention_join", "", driver.Dim{X: queries, Y: 1, Z: 1}, a.Size, splits, parts.ptr)
	}
	return errors.Join(err, b.giveBack(parts))
}
