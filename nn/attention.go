package nn

import (
	"cmp"
	"fmt"
	"math"

	"github.com/weft/weft/tensor"
)

// Heads is the settings of SelfAttention.
type Heads struct {
	Causal bool // a position sees only itself and those before it
	Groups int  // how many heads of keys and values the heads of queries share; 0 means that each has its own
}

// SelfAttention is multi-head attention of a sequence on itself.
type SelfAttention struct {
	In  *Linear // to the heads of the queries, then of the keys, then of the values
	Out *Linear // from the joined heads

	heads, groups int
	attend        tensor.Attend
}

// NewSelfAttention returns a Float32 layer on the default device, whose heads have size width/heads.
func NewSelfAttention(width, heads int, settings Heads) *SelfAttention {
	const op = "NewSelfAttention"
	size, groups := headSize(op, width, heads), cmp.Or(settings.Groups, heads)
	if groups < 1 || heads%groups != 0 {
		fail(op, "%d heads cannot share %d groups of keys and values evenly", heads, groups)
	}
	return &SelfAttention{
		In: projection(width, (heads+2*groups)*size), Out: projection(width, width),
		heads: heads, groups: groups, attend: tensor.Attend{Causal: settings.Causal},
	}
}

// projection returns a Linear layer that keeps its input's variance. NewLinear doubles it, for a ReLU to halve, and the
// scores would start with four times the variance that their scale is meant for.
func projection(inputs, outputs int) *Linear {
	l := NewLinear(inputs, outputs)
	l.Weight.Set(l.Weight.Mul(math.Sqrt2 / 2))
	return l
}

func headSize(op string, width, heads int) int {
	if width < 1 || heads < 1 || width%heads != 0 {
		fail(op, "width %d and %d heads: both must be at least 1, and the heads must divide the width", width, heads)
	}
	return width / heads
}

// splitHeads turns [… length heads·size] into [… length heads size].
func splitHeads(op string, x *tensor.Tensor, heads int) *tensor.Tensor {
	shape := x.Shape()
	last := len(shape) - 1
	if last < 1 {
		fail(op, "the input has one axis; it must be [… length width]")
	}
	return x.Reshape(append(shape[:last], heads, shape[last]/heads)...)
}

// joinHeads undoes splitHeads.
func joinHeads(x *tensor.Tensor) *tensor.Tensor {
	shape := x.Shape()
	return x.Reshape(append(shape[:len(shape)-2], x.Dim(-2)*x.Dim(-1))...)
}

func (a *SelfAttention) project(x *tensor.Tensor) *tensor.Tensor {
	return splitHeads("SelfAttention", a.In.Forward(x), a.heads+2*a.groups)
}

// Forward maps [… length width] to the same shape.
func (a *SelfAttention) Forward(x *tensor.Tensor) *tensor.Tensor {
	return a.Out.Forward(joinHeads(a.project(x).SelfAttention(a.heads, a.attend)))
}

// Extend is Forward for positions that follow those in the cache, to which it adds their keys and values. Mark x with
// Inference unless gradients are to pass through the cache.
func (a *SelfAttention) Extend(x *tensor.Tensor, cache *Cache) *tensor.Tensor {
	fresh := a.project(x).Transpose(-3, -2).Split(-3, a.heads, 2*a.groups)
	held := cache.Append(fresh[1]).Chunk(-3, 2)
	return a.Out.Forward(joinHeads(fresh[0].Attention(held[0], held[1], a.attend).Transpose(-3, -2)))
}

// Parameters returns those of In and Out.
func (a *SelfAttention) Parameters() []*tensor.Tensor { return ParametersOf(a) }

func (a *SelfAttention) String() string {
	return fmt.Sprintf("SelfAttention(%d, %d)", a.Out.Weight.Dim(0), a.heads)
}
