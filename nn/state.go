package nn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/tensor"
)

// Stateful is a part of a training run that a Checkpoint can save and put back.
type Stateful interface {
	// State returns everything that changes during training, by name. Later steps must not alter what it returned.
	State() map[string]*tensor.Tensor
	// SetState puts back what State returned, given on any device. After an error it has changed nothing.
	SetState(state map[string]*tensor.Tensor) error
}

// integers returns state that is whole numbers.
func integers(numbers map[string]int64) map[string]*tensor.Tensor {
	state := make(map[string]*tensor.Tensor, len(numbers))
	for name, n := range numbers {
		state[name] = tensor.On(tensor.CPU).New([]int64{n}).Reshape()
	}
	return state
}

func integer(t *tensor.Tensor) int64 { return t.Int64s()[0] }

// sameForm returns an error unless given has just the names of own, with their shapes and types.
func sameForm(own, given map[string]*tensor.Tensor) error {
	for _, name := range slices.Sorted(maps.Keys(own)) {
		switch have, got := own[name], given[name]; {
		case got == nil:
			return fmt.Errorf("%q is missing", name)
		case !slices.Equal(have.Shape(), got.Shape()) || have.DType() != got.DType():
			return fmt.Errorf("%q is given as %v %v, and is %v %v here", name, got.DType(), got.Shape(), have.DType(), have.Shape())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if own[name] == nil {
			return fmt.Errorf("%.80q is given, and has no place here", name)
		}
	}
	return nil
}

// snapshot returns the values that some handles have now.
func snapshot(handles map[string]*tensor.Tensor) map[string]*tensor.Tensor {
	values := make(map[string]*tensor.Tensor, len(handles))
	for name, t := range handles {
		values[name] = t.Detach()
	}
	return values
}

// assign points handles at the values of their names, which must have the same form.
func assign(handles, values map[string]*tensor.Tensor) error {
	return tensor.Catch(func() {
		moved := make(map[string]*tensor.Tensor, len(handles)) // all of them first, as a card may fill up
		for name, t := range handles {
			moved[name] = values[name].Detach().To(t.Device()).Eval()
		}
		for name, t := range handles {
			if t.Set(moved[name]); t.IsParameter() {
				t.ZeroGrad()
			}
		}
	})
}

// SetParameters gives a model's parameters the values of their names, as Named has them, and forgets their gradients.
// The values may be on any device. It changes nothing unless every name, shape and type matches.
func SetParameters(m Model, values map[string]*tensor.Tensor) error {
	return restore(Named(m), values)
}

// restore is assign, once the forms have been checked.
func restore(own, values map[string]*tensor.Tensor) error {
	if err := sameForm(own, values); err != nil {
		return err
	}
	return assign(own, values)
}
