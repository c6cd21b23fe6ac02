package finance

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/weft/weft/tensor"
)

// batchSize is how many paths, or antithetic pairs, are in memory at once. It fills a large card, and is the same on
// every device, since the draws depend on it.
const batchSize = 1 << 20

// simulation is a MonteCarlo that has been checked, and the payoffs that it follows.
type simulation struct {
	MonteCarlo
	op      string
	payoffs []Payoff
	maker   tensor.Maker
	device  tensor.Device
	dtype   tensor.DType
	numbers map[string]float64 // the parameters
	copies  int                // of each draw's path: 2 if it is mirrored
}

func (mc MonteCarlo) simulation(op string, payoffs ...Payoff) *simulation {
	like := mc.Maker.Zeros()
	s := &simulation{MonteCarlo: mc, op: op, payoffs: payoffs, maker: tensor.Like(like), device: like.Device(), dtype: like.DType(), copies: 1}
	if mc.Antithetic {
		s.copies = 2
	}
	_, hasRate := mc.Model.Params["rate"]
	_, hasYears := mc.Model.Params["years"]
	switch {
	case mc.Model.Start == nil || mc.Model.Step == nil:
		fail(op, "the Model needs a Start and a Step; finance.GBM and finance.Heston make one")
	case mc.Model.Discount == nil && !hasRate:
		fail(op, `the Model has neither a Discount nor a parameter "rate"; a rate of 0 leaves payments as they are`)
	case hasYears:
		fail(op, `the parameter "years" comes from MonteCarlo's Years; take it out of the Model`)
	case !(mc.Years > 0) || mc.Steps < 1 || mc.Steps > tensor.MaxSteps:
		fail(op, "Years is %v and Steps %d; Years must be above 0, and Steps from 1 to %d", mc.Years, mc.Steps, tensor.MaxSteps)
	case mc.Paths < 2*s.copies || mc.Paths%s.copies != 0:
		fail(op, "Paths is %d; a standard error takes at least 2, or with Antithetic an even number from 4", mc.Paths)
	case s.dtype != tensor.Float32 && s.dtype != tensor.Float64:
		fail(op, "the Maker's type is %v; choose Float32 or Float64", s.dtype)
	case slices.ContainsFunc(payoffs, func(p Payoff) bool { return p.Pay == nil }):
		fail(op, "a Payoff has no Pay")
	}
	s.numbers = map[string]float64{"years": mc.Years}
	maps.Copy(s.numbers, mc.Model.Params)
	for name, x := range s.numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			fail(op, "the parameter %q is %v; it must be finite", name, x)
		}
	}
	return s
}

// batch is some paths that are simulated together.
type batch struct{ number, size int }

func (s *simulation) batches(yield func(batch) bool) {
	for n, left := 0, s.Paths/s.copies; left > 0 && yield(batch{n, min(left, batchSize)}); n++ {
		left -= batchSize
	}
}

// generator returns a batch's draws. Philox makes any two keys independent; the multiplier only keeps one seed's
// batches from being those of a nearby seed.
func (s *simulation) generator(b batch) *tensor.Generator {
	return tensor.NewGenerator(s.Seed + int64(uint64(b.number)*0x9e3779b97f4a7c15))
}

// constants returns the parameters as kernel arguments, so that other values compile nothing.
func (s *simulation) constants(shifts map[string]float64) map[string]*tensor.Tensor {
	params := make(map[string]*tensor.Tensor, len(s.numbers))
	for name, x := range s.numbers {
		params[name] = s.maker.Full(x + shifts[name])
	}
	return params
}

func (s *simulation) perPath(op, name string, t *tensor.Tensor) *tensor.Tensor {
	if t == nil || t.Rank() > 1 {
		fail(op, "%q must be a tensor with one element for each path, or one for all", name)
	}
	return t.As(s.dtype)
}

