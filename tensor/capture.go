package tensor

import (
	"errors"
	"slices"
	"sync"

	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// ErrNotReplayable is the cause of every refusal of a captured step.
var ErrNotReplayable = errors.New("the step cannot be replayed")

// Captured is a step of a loop that a GPU can repeat as one CUDA graph, without running its Go code.
type Captured struct {
	step func(in ...*Tensor) []*Tensor

	mu        sync.Mutex
	known     acquaintance
	onHost    bool       // the last run that was watched used only the CPU
	variants  []*variant // the most recently used first
	strangers int        // how many runs in a row have fitted no variant
	workspace cuda.Workspace
	leftovers []leftover // of the last trace, until a replay

	runs, replays, kernels int
}

// variant is the step for one set of shapes and watched values.
type variant struct {
	*trace
	strikes int     // how many traces in a row have differed from the one before
	player  *player // set once two have agreed
}

const (
	mostVariants = 16
	// mostStrikes allows for a step whose first runs differ because they set things up.
	mostStrikes = 3
)

// rechecked reports whether a run, counted from 0, is traced again. A step that branches on its number mostly does so at
// the multiples of some round number, counting from 0 or from 1, so those are the runs to look at.
func rechecked(run int) bool {
	round := func(n int) bool {
		return n == 12 || n == 60 || n == 256 || n == 600 || n == 2520 || n%6000 == 0 || n%8192 == 0
	}
	return round(run) || round(run+1)
}

// Capture returns a step that is run as written at first, and replayed once two runs have launched the same kernels.
// A replay gives the bits that running it would. It takes new arguments, draws new random numbers, reads the present value
// of every tensor that the step uses, and does the step's Set, Backward and ZeroGrad. No earlier value is overwritten.
// Other shapes get a recording of their own. On the CPU the step is always run as written.
//
// A replay runs none of the step's Go code, except what it gave to Varying. So a step that reads a tensor's elements, mixes
// devices or launches a kernel of your own is refused, with ErrNotReplayable. So is one that is seen to change from run to
// run; it is traced again from time to time, but a rare change can escape that. Declare changes with Varying and Watch.
func Capture(step func(in ...*Tensor) []*Tensor) *Captured {
	if step == nil {
		fail("Capture", "the step is nil")
	}
	return &Captured{step: step}
}

// Replays returns how many runs have been replays.
func (c *Captured) Replays() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replays
}

// Kernels returns how many kernels the step launched when it was last recorded or replayed.
func (c *Captured) Kernels() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kernels
}

// Run does the step once, and returns its results evaluated and without history. It does not wait for the device.
// Runs from several goroutines take turns.
func (c *Captured) Run(in ...*Tensor) []*Tensor {
	arguments, onHost := make([]value, len(in)), true
	for i, t := range in {
		arguments[i] = t.capture("Run")
		onHost = onHost && deviceOf(arguments[i].Backend) == CPU
	}
	Eval(in...)
	if graph.Observed() != nil { // it is part of a larger step
		return c.plainly(handles(arguments))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.runs++; {
	case c.onHost && onHost:
		return c.plainly(handles(arguments))
	case c.onHost || c.known.handles == nil:
		results, _ := c.watched(arguments, nil)
		return results
	}
	i := slices.IndexFunc(c.variants, func(v *variant) bool { return v.fits(c, arguments) })
	if i < 0 {
		return c.explore(arguments)
	}
	v := c.variants[i]
	c.prefer(v)
	c.strangers = 0
	switch {
	case v.recording.Kernels() > cuda.MostKernels:
		return c.plainly(handles(arguments))
	case v.player == nil || rechecked(c.runs-1):
		return c.confirm(v, arguments)
	}
	results, err := v.player.play(c, v.trace)
	if err != nil {
		c.variants = slices.Delete(c.variants, 0, 1)
		check("Run", err)
	}
	for _, l := range c.leftovers {
		l.expire()
	}
	c.leftovers = nil
	c.replays, c.kernels = c.replays+1, v.recording.Kernels()
	return results
}

// prefer puts a variant first. The one that was first lets go of its copies of the state, which are now of no use.
func (c *Captured) prefer(v *variant) {
	if len(c.variants) > 0 && c.variants[0] != v && c.variants[0].player != nil {
		c.variants[0].player.rest()
	}
	others := slices.DeleteFunc(c.variants, func(o *variant) bool { return o == v })
	c.variants = slices.Insert(others[:min(len(others), mostVariants-1)], 0, v)
}

// ready gives v a player. If that leaves the workspace too large, the other variants lose theirs until they are next used.
func (c *Captured) ready(v *variant) {
	player, err := newPlayer(v.trace, &c.workspace)
	check("Run", err)
	if c.workspace.Shrink(player.replay) {
		for _, other := range c.variants {
			other.player = nil
		}
	}
	v.player = player
}

func handles(values []value) []*Tensor {
	tensors := make([]*Tensor, len(values))
	for i, v := range values {
		tensors[i] = v.tensor()
	}
	return tensors
}

// plainly runs the step as written. A nil result stays nil.
func (c *Captured) plainly(in []*Tensor) []*Tensor {
	results := slices.Clone(c.step(in...))
	var nodes []*graph.Node
	for i, t := range results {
		if t != nil {
			n := t.capture("Run").Node
			results[i], nodes = value{Node: n}.tensor(), append(nodes, n)
		}
	}
	check("Run", graph.Eval(nodes...))
	return results
}

// explore runs a step that fits no variant. Tracing is slow, so a step that never repeats itself is seldom traced.
func (c *Captured) explore(arguments []value) []*Tensor {
	if c.strangers++; c.strangers > 2*mostVariants && c.strangers%64 != 0 {
		return c.plainly(handles(arguments))
	}
	results, t := c.watched(arguments, cuda.NewRecorder())
	if t != nil {
		c.prefer(&variant{trace: t})
	}
	return results
}

// confirm traces the step again, and lets v be replayed if it did the same as before.
func (c *Captured) confirm(v *variant, arguments []value) []*Tensor {
	recorder := cuda.NewRecorder()
	results, t := c.watched(arguments, recorder)
	if t == nil {
		return results
	}
	difference := v.compare(t)
	if difference == nil {
		if v.player == nil {
			c.ready(v)
		}
		c.leftovers = c.known.leftovers(recorder)
		return results
	}
	replayed := v.player != nil
	switch *v = (variant{trace: t, strikes: v.strikes + 1}); {
	case replayed:
		fail("Run", "%w: %w. This run was done as written, but earlier replays may have missed the change", ErrNotReplayable, difference)
	case v.strikes >= mostStrikes:
		fail("Run", "%w: %w. Every run so far, this one too, was done as written", ErrNotReplayable, difference)
	}
	return results
}
