package nn

import (
	"fmt"
	"math"

	"github.com/weft/weft/tensor"
)

// LatentAttention is causal multi-head attention whose keys and values are all linear maps of one short vector for each
// position, the latent. Its cache holds only that: latent numbers a position, however many heads there are, where
// SelfAttention's holds twice the width.
type LatentAttention struct {
	Query        *Linear        // to the heads of the queries
	Down         *Linear        // to the latent
	Keys, Values *tensor.Tensor `nn:"saved"` // [latent width]: from the latent to the heads of each
	Out          *Linear        // from the joined heads

	heads int
}

// NewLatentAttention returns a Float32 layer on the default device, whose heads have size width/heads.
func NewLatentAttention(width, heads, latent int) *LatentAttention {
	const op = "NewLatentAttention"
	if headSize(op, width, heads); latent < 1 {
		fail(op, "the latent has size %d; it must be at least 1", latent)
	}
	return &LatentAttention{
		Query: projection(width, width), Down: projection(width, latent),
		Keys: projection(latent, width).Weight, Values: projection(latent, width).Weight,
		Out: projection(width, width), heads: heads,
	}
}

// byHead turns [… length heads·size] into [… heads length size].
func (a *LatentAttention) byHead(x *tensor.Tensor) *tensor.Tensor {
	return splitHeads("LatentAttention", x, a.heads).Transpose(-3, -2)
}

// Forward maps [… length width] to the same shape.
func (a *LatentAttention) Forward(x *tensor.Tensor) *tensor.Tensor {
	return a.expanded(a.byHead(a.Query.Forward(x)), a.Down.Forward(x))
}

// expanded attends with every head's keys and values, made from the latent. With many queries that is the less work.
func (a *LatentAttention) expanded(q, latent *tensor.Tensor) *tensor.Tensor {
	k, v := a.byHead(latent.MatMul(matching(a.Keys, q))), a.byHead(latent.MatMul(matching(a.Values, q)))
	return a.Out.Forward(joinHeads(q.Attention(k, v, tensor.Attend{Causal: true}).Transpose(-3, -2)))
}

// Extend is Forward for positions that follow those in the cache, to which it adds their latents. Mark x with
// Inference unless gradients are to pass through the cache.
//
// It makes no keys or values for the cached positions. For a latent c, q·(c·Keys) is (q·Keysᵀ)·c, and a weighted sum
// of c·Values is the weighted sum of c, times Values. So every head attends to the latent itself.
func (a *LatentAttention) Extend(x *tensor.Tensor, cache *Cache) *tensor.Tensor {
	q, latent := a.byHead(a.Query.Forward(x)), a.Down.Forward(x)
	held := cache.Append(latent.Unsqueeze(-3))
	if cache.Len() == x.Dim(-2) { // a prompt
		return a.expanded(q, latent)
	}
	settings := tensor.Attend{Causal: true, Scale: 1 / math.Sqrt(float64(q.Dim(-1)))}
	mixed := perHead(q, a.byHead(matching(a.Keys, q)).T()).Attention(held, held, settings)
	return a.Out.Forward(joinHeads(perHead(mixed, a.byHead(matching(a.Values, q))).Transpose(-3, -2)))
}

// perHead multiplies [… heads length n] by [heads n m]. Broadcasting would copy the matrices for each sequence, so the
// heads go first and the sequences become rows.
func perHead(x, matrices *tensor.Tensor) *tensor.Tensor {
	x = x.Transpose(0, -3)
	shape := x.Shape()
	y := x.Reshape(shape[0], x.Len()/shape[0]/x.Dim(-1), x.Dim(-1)).MatMul(matrices)
	shape[len(shape)-1] = y.Dim(2)
	return y.Reshape(shape...).Transpose(0, -3)
}

// Parameters returns those of all five maps.
func (a *LatentAttention) Parameters() []*tensor.Tensor { return ParametersOf(a) }

func (a *LatentAttention) String() string {
	return fmt.Sprintf("LatentAttention(%d, %d, %d)", a.Keys.Dim(1), a.heads, a.Keys.Dim(0))
}
