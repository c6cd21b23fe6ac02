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

// Captured is a step of a loop that a GPU can repeat as one CUDA graph.
type Captured struct {
	step   func(in ...*Tensor) []*Tensor
	ending func()

	mu        sync.Mutex
	known     acquaintance
	onHost    bool       // the last run that was watched used only the CPU
	variants  []*variant // the most recently used first
	strangers int        // how many runs in a row have fitted no variant
	workspace cuda.Workspace

	replays, kernels int
}

// variant is the step for one set of shapes and watched values.
type variant struct {
	*trace
	strikes int     // how many traces in a row have differed from the one before
	player  *player // set once two have agreed

	// A run calls the step only once, so no trace can vouch for the first rehearsal. One on either side of it does.
	script  []graph.Fingerprint // of that rehearsal, at each of its checks
	replays int
	vouched bool
}

const (
	mostVariants = 16
	// mostStrikes allows for a step whose first runs differ because they set things up.
	mostStrikes = 3
)

// Capture returns a step that is run as written at first, and replayed once two runs have launched the same kernels.
// A replay gives the bits that running it would. It takes new arguments, draws new random numbers, reads the present value
// of every tensor that the step uses, and does the step's Set, Backward and ZeroGrad. No earlier value is overwritten.
// Other shapes get a recording of their own. On the CPU the step is always run as written.
//
// Before a replay the step is rehearsed: its Go code runs on stand-ins, and launches nothing. If it asks for other work than
// was recorded, because a Go number or a branch has changed, Run panics with ErrNotReplayable. Declare such changes with
// Varying and Watch. A step that reads a tensor's elements, mixes devices or launches a kernel of your own is refused too.
func Capture(step func(in ...*Tensor) []*Tensor) *Captured { return CaptureThen(step, func() {}) }

// CaptureThen is Capture for a step followed by an ending that is replayed with no rehearsal, which saves the host that
// time. Nothing checks the ending, so it must give Watch or Varying every Go variable that it depends on, and assign to
// none outside Varying. nn.Trainer ends so with its optimiser's step.
func CaptureThen(step func(in ...*Tensor) []*Tensor, ending func()) *Captured {
	if step == nil || ending == nil {
		fail("Capture", "the step is nil")
	}
	return &Captured{step: step, ending: ending}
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
	switch {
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
		v.letGo()
		return c.plainly(handles(arguments))
	case v.player == nil || v.replays == 1 && !v.vouched:
		return c.confirm(v, arguments)
	}
	return c.replay(v, arguments)
}

// replay plays v, the first variant, unless a rehearsal shows that the step has changed.
func (c *Captured) replay(v *variant, arguments []value) []*Tensor {
	played := false
	defer func() {
		if v.letGo(); !played {
			c.variants = slices.Delete(c.variants, 0, 1)
		}
	}()
	results, err := v.player.play(c, v.trace, c.rehearse(v, arguments))
	check("Run", err)
	played, v.replays, c.replays, c.kernels = true, v.replays+1, c.replays+1, v.recording.Kernels()
	return results
}

// doubt ends a refusal. A recording's first replay is checked only by the runs that follow it.
func (c *Captured) doubt() string {
	if slices.ContainsFunc(c.variants, func(v *variant) bool { return v.replays == 1 || v.replays == 2 }) {
		return ", and the first replay of a recording may have missed the change"
	}
	return ""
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

// plainly runs the step as written.
func (c *Captured) plainly(in []*Tensor) []*Tensor { return c.perform(in, c.ending) }

// perform calls the step and an ending, and evaluates the results. A nil one stays nil.
func (c *Captured) perform(in []*Tensor, ending func()) []*Tensor {
	results := slices.Clone(c.step(in...))
	ending()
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
		v.vouched = v.replays > 0
		return results
	}
	was, doubt := *v, c.doubt()
	if *v = (variant{trace: t, strikes: v.strikes + 1}); was.player != nil || was.replays > 0 || v.strikes >= mostStrikes {
		fail("Run", "%w: %w. This run was done as written%s", ErrNotReplayable, difference, doubt)
	}
	return results
}
