package finance

import (
	"fmt"
	"math"
	"reflect"

	"github.com/weft/weft/tensor"
)

func fail(op, format string, args ...any) {
	panic(&tensor.Error{Op: op, Err: fmt.Errorf(format, args...)})
}

// rule is what an input may hold.
type rule uint8

const (
	required    rule = 1 << iota // otherwise nil means 0
	notNegative                  // it is finite in any case
)

// inputs turns the fields of one call into tensors of one device and type, and keeps track of the rows that are usable.
type inputs struct {
	op    string
	maker tensor.Maker
	dtype tensor.DType
	// onHost says that every field is a single Go number. The CPU then has the answer before a kernel could start.
	onHost bool
	usable *tensor.Tensor // nil if every row is
}

func inputsFor(op string, fields ...any) *inputs {
	in := &inputs{op: op, dtype: tensor.Float64, onHost: true}
	narrow, wide := false, false
	for _, field := range fields {
		if t, ok := field.(*tensor.Tensor); ok {
			in.maker = tensor.On(t.Device())
			narrow, wide = narrow || t.DType().IsFloat(), wide || t.DType() == tensor.Float64
		}
		_, single := number(field)
		in.onHost = in.onHost && (single || field == nil)
	}
	if narrow && !wide {
		in.dtype = tensor.Float32
	}
	if in.maker = in.maker.Of(in.dtype); in.onHost {
		in.maker = in.maker.On(tensor.CPU)
	}
	return in
}

func number(field any) (float64, bool) {
	switch v := reflect.ValueOf(field); {
	case v.CanFloat():
		return v.Float(), true
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	}
	return 0, false
}

// agree refuses fields whose last axes cannot be rows of one table, by their names.
func (in *inputs) agree(names []string, fields ...any) {
	rows, first := 1, ""
	for i, field := range fields {
		n := 1
		if t, ok := field.(*tensor.Tensor); ok && t.Rank() > 0 {
			n = t.Dim(-1)
		}
		for v := reflect.ValueOf(field); v.Kind() == reflect.Slice || v.Kind() == reflect.Array; v = v.Index(0) {
			if n = v.Len(); n == 0 {
				break
			}
		}
		switch {
		case rows == 1:
			rows, first = n, names[i]
		case n != 1 && n != rows:
			fail(in.op, "%s has %d values and %s has %d, which do not broadcast; give as many of each, or one for all", first, rows, names[i], n)
		}
	}
}

// convert returns a field as a tensor, whatever it holds.
func (in *inputs) convert(name string, field any) *tensor.Tensor {
	if t, ok := field.(*tensor.Tensor); ok {
		if t.IsInference() { // the Greeks and the root finder need a history of their own
			t = t.Detach()
		}
		return t.As(in.dtype)
	}
	if x, ok := number(field); ok {
		return in.maker.Full(x)
	}
	switch reflect.ValueOf(field).Kind() {
	case reflect.Invalid:
		fail(in.op, "%s is not set", name)
	case reflect.Slice, reflect.Array:
		return in.maker.New(field)
	}
	fail(in.op, "%s is a %T; it must be a number, a slice of numbers or a *tensor.Tensor", name, field)
	return nil
}

// take is convert for a field with a rule. A single Go number that breaks it is a slip in the program, and is refused.
func (in *inputs) take(name string, field any, r rule) *tensor.Tensor {
	if field == nil && r&required == 0 {
		field = 0
	}
	t := in.convert(name, field)
	switch x, single := number(field); {
	case !single && r&notNegative != 0:
		in.require(t.Ge(0).And(t.Lt(math.Inf(1))))
	case !single:
		in.require(t.IsFinite())
	case math.IsNaN(x) || math.IsInf(x, 0):
		fail(in.op, "%s is %v; it must be finite", name, x)
	case x < 0 && r&notNegative != 0:
		fail(in.op, "%s is %v; it cannot be negative", name, x)
	}
	return t
}

func (in *inputs) require(holds *tensor.Tensor) {
	if in.usable != nil {
		holds = holds.And(in.usable)
	}
	in.usable = holds
}

// shield replaces the unusable rows of tensors with harmless ones. Hiding a NaN afterwards is not enough: its gradient
// is 0 × NaN, which would reach any input that the rows share.
func (in *inputs) shield(tensors ...**tensor.Tensor) {
	for _, t := range tensors {
		if in.usable != nil {
			*t = tensor.Where(in.usable, *t, 1)
		}
	}
}

// result gives the unusable rows NaN, and puts the result where the caller's other tensors are.
func (in *inputs) result(t *tensor.Tensor) *tensor.Tensor {
	if in.usable != nil {
		t = tensor.Where(in.usable, t, math.NaN())
	}
	switch {
	case !in.onHost || tensor.DefaultDevice() == tensor.CPU:
		return t
	case t.Len() == 1:
		return tensor.Of(t.DType()).Full(t.Item(), t.Shape()...) // a kernel's argument: nothing is copied
	}
	return t.To(tensor.DefaultDevice())
}

func anyRequiresGrad(tensors ...*tensor.Tensor) bool {
	for _, t := range tensors {
		if t.RequiresGrad() {
			return true
		}
	}
	return false
}

// watched returns x plus a zero that requires a gradient, broadcast like another tensor, so that each row has a
// derivative of its own even where x is shared.
func watched(x, like *tensor.Tensor) *tensor.Tensor {
	return x.Add(tensor.Like(x).Zeros().RequireGrad()).Expand(like.Shape()...)
}

// slopes differentiates each row of y in the same row of each x.
func slopes(y *tensor.Tensor, x ...*tensor.Tensor) []*tensor.Tensor {
	return tensor.VJP(y, tensor.Like(y).Ones(y.Shape()...), x...)
}

// rootOf is Sqrt with a gradient of 0 at 0.
func rootOf(x *tensor.Tensor) *tensor.Tensor {
	if !x.RequiresGrad() {
		return x.Sqrt()
	}
	zero := x.Eq(0)
	return tensor.Where(zero, 0, tensor.Where(zero, 1, x).Sqrt())
}
