package tensor

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// trace is what one run of a step took, did and left behind.
type trace struct {
	backend   graph.Backend
	arguments int
	inputs    []input  // the arguments, then the cells
	outputs   []output // the results, then the cells that it changed
	results   int
	numbers   []varying
	watches   []watch
	recording *cuda.Recording
	passesOn  bool // some output is a view of an input

	beforeEnding struct{ numbers, watches int } // how many there were of each

	cells map[cell]int  // each one's place among the inputs
	found []value       // what fits last found for each input
	given []cuda.Result // and for each given slot
}

type input struct {
	cell
	look
	slot, apart int // its buffer among the given ones, and its distance from the first input there
}

type output struct {
	cell
	look
	cuda.Place
}

// tracer is the graph.Observer of a step. With no recorder it only learns the step's cells, and refuses what it must.
type tracer struct {
	trace
	refuser
	known    *acquaintance
	recorder *cuda.Recorder
	before   map[cell]*graph.Node
	paused   bool
}

// tracing returns the calling goroutine's tracer, or nil.
func tracing() *tracer {
	t, _ := graph.Observed().(*tracer)
	return t
}

// Recorder is how the backend finds it.
func (t *tracer) Recorder() *cuda.Recorder {
	if t.paused {
		return nil
	}
	return t.recorder
}

// refuser keeps the first refusal of a step, since the step might swallow it, as package fmt does.
type refuser struct{ refusal error }

const twoDevices = "uses tensors on both %v and %v; move them before the step"

// Refuse makes a graph.Observer.
func (r *refuser) Refuse(what string) error {
	err := fmt.Errorf("%w: it %s", ErrNotReplayable, what)
	if r.refusal == nil {
		r.refusal = err
	}
	return err
}

// watched runs the step under a tracer. The trace is nil unless there is a recorder and the step used a GPU.
func (c *Captured) watched(arguments []value, recorder *cuda.Recorder) ([]*Tensor, *trace) {
	t := &tracer{known: &c.known, recorder: recorder, before: map[cell]*graph.Node{}}
	c.known.nextRun()
	defer graph.Observe(t)()
	t.arguments = len(arguments)
	for _, v := range arguments {
		t.on(v.Backend)
		t.take(cell{}, v)
	}
	results := c.observed(arguments, &t.refuser, func() {
		t.beforeEnding.numbers, t.beforeEnding.watches = len(t.numbers), len(t.watches)
		c.ending()
	})
	if recorder != nil {
		t.finish(results)
	}
	check("Run", t.refusal)
	if c.onHost = t.backend == nil || deviceOf(t.backend) == CPU; c.onHost || recorder == nil {
		return results, nil
	}
	c.kernels = t.recording.Kernels()
	done := t.trace
	return results, &done
}

// observed is perform for a step that may be replayed.
func (c *Captured) observed(arguments []value, r *refuser, ending func()) []*Tensor {
	in := handles(arguments)
	results := c.perform(slices.Clone(in), ending)
	for i, x := range in {
		if x.peek("Run").Node != arguments[i].Node {
			_ = r.Refuse("calls Set on an argument, which is only a copy of the caller's handle; use the caller's own, or return the new value")
		}
	}
	return results
}

// on notes a device that the step uses.
func (t *tracer) on(b graph.Backend) {
	if t.backend == nil {
		t.backend = b
	} else if b != t.backend {
		_ = t.Refuse(fmt.Sprintf(twoDevices, deviceOf(t.backend), deviceOf(b)))
	}
}

// notice is called, with the cell's lock held, whenever a step that is being watched is about to read or change it.
func (c cell) notice(held *sync.Mutex, v value) {
	if err := Catch(func() { tracing().notice(c, v) }); err != nil {
		held.Unlock()
		panic(err)
	}
}

func (t *tracer) notice(c cell, v value) {
	if v.Node != nil {
		t.on(v.Backend)
	}
	lasting := t.known.meet(c)
	_, seen := t.before[c]
	switch {
	case t.recorder == nil:
	case lasting && !seen:
		t.before[c] = v.Node
		t.take(c, v)
	case v.Node != nil && !v.Pending():
		_, buffer, _ := lookOf(v)
		t.recorder.Uses(buffer)
	}
}

