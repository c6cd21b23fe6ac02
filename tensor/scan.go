package tensor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/internal/interrupt"
	"github.com/weft/weft/tensor/internal/graph"
)

// MaxSteps is the most steps that Scan takes.
const MaxSteps = 1<<32 - 2

// Step is what a step function knows of the step that it is taking.
type Step struct {
	// Index is the step's number, from 0, as an Int64 tensor of the state's shape.
	Index *Tensor

	counter *graph.Node
	steps   int
	maker   Maker
}

// Scan runs a recurrence over every element at once, and returns the state after the last step. The states, of any
// types, are broadcast to one shape.
//
// step is called just once, on tensors that stand for the state, and returns the next. It may use element-wise ops and
// any tensors from outside that broadcast to the state's shape. The whole loop then runs as one kernel, with the state
// in registers, so nothing is stored for any step.
//
// The result is differentiable, any number of times, in the first state and in the tensors that step uses. The
// derivatives are carried forward through a second such loop, so they too take no memory for any step.
func Scan(steps int, first []*Tensor, step func(s Step, state []*Tensor) []*Tensor) []*Tensor {
	if steps < 0 || steps > MaxSteps || len(first) == 0 {
		fail("Scan", "%d steps of %d states: it takes from 0 to %d steps, of at least one state", steps, len(first), MaxSteps)
	}
	r := &recurrence{steps: steps}
	var shape []int
	for _, t := range first {
		v := t.capture("Scan")
		r.first = append(r.first, v)
		sameDevice("Scan", r.first[0].Node, v.Node)
		shape = broadcast("Scan", v.Shape, shape)
	}
	var state []*Tensor
	for i, v := range r.first {
		r.first[i] = v.expand(shape)
		r.state = append(r.state, variable(r.first[i].Node))
		state = append(state, r.state[i].tensor())
	}
	r.counter = graph.Variable(r.first[0].Backend, graph.Int64, shape)
	s := Step{Index: value{Node: r.counter}.tensor(), counter: r.counter, steps: steps, maker: On(first[0].Device())}
	if i := slices.IndexFunc(first, func(t *Tensor) bool { return t.DType().IsFloat() }); i >= 0 {
		s.maker = s.maker.Of(first[i].DType())
	}

	began := graph.Now()
	next := step(s, state)
	if len(next) != len(first) {
		fail("Scan", "the step returned %d tensors for %d states", len(next), len(first))
	}
	for i, t := range next {
		v := t.capture("Scan")
		sameDevice("Scan", r.first[i].Node, v.Node)
		if v.DType != r.first[i].DType || !slices.Equal(broadcast("Scan", shape, v.Shape), shape) {
			fail("Scan", "state %d is %s, and the step makes it %s; Expand or convert the first state", i, describe(r.first[i].Node), describe(v.Node))
		}
		r.next = append(r.next, v.expand(shape))
	}
	if graph.DrawnSince(began, nodesOf(r.next)) {
		fail("Scan", "the step calls Rand or Randn, and is traced once, so every step would get the same numbers; use the Step's own Rand and Randn")
	}
	var last []*Tensor
	for _, v := range r.run() {
		last = append(last, v.tensor())
	}
	return last
}

// From returns s with another generator for its draws.
func (s Step) From(g *Generator) Step {
	s.maker = s.maker.From(g)
	return s
}

// Rand returns uniform numbers in [0, 1), new for each element, step and call, in the type of the first float state.
func (s Step) Rand() *Tensor { return s.drawing().Rand(s.counter.Shape...) }

// Randn is Rand for standard normal numbers.
func (s Step) Randn() *Tensor { return s.drawing().Randn(s.counter.Shape...) }

func (s Step) drawing() Maker {
	s.maker.step = s.counter
	return s.maker
}

// At returns this step's entry of a schedule, whose first axis has one for each step. It has no gradient.
func (s Step) At(schedule *Tensor) *Tensor {
	v := schedule.capture("At")
	sameDevice("At", s.counter, v.Node)
	if len(v.Shape) == 0 || v.Shape[0] != s.steps || !slices.Equal(broadcast("At", s.counter.Shape, v.Shape[1:]), s.counter.Shape) {
		fail("At", "the schedule has shape %v; it must have %d entries, of a shape that broadcasts to %v", v.Shape, s.steps, s.counter.Shape)
	}
	if v.history != nil {
		fail("At", "the schedule requires a gradient, which would take memory for every step; Detach it")
	}
	if v.Len() == 0 {
		return Like(schedule).Zeros(s.counter.Shape...)
	}
	index := value{Node: s.counter}.tensor().Mul(graph.Count(v.Shape[1:])).Add(fresh(graph.Counting(v.Backend, v.Shape[1:])))
	table, err := graph.Contiguous(v.Node)
	check("At", err)
	return fresh(graph.Take(v.DType, table, index.value.Node))
}

// recurrence is a traced loop. Every value in it has one shape.
type recurrence struct {
	steps              int
	counter            *graph.Node
	state, first, next []value
}

// variable returns a stand-in for a state like n. It is a leaf, so that the step records its derivatives.
func variable(n *graph.Node) value {
	v := value{Node: graph.Variable(n.Backend, n.DType, n.Shape)}
	if n.DType.IsFloat() {
		v.history = newLeaf(v.Node)
	}
	return v
}

func nodesOf(values []value) []*graph.Node {
	nodes := make([]*graph.Node, len(values))
	for i, v := range values {
		nodes[i] = v.Node
	}
	return nodes
}

// sliceWork is the most elements times steps in one kernel: some tens of milliseconds on a large card.
var sliceWork = 1 << 34

// evaluate runs the loop, and records nothing.
func (r *recurrence) evaluate() []*graph.Node {
	loop := graph.Recurrence{Steps: r.steps, Counter: r.counter, State: nodesOf(r.state), First: nodesOf(r.first), Next: nodesOf(r.next)}
	stop, slice := interrupt.Context(), r.steps
	if deviceOf(r.counter.Backend) != CPU {
		// A kernel cannot be stopped, so a very long loop is several. One with few elements takes as long as a full card.
		slice = max(sliceWork/max(r.counter.Len(), 1<<18), 1)
	}
	loop.Steps = min(slice, r.steps)
	last, err := loop.Run()
	for loop.FirstStep = slice; err == nil && loop.FirstStep < r.steps; loop.FirstStep += slice {
		if err = cmp.Or(r.counter.Backend.Synchronize(), stop.Err()); err == nil {
			loop.First, loop.Steps = last, min(slice, r.steps-loop.FirstStep)
			last, err = loop.Run()
		}
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	check("Scan", err)
	return last
}
