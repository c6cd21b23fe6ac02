package tensor

import (
	"slices"
	"sync"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Each element of a recurrence depends on just one element of each source: a first state, or a tensor that the step
// takes from outside. So the derivative of every state in every source is only one more state. With s' = f(s, p),
//
//	ds'/dp = ∂f/∂s · ds/dp + ∂f/∂p
//
// and the partial derivatives come from the step's own history. The loop that carries them is a recurrence too, which
// is what makes it differentiable in turn.

// source is something outside the loop that it has a gradient for.
type source struct {
	history *history
	uses    []*history // where it enters the step: broadcasting it twice makes two nodes
	state   int        // the state that it is the first value of, or -1
}

// sources finds the first states that have a history, and the places where the step's history leaves the loop.
func (r *recurrence) sources() []*source {
	var sources []*source
	for i, v := range r.first {
		if v.history != nil {
			sources = append(sources, &source{history: v.history, state: i})
		}
	}
	seen, broadcasts := map[*history]bool{nil: true}, map[*history]*source{}
	var visit func(h *history)
	visit = func(h *history) {
		if seen[h] {
			return
		}
		seen[h] = true
		switch {
		case h.Tag.(*origin).varies:
			for _, in := range h.Inputs {
				visit(in)
			}
		case h.Op == "Expand" && broadcasts[h.Inputs[0]] != nil:
			broadcasts[h.Inputs[0]].uses = append(broadcasts[h.Inputs[0]].uses, h)
		default:
			if sources = append(sources, &source{h, []*history{h}, -1}); h.Op == "Expand" {
				broadcasts[h.Inputs[0]] = sources[len(sources)-1]
			}
		}
	}
	for _, v := range r.next {
		visit(v.history)
	}
	return sources
}

// run returns the last state, with its history.
func (r *recurrence) run() []value {
	noteOwnRule() // the step's history is no part of the result's
	last, sources := r.evaluate(), r.sources()
	inputs := make([]value, len(sources))
	for i, s := range sources {
		inputs[i].history = s.history
	}
	inputs = append(inputs, value{mode: modeOf(r.first) | modeOf(r.next)})
	// One loop gives the derivatives of all the states, so their rules share it.
	derivatives := map[bool]func() [][]*Tensor{
		false: sync.OnceValue(func() [][]*Tensor { return r.derivatives(sources, false) }),
		true:  sync.OnceValue(func() [][]*Tensor { return r.derivatives(sources, true) }),
	}
	results := make([]value, len(last))
	for i, n := range last {
		results[i] = record("Scan", n, inputs, keepResult, func(s autograd.Step[*Tensor]) []*Tensor {
			grads := make([]*Tensor, len(sources)+1)
			for p, of := range derivatives[s.Recording]() {
				if grads[p] = Like(s.Grad).Zeros(s.Grad.Shape()...); of[i] != nil {
					grads[p] = s.Grad.Mul(of[i])
				}
				grads[p] = grads[p].As(sources[p].history.Tag.(*origin).dtype)
			}
			return grads
		})
	}
	return results
}

// partials returns the derivatives of each next state in the states, and in the sources' uses.
func (r *recurrence) partials(sources []*source) []map[*history]*Tensor {
	var targets []*history
	for _, v := range r.state {
		if v.history != nil {
			targets = append(targets, v.history)
		}
	}
	for _, s := range sources {
		targets = append(targets, s.uses...)
	}
	partials := make([]map[*history]*Tensor, len(r.next))
	for i, v := range r.next {
		if v.history != nil {
			var err error
			partials[i], err = engine().Partials(v.history, ones(v.Node), targets...)
			checkWalk("Scan", err)
		}
	}
	return partials
}

// derivatives returns, for each source, the derivative of each last state. One that is always zero is nil.
func (r *recurrence) derivatives(sources []*source, recording bool) [][]*Tensor {
	partials := r.partials(sources)
	wider := &recurrence{r.steps, r.counter, slices.Clone(r.state), slices.Clone(r.first), slices.Clone(r.next)}
	places := make([][]int, len(sources)) // of the derivatives among wider's states
	for p, s := range sources {
		places[p] = make([]int, len(r.state))
		reached := r.reached(s, partials)
		for _, i := range reached {
			like, start := r.state[i].Node, 0.0
			if i == s.state {
				start = 1
			}
			d := like.DType.Class()
			first := graph.Constant(like.Backend, d, like.Shape, d.FloatBits(start))
			places[p][i] = len(wider.state)
			wider.state, wider.first = append(wider.state, variable(first)), append(wider.first, value{Node: first})
		}
		for _, i := range reached {
			var terms []*Tensor
			for _, use := range s.uses {
				terms = append(terms, partials[i][use])
			}
			for _, j := range reached {
				if partial := partials[i][r.state[j].history]; partial != nil {
					terms = append(terms, partial.Mul(wider.state[places[p][j]].tensor()))
				}
			}
			wider.next = append(wider.next, sumOf(terms, wider.first[places[p][i]].Node))
		}
	}

	var last []value
	if recording {
		last = wider.run()
	} else {
		for _, n := range wider.evaluate() {
			last = append(last, value{Node: n})
		}
	}
	derivatives := make([][]*Tensor, len(sources))
	for p := range sources {
		derivatives[p] = make([]*Tensor, len(r.state))
		for i, place := range places[p] {
			if place > 0 {
				derivatives[p][i] = last[place].tensor()
			}
		}
	}
	return derivatives
}

// reached lists the states that a source affects, at once or through other states.
func (r *recurrence) reached(s *source, partials []map[*history]*Tensor) (states []int) {
	causes := slices.Clone(s.uses)
	for found := true; found; {
		found = false
		for i := range r.state {
			affected := i == s.state || slices.ContainsFunc(causes, func(h *history) bool { return partials[i][h] != nil })
			if affected && !slices.Contains(states, i) {
				states, causes, found = append(states, i), append(causes, r.state[i].history), true
			}
		}
	}
	return states
}

// sumOf adds those terms that are not nil, into a value of the given one's type and shape.
func sumOf(terms []*Tensor, like *graph.Node) value {
	terms = slices.DeleteFunc(terms, func(t *Tensor) bool { return t == nil })
	if len(terms) == 0 {
		return value{Node: graph.Constant(like.Backend, like.DType, like.Shape, 0)}
	}
	sum := terms[0]
	for _, t := range terms[1:] {
		sum = sum.Add(t)
	}
	return sum.value.cast(like.DType)
}
