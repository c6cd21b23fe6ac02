package graph

import "slices"

// Finisher is a backend whose reductions can end with element-wise ops on their totals, such as a mean's division. On a
// card, a second kernel for so little work would take as long as the first.
type Finisher interface{ FinishesTotals() }

// EvalTotals evaluates the reductions that n waits on. If n is made of nothing but those and numbers, a Finisher evaluates n
// itself, in the same kernel. The totals are then not stored, so nothing else should want them.
func EvalTotals(n *Node) error {
	totals := Reductions(n)
	if _, ok := n.Backend.(Finisher); !ok || len(totals) == 0 || totals[0] == n {
		return Eval(totals...)
	}
	var batches []*batch
	for _, t := range totals {
		batches = place(batches, t, t.form.Load())
	}
	b := batches[0]
	if len(batches) > 1 || !slices.Equal(b.totals, n.Shape) {
		return Eval(totals...)
	}
	defer b.release()
	b.finished = n
	return b.run(false)
}

// lowerFinish adds the code that makes b.finished of the batch's folds, unless that would have to read anything else.
func (b *batch) lowerFinish() bool {
	l := &b.lowering
	if len(l.Folds) != len(b.nodes) {
		return false
	}
	code, constants, ports, inlined := len(l.Code), len(l.Constants), len(l.Ports), len(l.inlined)
	l.Sizes, l.seen, l.latest = b.totals, emptied(l.seen), nil
	whole := l.whole()
	for i, n := range b.nodes {
		l.remember(lowered{n, whole, l.emit(Instr{Action: Total, DType: n.DType, Ref: i})})
	}
	l.emit(Instr{Action: Result, DType: b.finished.DType, Args: l.args(l.value(b.finished, whole, true))})
	l.Sizes = b.space
	if len(l.Ports) == ports && len(l.missing) == 0 && l.arguments() <= maxArguments {
		return true
	}
	l.Code, l.Constants, l.Ports, l.Layouts, l.inlined = l.Code[:code], l.Constants[:constants], l.Ports[:ports], l.Layouts[:ports], l.inlined[:inlined]
	return false
}

// Finishing returns where the code for each total starts, after that for each element. If there is none, that is its end.
func (p *Program) Finishing() int {
	if i := slices.IndexFunc(p.Code, func(in Instr) bool { return in.Action == Total }); i >= 0 {
		return i
	}
	return len(p.Code)
}
