package nn

import (
	"math"
	"slices"

	"github.com/weft/weft/tensor"
)

// cohort is parameters that one kernel updates, packed into vectors. So a rule is written once, in tensor ops, and costs
// the host no more for a hundred parameters than for one. Only the gradients are copied: the last step left the rest packed.
type cohort struct {
	*Descent
	kind
	members []*parameter
	size    int
	maker   tensor.Maker // of tensors like value and grad

	value, grad *tensor.Tensor // in Float32 or Float64: a squared gradient underflows in 16 bits
	grads       []*tensor.Tensor
	changes     []change
}

type kind struct {
	treatment
	device tensor.Device
	dtype  tensor.DType
}

// change is some tensors' packed values before a step and after it.
type change struct {
	tensors       []*tensor.Tensor
	before, after *tensor.Tensor
}

// cohortSize bounds the memory that updating one cohort takes.
const cohortSize = 1 << 26

// cohorts gathers the parameters that have gradients, and returns the others too.
func (d *Descent) cohorts() (cohorts []*cohort, idle []*parameter) {
	for _, p := range d.parameters {
		g := p.Grad()
		if g == nil {
			idle = append(idle, p)
			continue
		}
		tensor.Watch(&p.treatment)
		own := kind{p.treatment, g.Device(), g.DType()}
		own.exempt = own.exempt && d.WeightDecay > 0
		i := slices.IndexFunc(cohorts, func(c *cohort) bool { return c.kind == own && c.size < cohortSize })
		if i < 0 {
			i, cohorts = len(cohorts), append(cohorts, &cohort{Descent: d, kind: own})
		}
		c := cohorts[i]
		c.members, c.grads, c.size = append(c.members, p), append(c.grads, g), c.size+g.Len()
	}
	for _, c := range cohorts {
		c.pack()
	}
	return cohorts, idle
}

func wide(d tensor.DType) tensor.DType { return max(d, tensor.Float32) }

func (c *cohort) pack() {
	tensors := make([]*tensor.Tensor, len(c.members))
	for i, p := range c.members {
		tensors[i] = p.Tensor
	}
	c.changes = append(make([]change, 0, 4), change{tensors: tensors, before: tensor.Pack(tensors...)})
	c.maker = tensor.On(c.device).Of(wide(c.dtype))
	c.value, c.grad = c.changes[0].before, tensor.Pack(c.grads...)
	if c.dtype != wide(c.dtype) {
		c.grad = c.grad.As(tensor.Float32)
		// Small steps would be lost in 16 bits, so they are taken in a Float32 master, of which the parameter is a copy.
		// Where it no longer is, somebody has Set it.
		master := c.kept("master")
		c.value = tensor.Where(master.As(c.dtype).Eq(c.value), master, c.value)
	}
}

// kept returns the packed value of something that is kept for each parameter, and starts as zeros.
func (c *cohort) kept(name string) *tensor.Tensor {
	tensors := make([]*tensor.Tensor, len(c.members))
	for i, p := range c.members {
		if tensors[i] = p.kept[name]; tensors[i] == nil {
			tensors[i] = c.maker.Zeros(p.Shape()...)
			p.kept[name] = tensors[i]
		}
	}
	c.changes = append(c.changes, change{tensors: tensors, before: tensor.Pack(tensors...)})
	return c.changes[len(c.changes)-1].before
}

// moment multiplies a running total by a factor, adds a term to it, and returns it.
func (c *cohort) moment(name string, factor float64, term *tensor.Tensor) *tensor.Tensor {
	after := c.kept(name).Mul(factor).Add(term)
	c.changes[len(c.changes)-1].after = after
	return after
}

// decay returns the members' weight decay.
func (c *cohort) decay() float64 {
	if c.exempt {
		return 0
	}
	return c.WeightDecay
}

// learningRate returns this step's rate.
func (c *cohort) learningRate() *tensor.Tensor {
	d := c.Descent // a captured step keeps the function, which must not keep the cohort's tensors
	return c.maker.Varying(func() float64 { return d.rate })
}

// filled returns 1 - beta^n, where the members are being updated for the nth time.
func (c *cohort) filled(beta float64) *tensor.Tensor {
	d, missed := c.Descent, c.missed
	if d.skipped == nil {
		return c.maker.Varying(func() float64 { return 1 - math.Pow(beta, float64(d.steps-missed)) })
	}
	n := c.maker.Varying(func() float64 { return float64(d.steps - missed) }).Sub(d.skippedOn(c.device)).Maximum(1)
	return n.Mul(math.Log(beta)).Expm1().Neg()
}

// commit computes the members' next values and their moments, by one kernel. If finite is false they stay as they were.
func (c *cohort) commit(next, finite *tensor.Tensor) {
	if c.changes[0].after = next; c.dtype != wide(c.dtype) {
		c.changes[0].after, c.changes[1].after = next.As(c.dtype), next
	}
	results := make([]*tensor.Tensor, len(c.changes))
	for i, change := range c.changes {
		if results[i] = change.after; finite != nil {
			results[i] = tensor.Where(finite.To(c.device), change.after, change.before)
		}
	}
	tensor.Eval(results...)
	for i, change := range c.changes {
		results[i].Unpack(change.tensors...)
	}
}
