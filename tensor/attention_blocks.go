package tensor

import (
	"math"

	"github.com/weft/weft/tensor/internal/graph"
)

// Attention's composed form, for any device, type and size. It takes a block of queries at a time, so only that
// block's scores exist at once, and the gradient computes them again.

// A block has as many queries as give blockScores scores, but at least blockQueries, which keeps its products efficient.
const (
	blockScores  = 1 << 22
	blockQueries = 64
)

// queryBlock is the queries from start up to stop, of every head.
type queryBlock struct {
	start, stop int
	seen        int     // how many keys the last of them sees
	q, k, v     *Tensor // grouped: the queries, and the keys and values seen
	weights     *Tensor
}

// grouped returns [batch heads length size] as [batch·groups rows size], widened. The heads that share keys become
// rows of one matrix, so that the keys are not repeated.
func grouped(x value, groups int) *Tensor {
	s := x.Shape
	return x.widen().reshape([]int{s[0] * groups, s[1] / groups * s[2], s[3]}).tensor()
}

// ungrouped undoes grouped for so many positions of a value, and returns them as [batch length heads size].
func ungrouped(x *Tensor, like value, length int) *Tensor {
	return x.Reshape(like.Shape[0], like.Shape[1], length, x.Dim(2)).Transpose(1, 2).As(DType(like.DType))
}

// eachBlock visits at least one block, which may be empty.
func (a attention) eachBlock(q, k, v value, visit func(queryBlock)) {
	groups, queries, keys := k.Shape[1], q.Shape[2], k.Shape[2]
	allKeys, allValues := grouped(k, groups).Eval(), grouped(v, groups).Eval()
	step := max(blockQueries, blockScores/max(q.Shape[0]*q.Shape[1]*keys, 1))
	for start := 0; start == 0 || start < queries; start += step {
		b := queryBlock{start: start, stop: min(start+step, queries), seen: keys}
		if a.Causal {
			b.seen -= queries - b.stop
		}
		b.q, b.k, b.v = grouped(q.slice(2, b.start, b.stop), groups), allKeys.Slice(1, 0, b.seen), allValues.Slice(1, 0, b.seen)
		scores := b.q.MatMul(b.k.T()).Mul(a.Scale)
		if rows := b.stop - b.start; a.Causal && rows > 1 {
			count := func(shape ...int) *Tensor { return fresh(graph.Counting(q.Backend, shape)) }
			last := count(b.q.Dim(1), 1).Mod(rows).Add(b.seen - rows).Eval()
			scores = Where(count(b.seen).Gt(last), math.Inf(-1), scores)
		}
		b.weights = scores.Softmax(-1).Eval()
		visit(b)
	}
}

func (a attention) composed(q, k, v value) value {
	var parts []*Tensor
	a.eachBlock(q, k, v, func(b queryBlock) {
		parts = append(parts, ungrouped(b.weights.MatMul(b.v), q, b.stop-b.start))
	})
	return swapHeads(Concat(1, parts...).value)
}

// composedGradients returns the inputs' gradients, given the result's. They have a history if any operand has.
func (a attention) composedGradients(in []value, grad value) []value {
	q, k, v := a.operands(in)
	groups, keys := k.Shape[1], k.Shape[2]
	var dq []*Tensor
	var dk, dv *Tensor
	add := func(total, part *Tensor) *Tensor {
		if total == nil {
			return part
		}
		return total.Pad(1, 0, part.Dim(1)-total.Dim(1)).Add(part).Eval() // a later block sees at least as many keys
	}
	a.eachBlock(q, k, v, func(b queryBlock) {
		g := grouped(grad.slice(2, b.start, b.stop), groups)
		dWeights := g.MatMul(b.v.T())
		dScores := dWeights.Sub(dWeights.Mul(b.weights).Sum(2).Unsqueeze(2)).Mul(b.weights).Mul(a.Scale)
		dq = append(dq, ungrouped(dScores.MatMul(b.k), q, b.stop-b.start))
		dk, dv = add(dk, dScores.T().MatMul(b.q)), add(dv, b.weights.T().MatMul(g))
	})
	grads := []*Tensor{Concat(1, dq...), ungrouped(dk, k, keys), ungrouped(dv, v, keys)}
	if a.packedHeads > 0 {
		return []value{Concat(2, grads...).value}
	}
	return []value{swapHeads(grads[0].value), swapHeads(grads[1].value), swapHeads(grads[2].value)}
}
