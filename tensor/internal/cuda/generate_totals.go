package cuda

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// totals writes the struct that reduce.cuh carries its running results in.
func (w *writer) totals() {
	w.line(0, "\nstruct Totals {")
	for i, f := range w.Folds {
		class := w.class(f.Value)
		identity := fmt.Sprint(f.Op.Identity)
		if math.IsInf(f.Op.Identity, 0) {
			identity = fmt.Sprintf("__longlong_as_double(%#x)", math.Float64bits(f.Op.Identity))
			if class == graph.Int64 {
				identity = fmt.Sprintf("%#x", class.FloatBits(f.Op.Identity))
			}
		}
		w.line(1, "%s t%d = %s;", typeNames[class], i, identity)
	}
	w.line(1, "__device__ void merge(Totals other) {")
	for i, f := range w.Folds {
		w.line(2, "t%d = %s;", i, call(f.Op, w.class(f.Value), fmt.Sprint("t", i), fmt.Sprint("other.t", i)))
	}
	w.line(1, "}")
	w.line(0, "};")
}

func (w *writer) totalParameters() []string {
	parameters := []string{"Totals* partials", "unsigned* arrivals"}
	if last := w.Code[len(w.Code)-1]; last.Action == graph.Result {
		return append(parameters, typeNames[last.DType]+"* result0")
	}
	for i, f := range w.Folds {
		parameters = append(parameters, fmt.Sprintf("%s* result%d", typeNames[w.class(f.Value)], i))
	}
	return parameters
}

// finish writes what is done with the totals of result i.
func (w *writer) finish() {
	if first := w.Finishing(); first < len(w.Code) {
		w.statements(2, func(i int) bool { return i >= first })
		return
	}
	for i := range w.Folds {
		w.line(2, "result%[1]d[i] = totals.t%[1]d;", i)
	}
}

// ahead is how many quads a thread takes at a time. A long body has work to do while it waits, and no registers to spare;
// nor has a thread that keeps the totals of four columns.
func (w *writer) ahead() int {
	const short = 10
	body := w.Code[:w.Finishing()]
	slow := func(in graph.Instr) bool { return in.Action == graph.Store || in.Op != nil && in.Op.Costly }
	if w.Mode == graph.FoldOuter || len(body) > short || slices.ContainsFunc(body, slow) {
		return 1
	}
	return 2
}
