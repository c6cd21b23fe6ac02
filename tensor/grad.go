package tensor

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// origin is the tag on every node of a history.
type origin struct {
	shape     []int
	dtype     DType
	varies    bool                      // the value exists only inside a Scan
	activated atomic.Pointer[activated] // set if a Linear with an activation made the value

	mu   sync.Mutex
	grad *graph.Node // a parameter's accumulated gradient
}

func originOf(n *graph.Node) *origin {
	return &origin{shape: n.Shape, dtype: DType(n.DType), varies: n.Varies()}
}

func newLeaf(n *graph.Node) *history { return autograd.Leaf[*Tensor](originOf(n)) }

func engine() autograd.Engine[*Tensor] {
	return autograd.Engine[*Tensor]{
		Add:    func(a, b *Tensor) *Tensor { return a.Add(b) },
		Attach: func(t *Tensor, h *history) *Tensor { return value{Node: t.value.Node, history: h}.tensor() },
	}
}

// record returns an op's result, with a history if any input has one.
func record(op string, out *graph.Node, inputs []value, k keep, back autograd.Rule[*Tensor]) value {
	m := modeOf(inputs)
	if m&checkingNaN != 0 {
		blame(op, "it", out, inputs)
		back = checked(op, back)
	}
	if m&inference != 0 || !out.DType.IsFloat() || !slices.ContainsFunc(inputs, func(v value) bool { return v.history != nil }) {
		return value{Node: out, mode: m}
	}
	tagged := &struct {
		origin
		space [2]*history
	}{origin: origin{shape: out.Shape, dtype: DType(out.DType), varies: out.Varies()}}
	histories := tagged.space[:0]
	for _, v := range inputs {
		histories = append(histories, v.history)
	}
	return value{Node: out, history: autograd.Record(op, &tagged.origin, histories, forRules(k, out, inputs), back), mode: m}
}

// forRules returns what an op's rules need. For most ops that takes one allocation.
func forRules(k keep, out *graph.Node, inputs []value) (saved autograd.Saved[*Tensor]) {
	if k&keepResult != 0 {
		saved.Out, saved.HasOut = value{Node: out}.tensor(), true
	}
	if k&keepOperands == 0 {
		return saved
	}
	kept := new(struct {
		handles [2]Tensor
		space   [2]*Tensor
	})
	saved.In = kept.space[:0]
	for i, v := range inputs {
		if i < len(kept.handles) {
			kept.handles[i].value.Node = v.Node
			saved.In = append(saved.In, &kept.handles[i])
		} else {
			saved.In = append(saved.In, value{Node: v.Node}.tensor())
		}
	}
	return saved
}

// derive is record for a linear op of one input, whose rule needs only the gradient.
func (v value) derive(op string, out *graph.Node, back func(g value) value) value {
	if v.history == nil {
		return value{Node: out, mode: v.mode}
	}
	return record(op, out, []value{v}, keepNothing, func(s autograd.Step[*Tensor]) []*Tensor {
		return []*Tensor{back(s.Grad.capture(op)).tensor()}
	})
}

func (v value) isParameter() bool { return v.history != nil && v.history.IsLeaf() }

// RequireGrad makes t a parameter and returns it: what is computed from it is recorded, and Backward gives it a
// gradient. If t had a history of its own, gradients now stop at t.
func (t *Tensor) RequireGrad() *Tensor {
	own := t.lock("RequireGrad")
	defer own.mu.Unlock()
	v := &own.value
	if !v.DType.IsFloat() {
		fail("RequireGrad", "the tensor is %v, and only floats have gradients; convert it with As", v.DType)
	}
	if !v.isParameter() {
		// A parameter is used many times, so it is stored rather than computed again in each kernel.
		check("RequireGrad", graph.Eval(v.Node))
		v.history, v.mode = newLeaf(v.Node), v.mode&^inference
	}
	return t
}

// RequiresGrad reports whether t is a parameter or was computed from one.
func (t *Tensor) RequiresGrad() bool { return t.peek("RequiresGrad").history != nil }

// IsParameter reports whether RequireGrad was called on t itself.
func (t *Tensor) IsParameter() bool { return t.peek("IsParameter").isParameter() }

// Detach returns t's value without its history, and without the marks of Inference, CheckNaN and AllowTF32.
func (t *Tensor) Detach() *Tensor {
	v := t.capture("Detach")
	check("Detach", graph.Eval(graph.Reductions(v.Node)...))
	return value{Node: v.Node}.tensor()
}

// accumulator returns where a parameter's gradient is kept, locked.
func (t *Tensor) accumulator(op string) *origin {
	v := t.peek(op)
	if !v.isParameter() {
		fail(op, "only a tensor on which RequireGrad was called keeps a gradient; call it last, after As, To or Reshape, or use tensor.Grad")
	}
	o := v.history.Tag.(*origin)
	o.lock()
	return o
}

