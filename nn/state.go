package nn

import "github.com/weft/weft/tensor"

// Stateful is a part of a training run that a Checkpoint can save and put back.
type Stateful interface {
	// State returns everything that changes during training, by name. Later steps must not alter what it returned.
	State() map[string]*tensor.Tensor
	// SetState puts back what State returned, given on any device. After an error it has changed nothing.
	SetState(state map[string]*tensor.Tensor) error
}