// begin returns the walks of a batch at time 0.
func (s *simulation) begin(b batch, params map[string]*tensor.Tensor) ([]*walk, *tensor.Generator) {
	g := s.generator(b)
	from := s.maker.From(g)
	d := &draws{normal: func() *tensor.Tensor { return from.Randn(b.size) }, uniform: func() *tensor.Tensor { return from.Rand(b.size) }}
	walks := make([]*walk, s.copies)
	for i := range walks {
		walks[i] = &walk{simulation: s, params: params, state: map[string]*tensor.Tensor{}, draws: d, mirrored: i > 0}
		walks[i].each(s.Model.Start, func(p Payoff) func(*Path) { return p.Start })
		walks[i].initial = maps.Clone(walks[i].state)
	}
	if len(walks[0].state) == 0 {
		fail(s.op, "the Model's Start sets no state")
	}
	return walks, g
}

func (w *walk) pathOf(payoff int) *Path { return (&Path{walk: w}).within(strconv.Itoa(payoff)) }

// each calls a function of the model, and then one of each payoff.
func (w *walk) each(model func(*Path), of func(Payoff) func(*Path)) {
	model(&Path{walk: w})
	for i, payoff := range w.payoffs {
		if f := of(payoff); f != nil {
			f(w.pathOf(i))
		}
	}
}

// stepped returns the walk's state after a step from the given one.
func (w walk) stepped(from map[string]*tensor.Tensor, c clock, d *draws) map[string]*tensor.Tensor {
	w.previous, w.state, w.clock, w.draws = from, maps.Clone(from), c, d
	w.each(w.Model.Step, func(p Payoff) func(*Path) { return p.Step })
	return w.state
}

// run takes a batch through so many steps. However many walks and payoffs there are, it is one kernel.
func (s *simulation) run(b batch, params map[string]*tensor.Tensor, steps int) []*walk {
	walks, g := s.begin(b, params)
	names := slices.Sorted(maps.Keys(walks[0].state))
	pack := func(flat []*tensor.Tensor, state map[string]*tensor.Tensor) []*tensor.Tensor {
		for _, name := range names {
			flat = append(flat, state[name])
		}
		return flat
	}
	unpack := func(flat []*tensor.Tensor, walk int) map[string]*tensor.Tensor {
		state := make(map[string]*tensor.Tensor, len(names))
		for i, name := range names {
			state[name] = flat[walk*len(names)+i]
		}
		return state
	}
	var first []*tensor.Tensor
	for _, w := range walks {
		first = pack(first, w.state)
	}
	first[0] = first[0].Expand(b.size)
	last := tensor.Scan(steps, first, func(step tensor.Step, now []*tensor.Tensor) (next []*tensor.Tensor) {
		step = step.From(g)
		c := clock{step.Index, func(schedule *tensor.Tensor) *tensor.Tensor { return step.At(schedule.Slice(0, 0, steps)) }}
		d := &draws{normal: step.Randn, uniform: step.Rand}
		for i, w := range walks {
			next = pack(next, w.stepped(unpack(now, i), c, d))
		}
		return next
	})
	for i, w := range walks {
		w.state = unpack(last, i)
	}
	return walks
}

// pays returns what each payoff pays on each path, discounted.
func (w *walk) pays() []*tensor.Tensor {
	var discount *tensor.Tensor
	if w.Model.Discount != nil {
		discount = w.perPath(w.op, "Discount", w.Model.Discount(&Path{walk: w}))
	} else {
		discount = w.params["rate"].Mul(w.params["years"]).Neg().Exp()
	}
	paid := make([]*tensor.Tensor, len(w.payoffs))
	for i, payoff := range w.payoffs {
		paid[i] = w.perPath(w.op, "Pay", payoff.Pay(w.pathOf(i))).Mul(discount)
	}
	return paid
}

// samples returns a batch's independent samples of each payoff. A path and its mirror make one.
func (s *simulation) samples(b batch, params map[string]*tensor.Tensor) []*tensor.Tensor {
	walks := s.run(b, params, s.Steps)
	paid := walks[0].pays()
	if s.Antithetic {
		for i, mirrored := range walks[1].pays() {
			paid[i] = paid[i].Add(mirrored).Mul(0.5)
		}
	}
	for i := range paid {
		paid[i] = paid[i].Expand(b.size)
	}
	return paid
}