func (o *origin) lock() {
	o.mu.Lock()
	if tracing() != nil {
		cell{gradient: o}.notice(&o.mu, value{Node: o.grad})
	}
}

// Grad returns the sum of the gradients that Backward has given this parameter, or nil if it has given none.
func (t *Tensor) Grad() *Tensor {
	o := t.accumulator("Grad")
	defer o.mu.Unlock()
	if o.grad == nil {
		return nil
	}
	return value{Node: o.grad}.tensor()
}

// ZeroGrad forgets a parameter's gradient, so that the next Backward starts afresh.
func (t *Tensor) ZeroGrad() {
	o := t.accumulator("ZeroGrad")
	defer o.mu.Unlock()
	o.grad = nil
}

func ones(like *graph.Node) *Tensor {
	return fresh(graph.Constant(like.Backend, like.DType, like.Shape, like.DType.FloatBits(1)))
}

// one returns the gradient of t, a single number, in itself.
func (t *Tensor) one(op string) *Tensor {
	v := t.peek(op)
	if v.Len() != 1 {
		fail(op, "shape %v is not a single number; reduce it first, with Sum or Mean", v.Shape)
	}
	return ones(v.Node)
}

// root returns a value to be differentiated, and its own gradient in its own type.
func (t *Tensor) root(op string, weights *Tensor) (v, seed value) {
	v, seed = t.capture(op), weights.capture(op)
	sameDevice(op, v.Node, seed.Node)
	switch {
	case v.mode&inference != 0:
		fail(op, "the value was computed from a tensor marked by Inference, so nothing was recorded")
	case v.history == nil:
		fail(op, "the value depends on no parameter; call RequireGrad on the inputs before computing it")
	case !slices.Equal(v.Shape, seed.Shape):
		fail(op, "the value has shape %v and its gradient %v", v.Shape, seed.Shape)
	}
	seed.mode = 0
	return v, seed.cast(v.DType)
}

func checkWalk(op string, err error) {
	if errors.Is(err, autograd.ErrReleased) {
		fail(op, "%w; compute the value again, add the losses and call Backward once, or use tensor.Grad, which releases nothing", err)
	}
	check(op, err)
}

// Backward differentiates t, a single number, and adds to the Grad of every parameter that it depends on. It then
// releases the values that were saved for the purpose, so t must be computed again before another Backward.
func (t *Tensor) Backward() { t.BackwardFrom(t.one("Backward")) }

// BackwardFrom is Backward for a tensor of any shape, given its own gradient.
func (t *Tensor) BackwardFrom(grad *Tensor) {
	v, seed := t.root("Backward", grad)
	if r := rehearsing(); r != nil && r.outline(v, seed) {
		return
	}
	leaves, grads, err := engine().Backward(v.history, value{Node: seed.Node}.tensor())
	checkWalk("Backward", err)
	// t's own reductions are done too, or a list of losses would keep every step's activations alive.
	pending := graph.Reductions(v.Node)
	for i, leaf := range leaves {
		pending = append(pending, leaf.Tag.(*origin).add(grads[i].value.Node))
	}
	check("Backward", graph.Eval(pending...))
}

func (o *origin) add(g *graph.Node) *graph.Node {
	o.lock()
	defer o.mu.Unlock()
	if o.grad != nil {
		g = graph.Apply(&addOp.Op, g.DType, g.Shape, o.grad, g)
	}
	o.grad = g
	return g
}

// Grad returns the gradients of y, a single number, with respect to some tensors that require one. They can be
// differentiated again. It changes no parameter's Grad and releases nothing.
func Grad(y *Tensor, inputs ...*Tensor) []*Tensor { return VJP(y, y.one("Grad"), inputs...) }

// VJP is Grad for a y of any shape: it returns the gradients of the sum of y times weights.
func VJP(y, weights *Tensor, inputs ...*Tensor) []*Tensor {
	v, seed := y.root("Grad", weights)
	values, targets := make([]value, len(inputs)), make([]*history, len(inputs))
	for i, t := range inputs {
		if values[i] = t.peek("Grad"); values[i].history == nil {
			fail("Grad", "input %d does not require a gradient; call RequireGrad on it before computing y", i)
		}
		targets[i] = values[i].history
	}
	found, err := engine().Grad(v.history, seed.tensor(), targets...)
	checkWalk("Grad", err)
	grads := make([]*Tensor, len(inputs))
	for i, x := range values {
		g := value{Node: graph.Constant(x.Backend, x.DType, x.Shape, 0)}
		if t := found[x.history]; t != nil {
			g = t.capture("Grad")
		}
		if g.mode |= v.mode; g.history == nil {
			// A constant gradient still has a derivative, zero, and asking for it is no mistake.
			g.history = autograd.Record[*Tensor]("Constant", originOf(g.Node), nil, autograd.Saved[*Tensor]{}, nil)
		}
		grads[i] = g.tensor()
	}
	return grads
}
