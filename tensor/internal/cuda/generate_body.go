package cuda

import (
	"fmt"
	"strings"

	"github.com/weft/weft/tensor/internal/graph"
)

// body loads a quad of each input, computes four elements and stores a quad of each output.
func (w *writer) body() {
	var loads, stores [2][]string // the statements for a whole aligned quad, and for any other
	for _, in := range w.Code {
		if in.Action != graph.Load && in.Action != graph.Store {
			continue
		}
		quad, address, step := w.names[in.Ref]+"_quad", w.address(in.Ref), w.Ports[in.Ref].Step
		if in.Action == graph.Load && step == graph.StepZero {
			w.line(2, "%s %s_value = *(%s);", typeNames[in.DType], w.names[in.Ref], address)
			continue
		}
		w.line(2, "Quad<%s> %s;", typeNames[in.DType], quad)
		each := fmt.Sprintf("%s, %s, site.count", address, w.stride(in.Ref, w.Rank-1))
		list, forms := &loads, [2]string{quad + " = load(" + address + ");", quad + " = gather(" + each + ");"}
		if in.Action == graph.Store {
			list, forms = &stores, [2]string{"store(" + address + ", " + quad + ");", "scatter(" + each + ", " + quad + ");"}
		}
		if step != graph.StepOne {
			forms[0] = forms[1]
		}
		list[0], list[1] = append(list[0], forms[0]), append(list[1], forms[1])
	}
	if len(w.Folds) > 0 {
		w.line(2, "Quad<Totals> totals;")
	}
	w.either(loads)
	if w.inLoop != nil {
		w.loop()
	} else {
		finishing := w.Finishing()
		w.forEach(2, func() {
			w.statements(3, func(i int) bool { return i < finishing })
			for i, f := range w.Folds {
				w.line(3, "totals[k].t%d = %s;", i, w.value(f.Value))
			}
		})
	}
	w.either(stores)
	if len(w.Folds) > 0 {
		w.line(2, "return totals;")
	}
}

// forEach writes a loop over the elements of a quad.
func (w *writer) forEach(indent int, body func()) {
	w.line(indent, "#pragma unroll")
	w.line(indent, "for (int k = 0; k < 4; k++) {")
	body()
	w.line(indent, "}")
}

// statements writes the chosen instructions.
func (w *writer) statements(indent int, chosen func(i int) bool) {
	for i, in := range w.Code {
		switch {
		case !chosen(i), in.Action == graph.Const:
		case in.Action == graph.Result:
			w.line(indent, "result0[i] = %s;", narrowed(in.DType, w.value(in.Args[0])))
		case in.Action == graph.Store && w.inLoop != nil:
			w.line(indent, "%s_quad[k] = %s;", w.names[in.Ref], narrowed(in.DType, state(in.Args[0])))
		case in.Action == graph.Store:
			w.line(indent, "%s_quad[k] = %s;", w.names[in.Ref], narrowed(in.DType, w.value(in.Args[0])))
		case w.inLoop != nil && !w.inLoop[i]:
			w.line(indent, "%s = %s;", w.value(i), w.expression(i))
		default:
			w.line(indent, "%s %s = %s;", typeNames[w.class(i)], w.value(i), w.expression(i))
		}
	}
}

// either branches once for all the ports, so that their loads are in flight together. Deciding at run time lets one
// kernel serve every size and alignment.
func (w *writer) either(statements [2][]string) {
	if len(statements[0]) == 0 {
		return
	}
	for i, opening := range []string{"if (aligned && site.count == 4) {", "} else {"} {
		w.line(2, "%s", opening)
		for _, s := range statements[i] {
			w.line(3, "%s", s)
		}
	}
	w.line(2, "}")
}

func (w *writer) value(i int) string {
	if in := w.Code[i]; in.Action == graph.Const {
		return fmt.Sprint("c", in.Ref)
	}
	if w.inLoop != nil && !w.inLoop[i] {
		return fmt.Sprintf("v%d[k]", i)
	}
	return fmt.Sprint("v", i)
}

func (w *writer) class(i int) graph.DType { return w.Code[i].DType.Class() }

func (w *writer) expression(i int) string {
	in := w.Code[i]
	switch in.Action {
	case graph.Counter:
		return "step"
	case graph.Total:
		return fmt.Sprint("totals.t", in.Ref)
	case graph.State:
		return state(i)
	case graph.Load:
		if w.Ports[in.Ref].Step == graph.StepZero {
			return w.names[in.Ref] + "_value"
		}
		return w.names[in.Ref] + "_quad[k]"
	case graph.Position:
		if w.Ports[in.Ref].Step == graph.StepQuad {
			// The mask changes nothing, but shows the compiler that the four share a Philox counter.
			return fmt.Sprintf("((%s) & ~3LL) | k", w.address(in.Ref))
		}
		return fmt.Sprintf("%s + k * %s", w.address(in.Ref), w.stride(in.Ref, w.Rank-1))
	case graph.Lookup:
		// Past the end of a short quad the number may be anything.
		return fmt.Sprintf("%s[k < site.count ? %s : 0]", w.names[in.Ref], w.value(in.Args[0]))
	case graph.Convert:
		v, from, to := w.value(in.Args[0]), w.class(in.Args[0]), in.DType.Class()
		switch {
		case from == to:
		case from == graph.Float64 && in.DType.IsHalf(): // see graph.RoundToOdd
			v = fmt.Sprintf("__int_as_float(__float_as_int(__double2float_rz(%[1]s)) | (__double2float_rz(%[1]s) != %[1]s))", v)
		case from.IsFloat() && to == graph.Int64:
			v = "truncate(" + v + ")"
		default:
			v = fmt.Sprintf("(%s)%s", typeNames[to], v)
		}
		return narrowed(in.DType, v)
	}
	operands := make([]string, len(in.Args))
	for i, arg := range in.Args {
		operands[i] = w.value(arg)
	}
	return call(in.Op, w.class(in.Args[len(in.Args)-1]), operands...)
}

// narrowed rounds a value of d's class to d.
func narrowed(d graph.DType, value string) string {
	if d == d.Class() {
		return value
	}
	return fmt.Sprintf("(%s)%s", typeNames[d], value)
}

// call writes an op's expression for operands of a class.
func call(op *graph.Op, class graph.DType, operands ...string) string {
	text := op.CUDA
	if class == graph.Int64 && op.CUDAInt != "" {
		text = op.CUDAInt
	}
	for i, operand := range operands {
		text = strings.ReplaceAll(text, "$"+string(rune('a'+i)), operand)
	}
	return text
}
