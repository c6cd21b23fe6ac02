package nn

import "github.com/weft/weft/tensor"

// Trainer takes an optimiser's steps. On a GPU it captures the step, and after the first few replays it as one CUDA graph,
// with the results of the plain loop. tensor.Capture says what such a step may do.
type Trainer struct{ *tensor.Captured }

// NewTrainer returns a trainer that lowers a loss: a function of a batch and its targets that gives one number.
func NewTrainer(o Optimiser, loss func(x, y *tensor.Tensor) *tensor.Tensor) Trainer {
	if o == nil || loss == nil {
		fail("NewTrainer", "the optimiser or the loss is nil")
	}
	gradients := func(in ...*tensor.Tensor) []*tensor.Tensor {
		l := loss(in[0], in[1])
		l.Backward()
		return []*tensor.Tensor{l}
	}
	var own *Descent
	switch o := o.(type) {
	case *SGD:
		own = &o.Descent
	case *Adam:
		own = &o.Descent
	default: // the user's may depend on more than it declares, so it is rehearsed
		return Trainer{tensor.Capture(func(in ...*tensor.Tensor) []*tensor.Tensor {
			results := gradients(in...)
			o.Step()
			return results
		})}
	}
	return Trainer{tensor.CaptureThen(gradients, func() {
		tensor.Watch(&own.identity)
		o.Step()
	})}
}

// Step computes the loss of a batch, updates the parameters, and returns that loss. It does not wait for the device.
func (t Trainer) Step(x, y *tensor.Tensor) *tensor.Tensor { return t.Run(x, y)[0] }
