package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// Mixed precision has one rule: a layer computes in the type of a 16-bit input. Parameters, their gradients, losses and
// a norm's statistics stay in Float32, so small updates are not rounded away.

func isHalf(x *tensor.Tensor) bool {
	return x.DType() == tensor.Float16 || x.DType() == tensor.BFloat16
}

// matching returns p in the type of x, if that has 16 bits. The cast is recorded, so p's gradient has p's own type.
func matching(p, x *tensor.Tensor) *tensor.Tensor {
	if p != nil && isHalf(x) {
		return p.As(x.DType())
	}
	return p
}

// widened returns x as a float of at least 32 bits.
func widened(x *tensor.Tensor) *tensor.Tensor {
	if x.DType() == tensor.Float64 {
		return x
	}
	return x.As(tensor.Float32)
}

// Cast returns the layer that converts to a type. Put Cast(tensor.BFloat16) first, and the layers after it compute in that.
func Cast(d tensor.DType) Activation {
	return Activation{fmt.Sprintf("Cast(%v)", d), func(x *tensor.Tensor) *tensor.Tensor { return x.As(d) }}
}

// Limits on a loss's scale. The upper one keeps it finite through a long run of tiny gradients.
const (
	leastScale = 1.0 / (1 << 16)
	mostScale  = 1 << 48
)

// LossScaler keeps Float16 gradients from rounding to zero, by multiplying the loss by a large power of two. A step
// whose gradients overflow is skipped and the scale halved; after Interval good steps in a row it is doubled. All that
// is decided on the device, so nothing waits. BFloat16 has Float32's range, and needs none of this.
type LossScaler struct {
	Interval int

	scale, streak, skipped *tensor.Tensor
}

// NewLossScaler returns a scaler on the default device with an Interval of 2000. 65536 is a good first scale.
func NewLossScaler(scale float64) *LossScaler {
	if !(scale >= leastScale && scale <= mostScale) {
		fail("NewLossScaler", "a scale of %v is not from 2^-16 to 2^48", scale)
	}
	count := tensor.Of(tensor.Int64)
	return &LossScaler{Interval: 2000, scale: tensor.Of(tensor.Float32).Full(scale).Eval(), streak: count.Zeros().Eval(), skipped: count.Zeros().Eval()}
}

// Backward is the loss's Backward, scaled. Call it several times to accumulate gradients.
func (s *LossScaler) Backward(loss *tensor.Tensor) {
	if d := loss.Device(); d != s.scale.Device() {
		s.scale, s.streak, s.skipped = s.scale.To(d), s.streak.To(d), s.skipped.To(d)
	}
	widened(loss).Mul(s.scale).Backward()
}

// Step is the optimiser's Step, on the gradients as they would have been without the scale.
func (s *LossScaler) Step(o Optimiser) {
	tensor.Watch(&s.Interval)
	checkSizes("LossScaler's Interval", s.Interval)
	finite := o.StepScaled(s.scale)
	streak := tensor.Where(finite, s.streak.Add(1), 0)
	due := streak.Ge(s.Interval)
	scale := tensor.Where(finite, tensor.Where(due, s.scale.Mul(2), s.scale), s.scale.Mul(0.5)).Clamp(leastScale, mostScale)
	streak, skipped := tensor.Where(due, 0, streak), s.skipped.Add(finite.Not())
	tensor.Eval(scale, streak, skipped)
	s.scale.Set(scale)
	s.streak.Set(streak)
	s.skipped.Set(skipped)
}

// Scale returns what the next loss will be multiplied by. It waits for the device.
func (s *LossScaler) Scale() float64 { return s.scale.Item() }

// Skipped returns how many steps overflowed. It waits for the device.
func (s *LossScaler) Skipped() int { return int(integer(s.skipped)) }

func (s *LossScaler) handles() map[string]*tensor.Tensor {
	return map[string]*tensor.Tensor{"scale": s.scale, "streak": s.streak, "skipped": s.skipped}
}

// State returns the scale and the counts of steps.
func (s *LossScaler) State() map[string]*tensor.Tensor { return snapshot(s.handles()) }

// SetState puts back what State returned.
func (s *LossScaler) SetState(state map[string]*tensor.Tensor) error {
	if err := sameForm(s.handles(), state); err != nil {
		return err
	}
	if scale := state["scale"].Item(); !(scale >= leastScale && scale <= mostScale) {
		return fmt.Errorf("a scale of %v would spoil every gradient", scale)
	}
	return assign(s.handles(), state)
}
