package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// Dropout zeroes each element with probability Rate, and scales the others up to keep the mean (Srivastava et al., 2014).
// An input marked by Inference passes unchanged.
type Dropout struct {
	Rate float64
	fixed
}

// NewDropout returns a layer that drops so much, from 0 up to but not including 1.
func NewDropout(rate float64) *Dropout {
	d := &Dropout{Rate: rate}
	d.check()
	return d
}

func (d *Dropout) check() {
	if !(d.Rate >= 0 && d.Rate < 1) {
		fail("Dropout", "the rate is %v; it must be at least 0 and below 1", d.Rate)
	}
}

// Forward draws from the generator that tensor.Seed sets. No mask is stored: the gradient's kernel draws it again.
func (d *Dropout) Forward(x *tensor.Tensor) *tensor.Tensor {
	tensor.Watch(&d.Rate)
	if d.check(); d.Rate == 0 || x.IsInference() {
		return x
	}
	kept := tensor.On(x.Device()).Rand(x.Shape()...).Ge(d.Rate)
	return tensor.Where(kept, x.Mul(1/(1-d.Rate)), 0)
}

func (d *Dropout) String() string { return fmt.Sprintf("Dropout(%v)", d.Rate) }
