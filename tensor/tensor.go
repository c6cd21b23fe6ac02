package tensor

import (
	"slices"
	"sync"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Tensor is a handle to an n-dimensional array. Ops return new handles; only Set, RequireGrad and a kernel that
// writes to it change what a handle refers to.
type Tensor struct {
	mu    sync.Mutex
	value value
	// sole is true while nothing but this handle has the value, or can see its storage. A kernel may then write there.
	sole  bool
	blank bool // the value came from Empty and has not been written
	// keeper is the captured step that stored the value, until anything else looks at it.
	keeper *Captured
}

// value is what a handle refers to: the elements, and how they came about if they require a gradient.
type value struct {
	*graph.Node
	history *history
	mode    mode
}

type history = autograd.Node[*Tensor]

func (v value) tensor() *Tensor { return &Tensor{value: v} }

// fresh returns a handle to a value that nothing else has.
func fresh(n *graph.Node) *Tensor { return &Tensor{value: value{Node: n}, sole: true} }

// lock locks and returns a handle that must refer to something: t, or during a rehearsal its stand-in.
func (t *Tensor) lock(op string) *Tensor {
	if t == nil {
		fail(op, "the tensor is nil (Grad returns nil until Backward has reached that tensor)")
	}
	t.mu.Lock()
	if t.value.Node == nil {
		t.mu.Unlock()
		fail(op, "a zero Tensor has no value; make tensors with New, Zeros and the like")
	}
	observer := graph.Observed()
	r, _ := observer.(*rehearsal)
	if own, pretend := t.value.Backend.(*graph.Rehearsal); pretend {
		if r != nil && own == &r.Rehearsal {
			return t
		}
		t.outlive(op, own)
	}
	if r != nil {
		defer t.mu.Unlock()
		s := r.standIn(t)
		s.mu.Lock()
		return s
	}
	if t.keeper != nil {
		t.keeper = nil
	}
	if observer != nil {
		cell{handle: t}.notice(&t.mu, t.value)
	}
	return t
}

// peek returns the value for a look that keeps nothing of it.
func (t *Tensor) peek(op string) value {
	t = t.lock(op)
	v := t.value
	t.mu.Unlock()
	return v
}

// capture returns the value for something that may outlive the call.
func (t *Tensor) capture(op string) value {
	t = t.lock(op)
	v := t.value
	t.sole = false
	t.mu.Unlock()
	return v
}

// Shape returns the size along each axis. A scalar has none.
func (t *Tensor) Shape() []int { return append([]int{}, t.peek("Shape").Shape...) }

// Rank returns the number of axes.
func (t *Tensor) Rank() int { return len(t.peek("Rank").Shape) }

// Dim returns the size along one axis. Here and everywhere, a negative axis counts back from the last.
func (t *Tensor) Dim(axis int) int {
	shape := t.peek("Dim").Shape
	return shape[checkAxis("Dim", axis, shape)]
}

// Len returns the number of elements.
func (t *Tensor) Len() int { return t.peek("Len").Len() }

// DType returns the type of the elements.
func (t *Tensor) DType() DType { return DType(t.peek("DType").DType) }

// Device returns where the tensor lives.
func (t *Tensor) Device() Device { return deviceOf(t.peek("Device").Backend) }

// Set evaluates v and points t at it. Whatever was made from t's old value keeps that value, gradients included.
//
// A tensor on which RequireGrad was called stays a parameter: it takes v's elements without their history, and v must
// match it in shape, type and device. Any other takes v whole.
func (t *Tensor) Set(v *Tensor) {
	next := v.capture("Set")
	check("Set", graph.Eval(next.Node))
	t = t.lock("Set")
	defer t.mu.Unlock()
	if old := t.value; old.isParameter() {
		if !slices.Equal(old.Shape, next.Shape) || old.DType != next.DType || old.Backend != next.Backend {
			fail("Set", "the parameter is %s and the new value is %s; they must match", describe(old.Node), describe(next.Node))
		}
		next.history, next.mode = old.history, old.mode
	} else if next.isParameter() {
		next = next.derive("Set", next.Node, func(g value) value { return g }) // t must not become that parameter
	}
	t.value, t.sole, t.blank = next, false, false
}

// Eval computes t now, if it is still a pending expression, and returns it. On a GPU that queues the work:
// Device.Synchronize waits for it.
func (t *Tensor) Eval() *Tensor {
	check("Eval", graph.Eval(t.peek("Eval").Node))
	return t
}

// Eval computes several tensors. Those of one shape are computed by one kernel, which shares their common work.
func Eval(tensors ...*Tensor) {
	nodes := make([]*graph.Node, len(tensors))
	for i, t := range tensors {
		nodes[i] = t.peek("Eval").Node
	}
	check("Eval", graph.Eval(nodes...))
}
