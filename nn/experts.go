package nn

import (
	"fmt"
	"slices"

	"github.com/weft/weft/tensor"
)

// Experts is a mixture of experts: a gate chooses K of them for each token, and only those run on it. No token is
// dropped, however uneven the choice. How many each expert gets is known only by waiting for the device, so a step
// that uses this layer cannot be captured.
type Experts struct {
	Gate    *Linear // from a token to a score for each expert
	Experts []Layer // each maps [tokens width] to [tokens outputs]
	K       int
	// Renormalise scales a token's K weights to sum to 1. NewExperts sets it unless K is 1: a single weight would always
	// be 1, and the gate would get no gradient from the result.
	Renormalise bool
}

// NewExperts returns a mixture that runs k of the experts on each token, with a Float32 gate on the default device.
func NewExperts(width, k int, experts ...Layer) *Experts {
	checkChoice("NewExperts", k, experts)
	gate := NewLinear(width, len(experts))
	gate.Bias = nil
	gate.Weight.Set(gate.Weight.Mul(0.1)) // a gate that starts out sure leaves some experts untrained
	return &Experts{Gate: gate, Experts: slices.Clone(experts), K: k, Renormalise: k > 1}
}

func checkChoice(op string, k int, experts []Layer) {
	if k < 1 || k > len(experts) {
		fail(op, "cannot choose %d of %d experts", k, len(experts))
	}
	if i := slices.Index(experts, nil); i >= 0 {
		fail(op, "expert %d is nil", i)
	}
}

// Routing is a gate's choice for some tokens.
type Routing struct {
	Chosen  *tensor.Tensor // Int64 [tokens K]: the experts, best first
	Weights *tensor.Tensor // [tokens K]: what each one's result counts for
	Counts  []int          // how many tokens each expert gets
	// Balance is a loss that spreads the tokens: the number of experts, times the sum over them of their share of the
	// choices times their mean probability. It is 1 when the load is even. Add about a hundredth of it to the loss, or
	// the experts that are chosen early learn most, are chosen more, and leave the rest unused.
	Balance *tensor.Tensor
}

// tokens returns [… width] as [tokens width].
func (e *Experts) tokens(x *tensor.Tensor) *tensor.Tensor {
	width := e.Gate.Weight.Dim(0)
	if x.Rank() == 0 || x.Dim(-1) != width {
		fail("Experts", "the input has shape %v; it must be [… %d]", x.Shape(), width)
	}
	return x.Reshape(x.Len()/width, width)
}

// Route returns the gate's choice for x, which is [… width].
func (e *Experts) Route(x *tensor.Tensor) Routing {
	checkChoice("Experts", e.K, e.Experts)
	n := len(e.Experts)
	if scores := e.Gate.Weight.Dim(1); scores != n {
		fail("Experts", "the gate scores %d experts, and there are %d", scores, n)
	}
	if x = e.tokens(x); x.DType() != tensor.Float64 {
		x = x.As(tensor.Float32) // in 16 bits many scores would tie
	}
	probabilities := e.Gate.Forward(x).Softmax(1)
	var r Routing
	if r.Weights, r.Chosen = probabilities.TopK(1, e.K); e.Renormalise {
		r.Weights = r.Weights.Div(r.Weights.Sum(1).Unsqueeze(1))
	}
	counts := r.Chosen.Reshape(r.Chosen.Len(), 1).Eq(tensor.Like(r.Chosen).Arange(n)).Sum(0)
	for _, count := range counts.Int64s() {
		r.Counts = append(r.Counts, int(count))
	}
	tokens := float64(max(x.Dim(0), 1))
	r.Balance = probabilities.Sum(0).Mul(counts).Sum().Mul(float64(n) / (tokens * tokens * float64(e.K)))
	return r
}

// Mix maps [… width] to [… outputs], and also returns the routing, whose Balance belongs in the loss.
func (e *Experts) Mix(x *tensor.Tensor) (*tensor.Tensor, Routing) {
	r := e.Route(x)
	// Sorting the choices by expert gives each expert one matrix, and sorting that order undoes it.
	order := r.Chosen.Flatten().ArgSort(0)
	var results []*tensor.Tensor
	for i, own := range e.tokens(x).Select(0, order.FloorDiv(e.K)).Split(0, r.Counts...) {
		if r.Counts[i] == 0 && (i > 0 || x.Len() > 0) { // with no tokens at all, one expert says how wide the result is
			continue
		}
		y := e.Experts[i].Forward(own)
		if y.Rank() != 2 || y.Dim(0) != r.Counts[i] || len(results) > 0 && y.Dim(1) != results[0].Dim(1) {
			fail("Experts", "expert %d mapped %v to %v; all must give one row for each token, of one width", i, own.Shape(), y.Shape())
		}
		results = append(results, y)
	}
	y := tensor.Concat(0, results...).Select(0, order.ArgSort(0).Reshape(r.Chosen.Shape()...))
	shape := x.Shape()
	shape[len(shape)-1] = y.Dim(2)
	return y.Mul(r.Weights.Unsqueeze(2)).Sum(1).As(y.DType()).Reshape(shape...), r
}

// Forward is Mix without the routing.
func (e *Experts) Forward(x *tensor.Tensor) *tensor.Tensor {
	y, _ := e.Mix(x)
	return y
}

// Parameters returns the gate's and every expert's. An expert that no token chose gets no gradient.
func (e *Experts) Parameters() []*tensor.Tensor { return ParametersOf(e) }

func (e *Experts) String() string { return fmt.Sprintf("Experts(%d of %d)", e.K, len(e.Experts)) }
