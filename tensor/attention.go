package tensor

import (
	"math"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Attend is the settings of Attention. With the zero value every query sees every key.
type Attend struct {
	// Causal hides from each query the keys that come after it. The last query lines up with the last key, so new
	// queries see all of a cache that comes before them.
	Causal bool
	// Scale multiplies the scores. Zero means 1/√size.
	Scale float64
}

// Attention returns Softmax(Scale · t·keysᵀ)·values for each head, in memory that is linear in the lengths.
//
// t holds the queries, [… heads queries size]. keys is [… groups length size] and values [… groups length valueSize],
// where groups divides heads: so many neighbouring heads share their keys and values. Matrices are one head. The
// result is [… heads queries valueSize], stored so that Transpose(-3, -2) and a Reshape join its heads without a copy.
func (t *Tensor) Attention(keys, values *Tensor, settings Attend) *Tensor {
	const op = "Attention"
	in := []value{t.capture(op), keys.capture(op), values.capture(op)}
	q, k, v := in[0].Shape, in[1].Shape, in[2].Shape
	rank := len(q)
	lead := max(rank-3, 0)
	switch {
	case rank < 2 || len(k) != rank || len(v) != rank:
		fail(op, "queries %v, keys %v and values %v must have as many axes, and at least two: [… heads length size]", q, k, v)
	case q[rank-1] != k[rank-1]:
		fail(op, "queries %v and keys %v differ in size, their last axis", q, k)
	case !slices.Equal(k[:rank-1], v[:rank-1]):
		fail(op, "keys %v and values %v may differ only in their last axis", k, v)
	case !slices.Equal(q[:lead], k[:lead]):
		fail(op, "queries %v and keys %v differ in their batch, the axes before [heads length size]", q, k)
	case rank > 2 && (k[lead] == 0 || q[lead]%k[lead] != 0):
		fail(op, "queries %v and keys %v: %d heads cannot share %d evenly; the axes are [… heads length size]", q, k, q[lead], k[lead])
	}
	dtype := floatType(promote(in[0].DType, promote(in[1].DType, in[2].DType)))
	for i, x := range in {
		sameDevice(op, in[0].Node, x.Node)
		in[i] = x.cast(dtype).reshape([]int{graph.Count(q[:lead]), graph.Count(x.Shape[lead : rank-2]), x.Shape[rank-2], x.Shape[rank-1]})
	}
	return attention{Attend: settings, op: op}.apply(in).reshape(resized(q, rank-1, v[rank-1])).tensor()
}

// SelfAttention is Attention on one projection, t, of shape [… length heads+2·groups size]: at each position the
// queries' heads, then the keys', then the values'. It returns [… length heads size]. On slices of t, Attention would
// give three gradients to be padded and added; here the kernels write t's gradient whole.
func (t *Tensor) SelfAttention(heads int, settings Attend) *Tensor {
	const op = "SelfAttention"
	x := t.capture(op)
	shape, lead := x.Shape, len(x.Shape)-3
	if lead < 0 {
		fail(op, "shape %v is not [… length heads+2·groups size]", shape)
	}
	if rest := shape[lead+1] - heads; heads < 1 || rest < 2 || rest%2 != 0 || heads%(rest/2) != 0 {
		fail(op, "shape %v for %d heads: the axis before the last must hold those, then the keys' and as many values', whose number divides %[2]d", shape, heads)
	}
	x = x.cast(floatType(x.DType)).reshape(append([]int{graph.Count(shape[:lead])}, shape[lead:]...))
	out := attention{Attend: settings, op: op, packedHeads: heads}.apply([]value{x})
	return swapHeads(out).reshape(resized(shape, lead+1, heads)).tensor()
}

// attention is one use of the op. Its inputs are the queries, keys and values, each [batch heads length size], or one
// [batch length heads size] that holds them all.
type attention struct {
	Attend
	op          string
	packedHeads int // how many heads of the one input are queries
}

// swapHeads exchanges the axes of heads and positions.
func swapHeads(x value) value { return x.permute([]int{0, 2, 1, 3}) }

// operands returns the queries, keys and values among the inputs, or their places among the inputs' gradients.
func (a attention) operands(in []value) (q, k, v value) {
	if a.packedHeads == 0 {
		return in[0], in[1], in[2]
	}
	all := swapHeads(in[0])
	middle := (a.packedHeads + all.Shape[1]) / 2
	return all.slice(1, 0, a.packedHeads), all.slice(1, a.packedHeads, middle), all.slice(1, middle, all.Shape[1])
}

// bare evaluates values and returns them without their histories and modes.
func (a attention) bare(values []value) []value {
	plain, nodes := make([]value, len(values)), make([]*graph.Node, len(values))
	for i, v := range values {
		plain[i], nodes[i] = value{Node: v.Node}, v.Node
	}
	check(a.op, graph.Eval(nodes...))
	return plain
}

func (a attention) apply(in []value) value {
	q, k, v := a.operands(a.bare(in))
	queries, keys := q.Shape[2], k.Shape[2]
	switch {
	case !(a.Scale >= 0) || math.IsInf(a.Scale, 1):
		fail(a.op, "the scale is %v; it must be positive and finite, or 0 for 1/√size", a.Scale)
	case queries > 0 && keys == 0:
		fail(a.op, "there are no keys for the %d queries to see", queries)
	case a.Causal && queries > keys:
		fail(a.op, "%d causal queries for %d keys: the last query lines up with the last key, so the first would see none", queries, keys)
	case a.Scale == 0:
		a.Scale = 1 / math.Sqrt(float64(max(q.Shape[3], 1)))
	}
	recorded := modeOf(in)&inference == 0 && slices.ContainsFunc(in, func(x value) bool { return x.history != nil })
	fused, err := graph.Attend(q.Node, k.Node, v.Node, a.Causal, a.Scale, recorded, modeOf(in)&allowingTF32 != 0)
	check(a.op, err)
	var out *graph.Node
	if fused != nil {
		out = fused.Out
	} else {
		out = a.composed(q, k, v).Node
	}
	return record(a.op, out, in, keepOperands, a.back(fused))
}
