package nn

import (
	"fmt"
	"math"

	"github.com/weft/weft/tensor"
)

// TransformerConfig is the sizes and settings of a Transformer.
type TransformerConfig struct {
	Symbols int // in the vocabulary
	Length  int // the most positions that it sees at once
	Width   int
	Heads   int // they must divide Width
	Layers  int
	Dropout float64      // after the embeddings, and on each branch before it is added
	DType   tensor.DType // BFloat16 or Float16 for mixed precision; Float32 if not set
}

// Transformer is a decoder that predicts each next symbol from those before it, in the manner of GPT-2: learnt
// positions, a norm before each branch, and GELU.
type Transformer struct {
	Symbols, Positions *Embedding
	Dropout            *Dropout
	Blocks             []*Block
	Norm               Layer
	Head               *Linear
	DType              tensor.DType // it may be changed at any time, since the parameters stay in Float32
}

// Attender is a layer that can continue a sequence from a cache, as SelfAttention and LatentAttention can.
type Attender interface {
	Layer
	Extend(x *tensor.Tensor, cache *Cache) *tensor.Tensor
}

// Block is one layer of a Transformer: x += Attention(AttentionNorm(x)), and then x += Feed(FeedNorm(x)). Replace its
// parts to try others, before making an optimiser.
type Block struct {
	AttentionNorm Layer
	Attention     Attender
	FeedNorm      Layer
	Feed          Layer
	Dropout       *Dropout
}

// NewTransformer returns a model on the default device. Its weights are normal with deviation 0.02, and smaller where a
// branch ends, so that the sum of all branches starts at the same scale for any depth.
func NewTransformer(c TransformerConfig) *Transformer {
	const deviation = 0.02
	if min(c.Symbols, c.Length, c.Width, c.Heads, c.Layers) < 1 {
		fail("NewTransformer", "%+v: Symbols, Length, Width, Heads and Layers must each be at least 1", c)
	}
	redraw := func(l *Linear, deviation float64) *Linear {
		l.Weight.Set(Normal(deviation, l.Weight.Shape()...))
		return l
	}
	t := &Transformer{
		Symbols:   &Embedding{Normal(deviation, c.Symbols, c.Width).RequireGrad()},
		Positions: &Embedding{Normal(deviation, c.Length, c.Width).RequireGrad()},
		Dropout:   NewDropout(c.Dropout),
		Norm:      NewLayerNorm(c.Width),
		Head:      &Linear{Weight: Normal(deviation, c.Width, c.Symbols).RequireGrad()},
		DType:     c.DType,
	}
	if !t.DType.IsFloat() {
		t.DType = tensor.Float32
	}
	ending := deviation / math.Sqrt(float64(2*c.Layers))
	for range c.Layers {
		attention := NewSelfAttention(c.Width, c.Heads, Heads{Causal: true})
		redraw(attention.In, deviation)
		redraw(attention.Out, ending)
		feed := Sequential{redraw(NewLinear(c.Width, 4*c.Width), deviation), GELU(), redraw(NewLinear(4*c.Width, c.Width), ending)}
		t.Blocks = append(t.Blocks, &Block{NewLayerNorm(c.Width), attention, NewLayerNorm(c.Width), feed, t.Dropout})
	}
	return t
}

// Forward maps [… length width] to the same shape.
func (b *Block) Forward(x *tensor.Tensor) *tensor.Tensor { return b.around(x, b.Attention.Forward) }

// Extend is Forward for positions that follow those in the cache.
func (b *Block) Extend(x *tensor.Tensor, cache *Cache) *tensor.Tensor {
	return b.around(x, func(x *tensor.Tensor) *tensor.Tensor { return b.Attention.Extend(x, cache) })
}

func (b *Block) around(x *tensor.Tensor, attend func(*tensor.Tensor) *tensor.Tensor) *tensor.Tensor {
	x = x.Add(b.Dropout.Forward(attend(b.AttentionNorm.Forward(x))))
	return x.Add(b.Dropout.Forward(b.Feed.Forward(b.FeedNorm.Forward(x))))
}

// Parameters returns those of every part.
func (b *Block) Parameters() []*tensor.Tensor { return ParametersOf(b) }

// embed returns the vectors of symbols that start at a position.
func (t *Transformer) embed(symbols *tensor.Tensor, first int) *tensor.Tensor {
	tensor.Watch(&t.DType)
	most := t.Positions.Weight.Dim(0)
	if symbols.Rank() == 0 || symbols.Dim(-1) == 0 || first+symbols.Dim(-1) > most {
		fail("Transformer", "symbols of shape %v from position %d: they must be [… length], within the model's Length of %d", symbols.Shape(), first, most)
	}
	positions := leading(t.Positions.Weight, 0, first+symbols.Dim(-1))
	if first > 0 {
		positions = positions.Slice(0, first, positions.Dim(0))
	}
	return t.Dropout.Forward(t.Symbols.Forward(symbols).Add(positions)).As(t.DType)
}

// Forward maps symbols, [… length], to the logits of the symbol after each, [… length symbols].
func (t *Transformer) Forward(symbols *tensor.Tensor) *tensor.Tensor {
	x := t.embed(symbols, 0)
	for _, b := range t.Blocks {
		x = b.Forward(x)
	}
	return t.Head.Forward(t.Norm.Forward(x))
}

// Extend is Forward for symbols that follow those in the caches, of which there is one for each block.
func (t *Transformer) Extend(symbols *tensor.Tensor, caches []Cache) *tensor.Tensor {
	if len(caches) != len(t.Blocks) || len(caches) == 0 {
		fail("Extend", "%d caches for %d blocks; start with make([]nn.Cache, len(model.Blocks))", len(caches), len(t.Blocks))
	}
	x := t.embed(symbols, caches[0].Len())
	for i, b := range t.Blocks {
		x = b.Extend(x, &caches[i])
	}
	return t.Head.Forward(t.Norm.Forward(x))
}

// Parameters returns those of every part.
func (t *Transformer) Parameters() []*tensor.Tensor { return ParametersOf(t) }

func (t *Transformer) String() string {
	return fmt.Sprintf("Transformer(%d symbols, length %d, width %d, %d layers, %d parameters)",
		t.Symbols.Weight.Dim(0), t.Positions.Weight.Dim(0), t.Symbols.Weight.Dim(1), len(t.Blocks), Count(t))
}