// take notes an input. One that is pending is evaluated first, and that is no part of the step.
func (t *tracer) take(c cell, v value) {
	if t.recorder == nil {
		return
	}
	t.paused = true
	l, buffer, start := lookOf(v)
	t.paused = false
	in := input{cell: c, look: l}
	if l.present {
		in.slot, in.apart = t.recorder.Given(buffer, start)
	}
	t.inputs = append(t.inputs, in)
}

func (t *tracer) finish(results []*Tensor) {
	var stored []cuda.Result
	leave := func(c cell, v value) {
		l, buffer, start := lookOf(v)
		if t.outputs = append(t.outputs, output{cell: c, look: l}); l.present {
			stored = append(stored, cuda.Result{Buffer: buffer, Start: start})
		}
	}
	t.results = len(results)
	for _, r := range results {
		if r == nil {
			r = &Tensor{}
		}
		leave(cell{}, r.value)
	}
	slots := 0
	t.cells, t.found = map[cell]int{}, make([]value, len(t.inputs))
	for i, in := range t.inputs {
		if in.present {
			slots = max(slots, in.slot+1)
		}
		if i < t.arguments {
			continue
		}
		t.cells[in.cell] = i
		if v := in.load(nil); v.Node != t.before[in.cell] {
			if v.history != nil && !v.isParameter() {
				_ = t.Refuse("leaves a value with a history in a lasting tensor; Detach the value before Set")
			}
			leave(in.cell, v)
		}
	}
	t.recording, t.given = t.recorder.Finish(stored), make([]cuda.Result, slots)
	places := t.recording.Results
	for i := range t.outputs {
		if out := &t.outputs[i]; out.present {
			out.Place, places = places[0], places[1:]
			t.passesOn = t.passesOn || out.Slot < slots
		}
	}
}

// fits reports whether the arguments, cells and watched variables are now as the trace found them, and notes their buffers.
func (t *trace) fits(c *Captured, arguments []value) bool {
	if len(arguments) != t.arguments || slices.ContainsFunc(t.watches, watch.changed) {
		return false
	}
	if t.passesOn {
		c = nil // what it reads may be seen through what it leaves
	}
	slots := 0
	for i := range t.inputs {
		in := &t.inputs[i]
		var v value
		if i < t.arguments {
			v = arguments[i]
		} else {
			v = in.load(c)
		}
		t.found[i] = v
		switch l, buffer, start := lookOf(v); {
		case !l.equal(in.look):
		case !l.present:
			continue
		case in.slot == slots:
			if slices.ContainsFunc(t.given[:slots], func(r cuda.Result) bool { return r.Buffer == buffer }) {
				break // inputs that lay apart now share a buffer, which may call for other kernels
			}
			t.given[slots], slots = cuda.Result{Buffer: buffer, Start: start}, slots+1
			continue
		case t.given[in.slot] == cuda.Result{Buffer: buffer, Start: start - in.apart}:
			continue
		}
		t.letGo()
		return false
	}
	return true
}

// letGo forgets what fits found, so that its memory may be used again.
func (t *trace) letGo() {
	clear(t.found)
	clear(t.given)
}

// compare returns nil if two traces are of the same work, and otherwise the likeliest reason why not.
func (t *trace) compare(o *trace) error {
	t.letGo()
	if err := t.recording.Compare(o.recording); err != nil {
		return err
	}
	switch {
	case !slices.EqualFunc(t.inputs, o.inputs, func(a, b input) bool {
		return a.cell == b.cell && a.equal(b.look) && a.slot == b.slot && a.apart == b.apart
	}), !slices.EqualFunc(t.outputs, o.outputs, func(a, b output) bool { return a.cell == b.cell && a.equal(b.look) }):
		return cuda.ErrOtherTensors
	case !slices.EqualFunc(t.numbers, o.numbers, func(a, b varying) bool { return a.generator == b.generator }):
		return errOtherGenerator
	case !slices.EqualFunc(t.watches, o.watches, func(a, b watch) bool { return a.was.Equal(b.was) }):
		return errOwnChange
	}
	return nil
}
