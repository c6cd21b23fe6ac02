package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Attends reports whether there is a kernel. The gradient's has a task for each head of keys, so a few long ones are
// better left to the composed form, which shares out each product.
func (Backend) Attends(a *graph.Attention) bool {
	return a.Keys <= longestRow() && !a.DType.IsHalf() && (!a.Recorded || a.Batch*a.Groups >= 4 || a.Queries*a.Keys <= 1<<16)
}

// attention is one goroutine's part in an attention. It takes a block of one head's queries at a time, whose scores
// stay in the cache.
type attention struct {
	*graph.Attention
	*bench
	size int // of an element

	batch, head, first, queries int // the block
	seen                        int // how many keys its last query sees
}

// queriesTogether is the most in a block.
func queriesTogether(a *graph.Attention) int {
	return simd.PatchRows * min(max(128<<10/a.DType.Size()/a.Keys/simd.PatchRows, 4), 8)
}

// inHeads shares numbered tasks among the cores.
func inHeads(a *graph.Attention, tasks, products int, do func(w attention, task int)) error {
	evidence.Note(label())
	work := int(min(float64(products*a.Batch*a.Heads)*(&product{dtype: a.DType, a: matrix{size: a.DType.Size()}, m: a.Queries, n: a.Keys, k: a.Size}).cost(), math.MaxInt32))
	return atBenches(tasks, work, func(w *bench, task int) { do(attention{Attention: a, bench: w, size: a.DType.Size()}, task) })
}

func (w *attention) moveTo(batch, head, first int) {
	w.batch, w.head, w.first, w.queries, w.seen = batch, head, first, min(queriesTogether(w.Attention), w.Queries-first), w.Keys
	if w.Causal {
		w.seen -= w.Queries - first - w.queries
	}
}

func (w *attention) matrix(l graph.Layout, head int) matrix {
	return matrix{unsafe.Add(base(l.Buffer), (l.Offset+w.batch*l.Strides[0]+head*l.Strides[1])*w.size), w.size, l.Strides[2], 1}
}

func (w *attention) ofQueries(l graph.Layout) matrix { return w.matrix(l, w.head).from(w.first, 0) }
func (w *attention) ofKeys(l graph.Layout) matrix    { return w.matrix(l, w.head/(w.Heads/w.Groups)) }

// kept returns where the block's greatest scores, or its sums of exponentials, are kept for the gradient.
func (w *attention) kept(note int) []byte {
	at := ((note*w.Batch+w.batch)*w.Heads+w.head)*w.Queries + w.first
	return w.LogSums.Host[at*w.size:][:w.queries*w.size]
}

// multiply writes a product of m rows, k terms and n columns to c, or adds it.
func (w *attention) multiply(c, a, b matrix, m, k, n int, add bool) {
	p := product{w.DType, a, b, c, m, n, k}
	if add {
		w.bench.multiply(&p, byPatches, 1)
	} else {
		w.bench.multiply(&p, p.method(), 0)
	}
}

// againstKeys returns, in one of the bench's rooms, the products of a row for each query with a row for each key.
func (w *attention) againstKeys(room int, queries, keys graph.Layout, size int) matrix {
	z := matrix{w.space(room, queriesTogether(w.Attention)*pitchOf(w.Keys*w.size)), w.size, pitchOf(w.seen*w.size) / w.size, 1}
	w.multiply(z, w.ofQueries(queries), w.ofKeys(keys).transposed(), w.queries, size, w.seen, false)
	return z
}

// scores returns the block's, unscaled, with -∞ for the keys that a query does not see.
func (w *attention) scores() matrix {
	s := w.againstKeys(0, w.Q, w.K, w.Size)
	w.factor = w.DType.FloatBits(math.Inf(-1))
	for hidden := 1; w.Causal && hidden < w.queries; hidden++ {
		fill(s.from(w.queries-1-hidden, w.seen-hidden).p, unsafe.Pointer(&w.factor), w.size, hidden)
	}
	return s
}

// Attend computes attention.
func (b Backend) Attend(a *graph.Attention) (err error) {
	if a.Recorded {
		if a.LogSums, err = b.Alloc(2 * a.Batch * a.Heads * a.Queries * a.DType.Size()); err != nil {
			return err
		}
	}
	blocks := ceil(a.Queries, queriesTogether(a))
	return inHeads(a, a.Batch*a.Heads*blocks, 3, func(w attention, task int) {
		w.moveTo(task/blocks/a.Heads, task/blocks%a.Heads, task%blocks*queriesTogether(a))
		s, out := w.scores(), w.ofQueries(a.Result)
		w.exponentials(a.DType, s.p, s.p, s.down*w.size, w.queries, w.seen*w.size, a.Scale)
		w.multiply(out, s, w.ofKeys(a.V), w.queries, w.seen, a.ValueSize, false)
		Vectors.Passes[a.DType].Scale(out.p, out.p, nil, nil, nil, nil, w.note(0), out.down*w.size, w.queries, a.ValueSize*w.size)
		for note := 0; note < 2 && a.Recorded; note++ {
			copy(w.kept(note), Slice[byte](w.note(note), w.queries*w.size))
		}
	})
}

// AttendBack computes attention's gradients. It computes the weights again.
func (Backend) AttendBack(a *graph.Attention, grad, dq, dk, dv graph.Layout) error {
	sharing, together := a.Heads/a.Groups, queriesTogether(a)
	return inHeads(a, a.Batch*a.Groups, 6, func(w attention, task int) {
		for head := range sharing {
			// The last block goes first: it sees every key, so it can write what the others add to.
			for first := (a.Queries - 1) / together * together; first >= 0; first -= together {
				w.moveTo(task/a.Groups, task%a.Groups*sharing+head, first)
				w.back(grad, dq, dk, dv, head > 0 || first+together < a.Queries)
			}
		}
	})
}

func (w *attention) back(grad, dq, dk, dv graph.Layout, add bool) {
	weights, changes, g, out := w.scores(), w.againstKeys(1, grad, w.V, w.ValueSize), w.ofQueries(grad), w.ofQueries(w.Result)
	for note := range 2 {
		copy(Slice[byte](w.note(note), w.queries*w.size), w.kept(note))
	}
	for i := range w.queries { // the weighted mean of a row of changes
		Vectors.Dot[w.DType](unsafe.Add(w.note(2), i*w.size), g.from(i, 0).p, 0, 1, w.ValueSize*w.size, out.from(i, 0).p)
	}
	w.factor = w.DType.FloatBits(w.Scale)
	Vectors.Passes[w.DType].Weights(changes.p, weights.p, nil, unsafe.Pointer(&w.factor), nil, nil, w.note(0), weights.down*w.size, w.queries, w.seen*w.size)
	w.multiply(w.ofQueries(dq), changes, w.ofKeys(w.K), w.queries, w.seen, w.Size, false)
	w.multiply(w.ofKeys(dk), changes.transposed(), w.ofQueries(w.Q), w.seen, w.queries, w.Size, add)
	w.multiply(w.ofKeys(dv), weights.transposed(), g, w.seen, w.queries, w.ValueSize, add)
}
