package tensor

import (
	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// row is an element-wise op: its CPU loops, its CUDA expression and the types that it works in. Its gradient rule is in
// the method beside it; as a field here, Go would see an initialisation cycle, since rules use other ops.
type row struct {
	graph.Op
	typing typing
}

// typing is how an op's types follow from its operands'.
type typing uint8

const (
	arithmetic typing = iota // their common type, with bools counted as Int64
	floating                 // the same, with integers as Float32
	comparing                // computed as for arithmetic; the result is Bool
	logical                  // Bool only
	selecting                // a Bool, then two of their common type
)

// step is what a gradient rule is given: the gradient g of the result y, and the operands a and b. Rules are written
// in tensor ops, so they serve every device, fuse, and can be differentiated again.
type step struct{ g, a, b, y *Tensor }

// rule gives the gradient of one operand.
type rule func(step) *Tensor

// keep says what an op's rules use, which must stay in memory until Backward.
type keep uint8

const (
	keepNothing  keep = 0
	keepOperands keep = 1
	keepResult   keep = 2
)

// gradient is an op's rules, one for each operand. The zero gradient is that of an op that has none.
type gradient struct {
	keep  keep
	rules [3]rule
}

func rules(k keep, each ...rule) gradient {
	g := gradient{keep: k}
	copy(g.rules[:], each)
	return g
}

// apply broadcasts and converts the operands, tensors or Go numbers, and returns the pending result.
func (r *row) apply(grad gradient, operands ...any) *Tensor {
	var space [3]value
	values := space[:len(operands)]
	var shape []int
	var first *graph.Node
	for i, x := range operands {
		t, ok := x.(*Tensor)
		if !ok {
			continue
		}
		if values[i] = t.capture(r.Name); first == nil {
			first, shape = values[i].Node, values[i].Shape
			continue
		}
		sameDevice(r.Name, first, values[i].Node)
		shape = broadcast(r.Name, shape, values[i].Shape)
	}
	work, result := r.types(operands, values)
	m := modeOf(values)

	inputs, recorded := make([]*graph.Node, 3)[:len(values)], false
	for i, v := range values {
		switch {
		case r.typing == selecting && i == 0:
		case v.Node == nil:
			d := work.Class() // the number is not rounded before use…
			if r.typing == comparing && work.IsFloat() {
				d = work // …except to be compared: a Float16 made from 0.1 equals 0.1
			}
			v.Node = graph.Constant(first.Backend, d, nil, numberOf(r.Name, operands[i]).bits(d))
		case v.history != nil && grad.rules[i] != nil && m&inference == 0:
			// Recording these two steps leaves the op's own rule nothing to undo.
			v, recorded = v.cast(work).expand(shape), true
		default:
			v = value{Node: graph.Cast(v.Node, work), mode: v.mode}
		}
		values[i], inputs[i] = v, v.Node
	}
	out := graph.Apply(&r.Op, result, shape, inputs...)
	check(r.Name, graph.Bound(out))
	if !recorded && m == 0 {
		return fresh(out)
	}
	return record(r.Name, out, values, grad.keep, grad.back(len(values), DType(work))).tensor()
}

// types returns the type that the operands are converted to, and that of the result.
func (r *row) types(operands []any, values []value) (work, result graph.DType) {
	if r.typing == selecting {
		if values[0].DType != graph.Bool {
			fail(r.Name, "the condition is %v, not bool; make one with Gt, Eq and the like", values[0].DType)
		}
		operands, values = operands[1:], values[1:]
	}
	for _, v := range values {
		if v.Node != nil {
			work = promote(work, v.DType)
		}
	}
	exact := !work.IsFloat()
	for i, v := range values {
		if v.Node == nil {
			work = numberOf(r.Name, operands[i]).meet(work)
		}
	}
	switch {
	case r.typing == logical && work != graph.Bool:
		fail(r.Name, "an operand is %v, not bool", work)
	case r.typing == floating && !work.IsFloat():
		work = graph.Float32
	case r.typing == comparing && exact && work.IsFloat():
		work = graph.Float64 // Float32 would merge integers above 2^24
	case work == graph.Bool && r.typing != logical && r.typing != selecting:
		work = graph.Int64
	}
	if r.typing == comparing {
		return work, graph.Bool
	}
	return work, work
}

// back adapts the rules to the engine.
func (g gradient) back(operands int, d DType) autograd.Rule[*Tensor] {
	return func(s autograd.Step[*Tensor]) []*Tensor {
		given := step{g: s.Grad, y: s.Out}
		if len(s.In) > 0 {
			given.a, given.b = s.In[0], s.In[len(s.In)-1]
		}
		grads := make([]*Tensor, operands)
		for i := range grads {
			if s.Needs(i) {
				grads[i] = g.rules[i](given).As(d)
			}
		}
		return grads
	}
}
