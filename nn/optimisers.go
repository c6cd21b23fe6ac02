package nn

import "github.com/weft/weft/tensor"

// SGD is gradient descent, with momentum if that is set. Its fields may be changed between steps.
type SGD struct {
	Descent
	Momentum float64
	// Nesterov steps along the gradient plus the momentum's next contribution, rather than along the velocity.
	Nesterov bool
}

// NewSGD returns an optimiser of the given parameters with no momentum.
func NewSGD(params []*tensor.Tensor, rate float64) *SGD {
	return &SGD{Descent: newDescent("NewSGD", params, rate, "velocity")}
}

// Step updates the parameters from their gradients, and forgets those.
func (o *SGD) Step() { o.StepScaled(nil) }

// StepScaled is as Optimiser says.
func (o *SGD) StepScaled(scale *tensor.Tensor) (finite *tensor.Tensor) {
	tensor.Watch(&o.Momentum, &o.Nesterov)
	return o.step(scale, func(c *cohort) *tensor.Tensor {
		direction := c.penalised()
		if o.Momentum != 0 {
			velocity := c.moment("velocity", o.Momentum, direction)
			if o.Nesterov {
				velocity = velocity.Mul(o.Momentum).Add(direction)
			}
			direction = velocity
		}
		return c.value.Sub(direction.Mul(c.learningRate()))
	})
}

// penalised returns the gradient of the loss plus that of decay·value²/2.
func (c *cohort) penalised() *tensor.Tensor {
	if c.decay() == 0 {
		return c.grad
	}
	return c.grad.Add(c.value.Mul(c.decay()))
}

// Adam scales each element's step by the size of its recent gradients (Kingma and Ba, 2015). Its fields may be changed
// between steps.
type Adam struct {
	Descent
	Beta1, Beta2, Epsilon float64
	// Decoupled makes it AdamW: WeightDecay shrinks the parameters directly, and is not scaled as gradients are.
	Decoupled bool
}

// NewAdam returns an optimiser of the given parameters with the paper's other settings.
func NewAdam(params []*tensor.Tensor, rate float64) *Adam { return newAdam("NewAdam", params, rate) }

// NewAdamW is NewAdam with a decoupled WeightDecay of 0.01 (Loshchilov and Hutter, 2019).
func NewAdamW(params []*tensor.Tensor, rate float64) *Adam {
	o := newAdam("NewAdamW", params, rate)
	o.WeightDecay, o.Decoupled = 0.01, true
	return o
}

func newAdam(op string, params []*tensor.Tensor, rate float64) *Adam {
	return &Adam{Descent: newDescent(op, params, rate, "mean", "square"), Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8}
}

// Step updates the parameters from their gradients, and forgets those.
func (o *Adam) Step() { o.StepScaled(nil) }

// StepScaled is as Optimiser says.
func (o *Adam) StepScaled(scale *tensor.Tensor) (finite *tensor.Tensor) {
	tensor.Watch(&o.Beta1, &o.Beta2, &o.Epsilon, &o.Decoupled)
	if !(o.Beta1 >= 0 && o.Beta1 < 1 && o.Beta2 >= 0 && o.Beta2 < 1) {
		fail("Step", "Beta1 is %v and Beta2 %v; each must be at least 0 and below 1", o.Beta1, o.Beta2)
	}
	return o.step(scale, func(c *cohort) *tensor.Tensor {
		value, g, rate := c.value, c.grad, c.learningRate()
		if !o.Decoupled {
			g = c.penalised()
		} else if c.decay() != 0 {
			value = value.Sub(value.Mul(rate.Mul(c.decay())))
		}
		mean := c.moment("mean", o.Beta1, g.Mul(1-o.Beta1))
		square := c.moment("square", o.Beta2, g.Mul(g).Mul(1-o.Beta2))
		// Both averages started at zero; dividing by how far they have filled removes that bias.
		spread := square.Div(c.filled(o.Beta2)).Sqrt().Add(o.Epsilon)
		return value.Sub(mean.Mul(rate.Div(c.filled(o.Beta1))).Div(spread))
	})
}
