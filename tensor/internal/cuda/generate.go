package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/tensor/internal/graph"
)

var typeNames = [graph.NumDTypes]string{
	graph.Bool: "bool", graph.Uint8: "unsigned char", graph.Int8: "signed char", graph.Int16: "short", graph.Int32: "int",
	graph.Int64: "long long", graph.Float16: "Half", graph.BFloat16: "BFloat", graph.Float32: "float", graph.Float64: "double",
}

var skeletons = map[graph.Mode]struct{ file, function string }{
	graph.Map: {"elementwise.cuh", "for_each_quad"}, graph.MapTiles: {"tiles.cuh", "for_each_quad_in_tiles"},
	graph.FoldInner: {"reduce.cuh", "reduce_rows"}, graph.FoldOuter: {"reduce.cuh", "reduce_columns"},
}

// writer writes a program as CUDA C++. Learners read the result, so it is laid out and named with care.
// Its parameters must stay in the order in which arguments, in launch.go, packs them.
type writer struct {
	*graph.Program
	strings.Builder
	names  []string // of the ports
	inLoop []bool   // nil unless the program has a loop
}

func (w *writer) line(indent int, format string, args ...any) {
	fmt.Fprintf(w, "%s%s\n", strings.Repeat("  ", indent), fmt.Sprintf(format, args...))
}

func generate(p *graph.Program, wide bool) string {
	w := &writer{Program: p, names: make([]string, len(p.Ports))}
	counts := map[graph.Action]int{}
	for _, in := range p.Code {
		if prefix := map[graph.Action]string{graph.Load: "in", graph.Store: "out", graph.Position: "position", graph.Lookup: "table"}[in.Action]; prefix != "" {
			w.names[in.Ref] = fmt.Sprint(prefix, counts[in.Action])
			counts[in.Action]++
		}
	}

	w.line(0, "using Index = %s;", map[bool]string{false: "int", true: "long long"}[wide])
	w.includes()
	if len(p.Carries) > 0 {
		w.inLoop = p.InLoop()
	}
	if len(p.Folds) > 0 {
		w.totals()
	}
	w.line(0, "")
	w.line(0, `extern "C" __global__ void __launch_bounds__(%d) fused(`, threads)
	w.line(2, "%s) {", strings.Join(w.parameters(), ",\n    "))
	w.line(1, "const Index size[] = {%s};", strings.Join(numbered("size%d", p.Rank), ", "))
	switch skeleton := skeletons[p.Mode].function; p.Mode {
	case graph.Map, graph.MapTiles:
		w.line(1, "%s(size, [&](Site<%d> site) {", skeleton, p.Rank)
		w.body()
		w.line(1, "});")
	default:
		w.line(1, "%s<%d, %d>(size, aligned, partials, arrivals, [&](Site<%d> site, bool aligned) {", skeleton, p.Outer, w.ahead(), p.Rank)
		w.body()
		w.line(1, "}, [&](Index i, Totals totals) {")
		w.finish()
		w.line(1, "});")
	}
	w.line(0, "}")
	return w.String()
}

func numbered(format string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

func (w *writer) includes() {
	w.line(0, `#include "%s"`, skeletons[w.Mode].file)
	w.line(0, `#include "elements.cuh"`)
	w.line(0, `#include "functions.cuh"`)
	included := map[string]bool{"": true}
	for _, in := range w.Code {
		if in.Op != nil && !included[in.Op.Header] {
			included[in.Op.Header] = true
			w.line(0, `#include "%s"`, in.Op.Header)
		}
	}
	if slices.ContainsFunc(w.Code, func(in graph.Instr) bool { return in.Action == graph.Position }) {
		w.line(0, `#include "philox.cuh"`)
	}
}

// startsEarly reports whether a program's kernel may start as early.cuh describes, which the driver also launches faster.
// One with a loop gains more from __restrict__, which lets a step's loads pass the last one's stores.
func startsEarly(p *graph.Program) bool { return len(p.Carries) == 0 }

func (w *writer) parameters() []string {
	pointer := "* "
	if !startsEarly(w.Program) {
		pointer = "* __restrict__ "
	}
	groups := []string{strings.Join(numbered("Index size%d", w.Rank), ", ")}
	for _, in := range w.Code {
		var first string
		switch t := typeNames[in.DType]; in.Action {
		case graph.Const:
			groups = append(groups, fmt.Sprintf("%s c%d", t, in.Ref))
			continue
		case graph.Load, graph.Lookup:
			first = "const " + t + pointer
		case graph.Store:
			first = t + pointer
		case graph.Position:
			first = "long long "
		default:
			continue
		}
		name := w.names[in.Ref]
		strides := numbered("Index "+name+"_stride%d", givenStrides(w.Program, in.Ref))
		groups = append(groups, strings.Join(append([]string{first + name}, strides...), ", "))
	}
	groups = append(groups, "bool aligned")
	if w.inLoop != nil {
		groups = append(groups, "unsigned first_step, unsigned end_step")
	}
	if len(w.Folds) > 0 {
		groups = append(groups, strings.Join(w.totalParameters(), ", "))
	}
	return groups
}

// givenStrides counts a port's strides that are arguments: all but the last, if that is compiled in.
func givenStrides(p *graph.Program, port int) int {
	if p.Ports[port].Step == graph.StepAny {
		return p.Rank
	}
	return p.Rank - 1
}

// stride is a port's stride along an axis.
func (w *writer) stride(port, axis int) string {
	switch {
	case axis < givenStrides(w.Program, port):
		return fmt.Sprintf("%s_stride%d", w.names[port], axis)
	case w.Ports[port].Step == graph.StepZero:
		return "0"
	}
	return "1"
}

// address is where a port's quad starts.
func (w *writer) address(port int) string {
	sum := w.names[port]
	for axis := range w.Rank {
		switch stride := w.stride(port, axis); stride {
		case "0":
		case "1":
			sum += fmt.Sprintf(" + site.at[%d]", axis)
		default:
			sum += fmt.Sprintf(" + site.at[%d] * %s", axis, stride)
		}
	}
	return sum
}
