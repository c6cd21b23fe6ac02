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
	// The keys are split into no more than maxSplits spans, of at least minSpan.
	maxSplits, minSpan = 64, 256
	// A block takes as long to start and finish as to read so many keys, and so does the kernel that joins the splits.
	startKeys = 128
)

// decodes reports whether the keys are to be split among blocks, which keep nothing for a gradient.
func (b *Backend) decodes(a *graph.Attention) bool {
	if a.Queries > maxDecodeQueries {
		return !a.Recorded && b.onTensorCores(a) && tooFewQueries(a)
	}
	return !a.Recorded && a.DType != graph.Float64 && a.Size*a.DType.Size() <= decodeBytes
}

// decoder is one of the two kernels that split the keys.
type decoder struct {
	Recipe
	size, rows int // of a Part, and of a block
	wave       int // the blocks that keep a card busy
}

func (b *Backend) decoder(a *attention) decoder {
	card := b.Device.Properties()
	if b.onTensorCores(a.Attention) {
		tile := 64
		if a.Size*a.DType.Size() > 256 {
			tile = 32
		}
		slots := min(3, card.SharedPerBlockOptIn/a.slotBytes(tile))
		return decoder{a.streaming("attention_decode_mma", tile, slots), a.streamedSize(), 16, card.Multiprocessors}
	}
	size := lanes(max(a.Size, 32), decodeBytes)
	rows := lanes(a.Heads/a.Groups*a.Queries, min(4, decodeBytes/(size*a.DType.Size())))
	defines := "SIZE=" + strconv.Itoa(size) + " ROWS=" + strconv.Itoa(rows)
	return decoder{Recipe{Name: "attention_decode", Element: a.DType, Defines: defines}, size, rows, 8 * card.Multiprocessors}
}

// span returns how many of the keys each block should take, when so many blocks take each key.
func (d decoder) span(blocks, keys int) int {
	// Blocks run in waves. Two thirds of a wave can use all of the memory's speed, and fewer finish no sooner.
	cost := func(span int) int {
		all := blocks * ceil(keys, span)
		waves := ceil(all, d.wave)
		return max(all, waves*d.wave-d.wave/3)*span + (waves+flag(span < keys))*d.wave*startKeys
	}
	best, least := keys, cost(keys)
	for splits := 2; splits <= min(maxSplits, ceil(keys, minSpan)); splits++ {
		span := max(minSpan, 64*ceil(keys, 64*splits)) // whole tiles
		if c := cost(span); c < least {
			best, least = span, c
		}
	}
	return best
}

func (b *Backend) decode(a *attention) error {
	d := b.decoder(a)
	blocks := a.Batch * a.Groups * ceil(a.Heads/a.Groups*a.Queries, d.rows)
	span := d.span(blocks, a.Keys)
	splits := ceil(a.Keys, span)

	run := func(r Recipe, l driver.Launch, count int, parts driver.Ptr) error {
		l.Args = a.arguments()
		l.Args.AddBits(uint64(count), 4)
		l.Args.AddPtr(parts)
		return b.launchRecipe(r, l)
	}
	l := line(blocks, 128)
	if l.Grid.Y = splits; splits == 1 {
		return run(d.Recipe, l, span, 0)
	}
	queries := a.Batch * a.Heads * a.Queries
	parts, err := b.borrow(queries * splits * 4 * (2 + d.size))
	if err != nil {
		return err
	}
	if err = run(d.Recipe, l, span, parts.ptr); err == nil {
		join := Recipe{Name: "attention_join", Element: a.DType, Defines: "SIZE=" + strconv.Itoa(d.size)}
		err = run(join, line(queries, a.Size), splits, parts.ptr)
	}
	return errors.Join(err, b.giveBack(parts))
}
