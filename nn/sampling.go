package nn

import (
	"math"

	"github.com/weft/weft/tensor"
)

// Sampling is how a symbol is chosen from logits.
type Sampling struct {
	Temperature float64           // 1 follows the model, less is more cautious, and 0 takes the likeliest
	TopK        int               // if not 0, only so many of the likeliest may be chosen
	TopP        float64           // if not 0, only the fewest of the likeliest whose probabilities add up to this
	Generator   *tensor.Generator // nil for the one that tensor.Seed sets; your own leaves training's draws as they were
}

// Choose maps logits, [… symbols], to an Int64 choice for each row, […]. Symbols that tie at a cut-off all stay.
func (s Sampling) Choose(logits *tensor.Tensor) *tensor.Tensor {
	switch {
	case !(s.Temperature >= 0) || math.IsInf(s.Temperature, 0) || s.TopK < 0 || !(s.TopP >= 0 && s.TopP <= 1):
		fail("Sampling", "Temperature %v, TopK %d and TopP %v: none may be negative, and TopP is at most 1", s.Temperature, s.TopK, s.TopP)
	case s.Temperature == 0 && (s.TopK > 1 || s.TopP > 0):
		fail("Sampling", "a Temperature of 0 always takes the likeliest symbol, so TopK and TopP would do nothing; try 1")
	case s.Temperature == 0:
		return logits.ArgMax(-1)
	}
	x := widened(logits.Detach()).Div(s.Temperature)
	if s.TopK > 0 && s.TopK < x.Dim(-1) {
		best, _ := x.TopK(-1, s.TopK)
		x = x.MaskedFill(x.Lt(best.Min(-1).Unsqueeze(-1)), math.Inf(-1))
	}
	if s.TopP > 0 && s.TopP < 1 {
		falling := x.Sort(-1).Flip(-1)
		p := falling.Softmax(-1)
		least := falling.MaskedFill(p.CumSum(-1).Sub(p).Ge(s.TopP), math.Inf(1)).Min(-1)
		x = x.MaskedFill(x.Lt(least.Unsqueeze(-1)), math.Inf(-1))
	}
	// With Gumbel noise added, each logit is the greatest with just its softmax probability. Nothing waits for the device.
	noise := tensor.On(x.Device()).From(s.Generator).Rand(x.Shape()...).Log().Neg().Log()
	return x.Sub(noise).Eval().ArgMax(-1)
}

// Generate returns n symbols that continue a prompt, [… length], as [… n]. Each costs one position's work, since the
// keys and values before it are cached. When the model's Length is used up, it starts again from the latter half.
func (t *Transformer) Generate(prompt *tensor.Tensor, n int, s Sampling) *tensor.Tensor {
	if prompt.Rank() == 0 || prompt.Dim(-1) == 0 || prompt.DType().IsFloat() || n < 0 {
		fail("Generate", "%d symbols after a prompt of shape %v and type %v: it needs at least one integer to go on from", n, prompt.Shape(), prompt.DType())
	}
	wide := *t
	if wide.DType != tensor.Float64 {
		wide.DType = tensor.Float32 // rounding every weight for each symbol would cost more than the products
	}
	most, given := t.Positions.Weight.Dim(0), prompt.Dim(-1)
	text, caches, unseen := prompt.Detach().As(tensor.Int64), make([]Cache, len(t.Blocks)), min(given, most)
	for end := given; end < given+n; end++ {
		if caches[0].Len()+unseen > most {
			caches, unseen = make([]Cache, len(t.Blocks)), (most+1)/2
		}
		logits := wide.Extend(text.Slice(-1, end-unseen, end).Inference(), caches)
		text, unseen = text.Append(-1, s.Choose(logits.Index(-2, -1)).Detach().Unsqueeze(-1)), 1
	}
	return text.Slice(-1, given, given+n)
}
