package nn

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/tensor"
)

// Optimiser updates parameters from their gradients.
type Optimiser interface {
	// Step updates the parameters that have gradients, and forgets those. It does not wait for the device.
	Step()
	// StepScaled is Step for gradients that are too large by a factor, as a LossScaler makes them. If one is not finite it
	// changes nothing but the place in the schedule. It returns a Bool that says whether they all were.
	StepScaled(scale *tensor.Tensor) (finite *tensor.Tensor)
	ZeroGrad()
	Stateful
}

// Descent is what the optimisers have in common. Its fields may be changed between steps, captured ones too.
type Descent struct {
	Rate float64
	// Schedule, if set, gives each step a factor for Rate.
	Schedule Schedule
	// WeightDecay draws the parameters toward zero, but for those given to NoDecay.
	WeightDecay float64
	// ClipNorm, if above 0, scales all the gradients down alike, so that the norm of them all is at most this.
	// ClipValue, if above 0, then limits the size of each element.
	ClipNorm, ClipValue float64

	parameters []*parameter // in the order in which they are packed
	moments    []string     // the names of what the rule keeps for each parameter
	steps      int
	rate       float64        // of the latest step
	skipped    *tensor.Tensor // how many steps had a gradient that was not finite; only the device knows
	norm       *tensor.Tensor
	identity   *int // shows a Trainer that another optimiser has been assigned over this one
}

type parameter struct {
	*tensor.Tensor
	index int // its name in a checkpoint
	treatment
	kept map[string]*tensor.Tensor // its moments, and its master if it has 16 bits
}

// treatment is what parameters must share to be updated together.
type treatment struct {
	missed int // the steps at which it had no gradient
	exempt bool
}

// newDescent leaves out repeats, so that a shared weight is updated once.
func newDescent(op string, tensors []*tensor.Tensor, rate float64, moments ...string) Descent {
	d, seen := Descent{Rate: rate, moments: moments, identity: new(int)}, map[*tensor.Tensor]bool{}
	for i, t := range tensors {
		if err := tensor.Catch(func() { t.Grad() }); err != nil {
			fail(op, "tensor %d is not a parameter: %w", i, err)
		}
		if !seen[t] {
			seen[t] = true
			d.parameters = append(d.parameters, &parameter{Tensor: t, index: len(d.parameters), kept: map[string]*tensor.Tensor{}})
		}
	}
	// With the roundest sizes first, each parameter starts as well aligned as its own size is.
	roundness := func(p *parameter) int { return bits.TrailingZeros(uint(p.Len() | 256)) }
	slices.SortStableFunc(d.parameters, func(a, b *parameter) int { return cmp.Compare(roundness(b), roundness(a)) })
	return d
}

// NoDecay exempts some parameters from WeightDecay, as is usual for biases and the gains of norms.
func (d *Descent) NoDecay(params ...*tensor.Tensor) {
	for i, t := range params {
		at := slices.IndexFunc(d.parameters, func(p *parameter) bool { return p.Tensor == t })
		if at < 0 {
			fail("NoDecay", "tensor %d is not one of the optimiser's parameters", i)
		}
		d.parameters[at].exempt = true
	}
}

// ZeroGrad forgets the gradients without using them. Step does so by itself.
func (d *Descent) ZeroGrad() {
	for _, p := range d.parameters {
		p.ZeroGrad()
	}
}

// Steps returns how many steps have been taken.
func (d *Descent) Steps() int { return d.steps }

// NextRate returns the rate that the next step will use.
func (d *Descent) NextRate() float64 {
	if d.Schedule == nil {
		return d.Rate
	}
	return d.Rate * d.Schedule(d.steps)
}

// GradNorm returns the norm of all the gradients, before clipping, at the last step that had ClipNorm or a scale, or nil.
func (d *Descent) GradNorm() *tensor.Tensor {
	if d.norm == nil {
		return nil
	}
	return d.norm.Detach()
}

// step gives each cohort of parameters to a rule, which returns their next values. scale may be nil, and then so is finite.
func (d *Descent) step(scale *tensor.Tensor, rule func(c *cohort) *tensor.Tensor) (finite *tensor.Tensor) {
	tensor.Watch(&d.WeightDecay, &d.ClipNorm, &d.ClipValue, &d.skipped)
	if !(d.WeightDecay >= 0 && d.ClipNorm >= 0 && d.ClipValue >= 0) {
		fail("Step", "WeightDecay is %v, ClipNorm %v and ClipValue %v; none may be negative", d.WeightDecay, d.ClipNorm, d.ClipValue)
	}
	cohorts, idle := d.cohorts()
	if len(cohorts) == 0 {
		fail("Step", "no parameter has a gradient; call Backward on the loss first")
	}
	// Counting inside Varying has a replay count too.
	cohorts[0].maker.Varying(func() float64 {
		rate := d.NextRate()
		if !(rate >= 0) || math.IsInf(rate, 0) {
			fail("Step", "the rate at step %d is %v; it must be finite and not negative", d.steps, rate)
		}
		d.rate = rate
		d.steps++
		for _, p := range idle {
			p.missed++
		}
		return rate
	})
	finite = d.condition(cohorts, scale)
	for _, c := range cohorts {
		c.commit(rule(c), finite)
	}
	if finite != nil {
		keep(&d.skipped, finite.Not().As(tensor.Int64).Add(d.skippedOn(finite.Device())))
	}
	d.ZeroGrad()
	return finite
}

// condition undoes the scale of the gradients and clips them. Only their norm takes a kernel of its own.
func (d *Descent) condition(cohorts []*cohort, scale *tensor.Tensor) (finite *tensor.Tensor) {
	if scale != nil {
		if scale.Rank() != 0 {
			fail("StepScaled", "the scale has shape %v; it must be a scalar", scale.Shape())
		}
		for _, c := range cohorts {
			c.grad = c.grad.Div(scale.Detach().To(c.device).As(c.grad.DType()))
		}
	}
	if scale != nil || d.ClipNorm > 0 {
		var squares any = 0
		for _, c := range cohorts {
			squares = c.grad.Mul(c.grad).Sum().To(cohorts[0].device).Add(squares)
		}
		keep(&d.norm, squares.(*tensor.Tensor).Sqrt())
	}
	for _, c := range cohorts {
		if d.ClipNorm > 0 {
			excess := d.norm.To(c.device).Add(1e-6).Div(d.ClipNorm).Maximum(1)
			c.grad = c.grad.Div(excess.As(c.grad.DType()))
		}
		if d.ClipValue > 0 {
			c.grad = c.grad.Maximum(-d.ClipValue).Minimum(d.ClipValue)
		}
	}
	if scale == nil {
		return nil
	}
	return d.norm.IsFinite()
}

// skippedOn returns the number of skipped steps, as an operand.
func (d *Descent) skippedOn(device tensor.Device) any {
	if d.skipped == nil {
		return 0
	}
	return d.skipped.To(device)
}

// keep gives a lasting tensor a value. Its handle stays the same, as a captured step needs.
func keep(lasting **tensor.Tensor, value *tensor.Tensor) {
	if *lasting == nil {
		*lasting = value
	}
	(*lasting).Set(value)
}
