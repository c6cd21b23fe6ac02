package finance

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/weft/weft/internal/interrupt"
	"github.com/weft/weft/progress"
	"github.com/weft/weft/tensor"
)

// MonteCarlo simulates a Model. A batch of paths is one kernel, which keeps each path in registers, so memory grows
// with neither Paths nor Steps.
type MonteCarlo struct {
	Model Model
	Years float64
	Steps int // of equal length
	Paths int // mirrored ones included
	// Seed fixes the paths: they are the same, to rounding, on every device, and more Paths only add to them. float32
	// and float64 have different ones.
	Seed int64
	// Antithetic pairs each path with its mirror image, whose draws are reversed.
	Antithetic bool
	// Maker chooses the device and the type, as in tensor.Of(tensor.Float64). The default is Float32 on the default
	// device. Totals are kept in float64 either way.
	Maker tensor.Maker

	// Quiet hides the progress bar that a long run shows.
	Quiet bool
	// Context, if set, stops a run as Ctrl-C does at the prompt: with a panic, for tensor.Catch, that gives the estimate so far.
	Context context.Context
}

// Control is a payoff whose price is known. If it moves with the payoff that is being priced, its error on the same
// paths shows most of that one's.
type Control struct {
	Payoff Payoff
	Price  any // a Go number, or a tensor of one
}

// Price estimates the mean of the discounted payoff, corrected by any controls. Their weights are fitted by least squares.
func (mc MonteCarlo) Price(payoff Payoff, controls ...Control) Estimate {
	payoffs, known := []Payoff{payoff}, []float64{}
	for _, c := range controls {
		payoffs = append(payoffs, c.Payoff)
		known = append(known, inputsFor("Price", c.Price).take("a Control's Price", c.Price, required).Item())
	}
	s := mc.simulation("Price", payoffs...)
	if s.Paths/s.copies < len(controls)+2 {
		fail(s.op, "%d paths are too few to fit %d controls", s.Paths, len(controls))
	}
	params := s.constants(nil)
	estimate := func(m *moments) Estimate {
		e := m.estimate(known)
		if e.Method = "mean of the payoffs"; len(known) > 0 {
			e.Method += ", corrected by control variates"
		}
		return e
	}
	return s.finite(estimate(s.measure("price", estimate, func(b batch) []*tensor.Tensor { return s.samples(b, params) })))
}

// finite refuses an estimate that is not.
func (s *simulation) finite(e Estimate) Estimate {
	if math.IsNaN(e.Value-e.Value) || math.IsNaN(e.StdErr-e.StdErr) {
		fail(s.op, "the estimate is %v: some path's value is not finite; look for the root or logarithm of a negative number, or an overflow", e)
	}
	return e
}

// Payoffs returns the discounted payoff of each path. Unlike the estimates, it takes memory for every one.
func (mc MonteCarlo) Payoffs(payoff Payoff) *tensor.Tensor {
	s := mc.simulation("Payoffs", payoff)
	return s.collect(s.Steps, func(w *walk) *tensor.Tensor { return w.pays()[0] })
}

// States returns a state of the model on each path after each of the given numbers of steps, with shape
// [Paths len(after)]. With none given, it is after every number from 0 to Steps. Each is simulated from the start.
func (mc MonteCarlo) States(name string, after ...int) *tensor.Tensor {
	s := mc.simulation("States")
	if len(after) == 0 {
		for steps := range s.Steps + 1 {
			after = append(after, steps)
		}
	}
	columns := make([]*tensor.Tensor, len(after))
	for i, steps := range after {
		if steps < 0 || steps > s.Steps {
			fail(s.op, "there is no state after %d steps: there are %d", steps, s.Steps)
		}
		columns[i] = s.collect(steps, func(w *walk) *tensor.Tensor { return (&Path{walk: w}).Get(name) })
	}
	return tensor.Stack(1, columns...)
}

// collect returns a value of each path, with each mirror after its original.
func (s *simulation) collect(steps int, of func(*walk) *tensor.Tensor) *tensor.Tensor {
	var parts []*tensor.Tensor
	stopped := s.watch()
	for b := range s.batches {
		if err := stopped(); err != nil {
			fail(s.op, "interrupted: %w", err)
		}
		var copies []*tensor.Tensor
		for _, w := range s.run(b, s.constants(nil), steps) {
			copies = append(copies, of(w).Expand(b.size))
		}
		parts = append(parts, tensor.Stack(1, copies...).Reshape(-1).Eval())
	}
	return tensor.Concat(0, parts...)
}

// watch returns a function that says whether the user has since asked to stop.
func (s *simulation) watch() func() error {
	prompt := interrupt.Context()
	return func() error {
		if s.Context != nil && s.Context.Err() != nil {
			return s.Context.Err()
		}
		return prompt.Err()
	}
}

const (
	queued   = 8   // batches that a GPU is given before the host waits for their totals
	manyRuns = 256 // batches that get a progress bar however quick they are
)

// measure sums up some samples of every batch. soFar makes the estimate that an interruption reports.
func (s *simulation) measure(what string, soFar func(*moments) Estimate, samples func(batch) []*tensor.Tensor) *moments {
	m, stopped, began := &moments{copies: s.copies}, s.watch(), time.Now()
	var bar *progress.Bar
	defer func() {
		if bar != nil {
			bar.Close()
		}
	}()
	shown := 0
	for b := range s.batches {
		err := stopped()
		if err == nil {
			err = tensor.Catch(func() { m.queue(samples(b)) })
		}
		if cause := stopped(); cause != nil {
			if m.read(); m.count < 2 {
				fail(s.op, "interrupted: %w", cause)
			}
			fail(s.op, "interrupted after %d of %d paths, at %v: %w", m.count*s.copies, s.Paths, soFar(m), cause)
		} else if err != nil {
			panic(err)
		}
		if last := (b.number+1)*batchSize*s.copies >= s.Paths; last || s.device != tensor.CUDA || b.number%queued == 0 {
			m.read()
			if bar == nil && !last && !s.Quiet && (s.Paths >= manyRuns*batchSize || time.Since(began) > time.Second) {
				bar = progress.New(fmt.Sprintf("paths for the %s", what), s.Paths)
			}
			if bar != nil {
				bar.Add(m.count*s.copies - shown)
				shown = m.count * s.copies
			}
		}
	}
	return m
}
