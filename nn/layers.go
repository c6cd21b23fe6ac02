package nn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

func fail(op, format string, args ...any) {
	panic(&tensor.Error{Op: op, Err: fmt.Errorf(format, args...)})
}

// checkSizes refuses a layer's sizes unless each is at least 1.
func checkSizes(op string, sizes ...int) {
	if slices.Min(sizes) < 1 {
		fail(op, "sizes %v: each must be at least 1", sizes)
	}
}

// Layer is a function of a tensor, with parameters to learn. It is training unless its input is marked by Inference.
type Layer interface {
	Forward(x *tensor.Tensor) *tensor.Tensor
	Parameters() []*tensor.Tensor
}

// fixed is embedded in layers that learn nothing.
type fixed struct{}

// Parameters returns none.
func (fixed) Parameters() []*tensor.Tensor { return nil }

// Sequential is layers applied in turn.
type Sequential []Layer

// MLP returns Linear layers between the given widths, with ReLU between them and nothing after the last.
func MLP(widths ...int) Sequential {
	if len(widths) < 2 {
		fail("MLP", "widths %v: give at least those of the input and the output", widths)
	}
	s := Sequential{NewLinear(widths[0], widths[1])}
	for i := 2; i < len(widths); i++ {
		s = append(s, ReLU(), NewLinear(widths[i-1], widths[i]))
	}
	return s
}

// Forward applies each layer to the result of the one before. A Linear and the Activation after it run as one op.
func (s Sequential) Forward(x *tensor.Tensor) *tensor.Tensor {
	for i := 0; i < len(s); i++ {
		if l, ok := s[i].(*Linear); ok && i+1 < len(s) {
			if a, ok := s[i+1].(Activation); ok {
				x, i = l.With(x, a), i+1
				continue
			}
		}
		x = s[i].Forward(x)
	}
	return x
}

// Parameters returns those of every layer.
func (s Sequential) Parameters() []*tensor.Tensor {
	var all []*tensor.Tensor
	for _, l := range s {
		all = append(all, l.Parameters()...)
	}
	return all
}

func (s Sequential) String() string {
	names := make([]string, len(s))
	for i, l := range s {
		names[i] = fmt.Sprint(l)
	}
	return strings.Join(names, " → ")
}
