package graph

import "slices"

const (
	// maxFusions is how many kernels may compute a node without storing it: one forward and one backward.
	maxFusions = 2
	// maxRepeatedWork is the most work that is done again for each copy of a broadcast value, rather than stored first.
	maxRepeatedWork = 4
)

// lowering turns expressions over one index space into straight-line code.
type lowering struct {
	Kernel
	seen     []lowered
	latest   map[*Node]int // a node's last place in seen; made only once seen is too long to search
	thrifty  bool          // equal constants share an argument, at the price of a kernel that depends on their values
	overused int32         // the count of fusions at which a node is stored instead
	inlined  []*Node       // computed here and not stored
	missing  []*Node       // must be evaluated first; the code is useless unless this is empty
	order    []int         // of the axes in the results' memory, if it is not row-major

	ints arena[int]
	axes arena[Axis]
}

// reset empties l for a new index space. It keeps the memory, and lets go of every node and buffer.
func (l *lowering) reset(space []int) {
	l.Mode, l.Rank, l.Outer, l.Sizes, l.Steps = Map, 0, 0, space, 0
	l.Ports, l.Code, l.Folds, l.Carries, l.Constants = l.Ports[:0], l.Code[:0], l.Folds[:0], l.Carries[:0], l.Constants[:0]
	l.Layouts, l.Totals, l.seen, l.inlined, l.missing = emptied(l.Layouts), emptied(l.Totals), emptied(l.seen), emptied(l.inlined), emptied(l.missing)
	l.latest, l.order, l.thrifty, l.overused = nil, nil, false, maxFusions
	l.ints, l.axes = l.ints[:0], l.axes[:0]
}

// whole returns the axes of a value that fills the index space.
func (l *lowering) whole() []Axis {
	return broadcastInto(l.axes.take(len(l.Sizes)), l.Sizes, len(l.Sizes))
}

// args returns an instruction's one argument.
func (l *lowering) args(value int) []int { return append(l.ints.take(1)[:0], value) }

// lowered is a node's value in the code, as seen through axes.
type lowered struct {
	node  *Node
	axes  []Axis
	value int
}

// shortSearch is the length up to which searching a list is quicker than keeping a map.
const shortSearch = 32

// lookUp returns the value that n was last lowered to, if any.
func (l *lowering) lookUp(n *Node) *lowered {
	if l.latest != nil {
		if i, ok := l.latest[n]; ok {
			return &l.seen[i]
		}
		return nil
	}
	for i := len(l.seen) - 1; i >= 0; i-- {
		if l.seen[i].node == n {
			return &l.seen[i]
		}
	}
	return nil
}

func (l *lowering) remember(v lowered) {
	l.seen = append(l.seen, v)
	switch {
	case l.latest != nil:
		l.latest[v.node] = len(l.seen) - 1
	case len(l.seen) > shortSearch:
		l.latest = make(map[*Node]int, cap(l.seen))
		for i, e := range l.seen {
			l.latest[e.node] = i
		}
	}
}

func (l *lowering) emit(in Instr) int {
	l.Code = append(l.Code, in)
	return len(l.Code) - 1
}

func (l *lowering) port(d DType, layout Layout) int {
	l.Ports, l.Layouts = append(l.Ports, Port{DType: d}), append(l.Layouts, layout)
	return len(l.Ports) - 1
}

// value emits the code for n, indexed from the index space through axes. A root is a node that the kernel stores.
func (l *lowering) value(n *Node, axes []Axis, root bool) int {
	earlier := l.lookUp(n)
	if earlier != nil && slices.Equal(earlier.axes, axes) {
		return earlier.value
	}
	f := n.form.Load()
	if !root && l.storeFirst(n, f, axes, earlier != nil) {
		l.missing = append(l.missing, n)
		return 0
	}
	v := l.compute(n, f, axes)
	l.remember(lowered{n, axes, v})
	if !root && f.computes() {
		l.inlined = append(l.inlined, n)
	}
	return v
}

// storeFirst decides whether n gets a kernel of its own. No rule looks at a size, except to see whether it is 1, so a
// new batch size gives the same kernels.
func (l *lowering) storeFirst(n *Node, f *form, axes []Axis, again bool) bool {
	switch {
	case f.kind == reduced, f.kind == variable: // a loop has lowered its own variables, so this one is an error
		return true
	case f.weight.varies:
		return again
	case !f.computes(), f.weight.work == 0:
		return false
	case again, n.fused.Load() >= l.overused:
		return true // it would be computed at two sets of positions, or has been computed often enough
	}
	return f.weight.work > maxRepeatedWork && l.repeats(axes)
}

// repeats reports whether a value varies along some axes of the index space and is repeated along others. One that
// never varies is left out, as backends compute it only once.
func (l *lowering) repeats(axes []Axis) bool {
	varies, repeated := false, false
	for i, size := range l.Sizes {
		if size > 1 {
			used := slices.ContainsFunc(axes, func(a Axis) bool { return a.From == i })
			varies, repeated = varies || used, repeated || !used
		}
	}
	return varies && repeated
}

func (l *lowering) compute(n *Node, f *form, axes []Axis) int {
	switch f.kind {
	case stored:
		return l.emit(Instr{Action: Load, DType: n.DType, Ref: l.port(n.DType, f.layout.through(l.ints.take(len(l.Sizes)), axes))})
	case counting:
		positions := f.layout
		if positions.Strides == nil {
			positions.Strides = rowMajorInto(l.ints.take(len(n.Shape)), n.Shape)
		}
		return l.emit(Instr{Action: Position, DType: Int64, Ref: l.port(Int64, positions.through(l.ints.take(len(l.Sizes)), axes))})
	case constant:
		equal := func(in Instr) bool { return in.Action == Const && in.DType == n.DType && l.Constants[in.Ref] == f.bits }
		if l.thrifty {
			if i := slices.IndexFunc(l.Code, equal); i >= 0 {
				return i
			}
		}
		l.Constants = append(l.Constants, f.bits)
		return l.emit(Instr{Action: Const, DType: n.DType, Ref: len(l.Constants) - 1})
	case viewed:
		return l.value(f.inputs[0], compose(l.axes.take(len(f.axes)), axes, f.axes), false)
	case taken:
		index := l.value(f.inputs[0], axes, false)
		start := Layout{Buffer: f.layout.Buffer, Offset: f.layout.Offset, Strides: l.ints.take(len(l.Sizes))}
		return l.emit(Instr{Action: Lookup, DType: n.DType, Args: l.args(index), Ref: l.port(n.DType, start)})
	case cast:
		return l.emit(Instr{Action: Convert, DType: n.DType, Args: l.args(l.value(f.inputs[0], axes, false))})
	}
	args := l.ints.take(len(f.inputs))
	for i, in := range f.inputs {
		seen := axes
		if !slices.Equal(in.Shape, n.Shape) {
			seen = broadcastInto(l.axes.take(len(in.Shape)), in.Shape, len(n.Shape))
			compose(seen, axes, seen)
		}
		args[i] = l.value(in, seen, false)
	}
	v := l.emit(Instr{Action: Compute, DType: n.DType.Class(), Op: f.op, Args: args})
	if n.DType != n.DType.Class() {
		// Rounding here, and not only at a store, makes a result the same however it is fused.
		v = l.emit(Instr{Action: Convert, DType: n.DType, Args: l.args(v)})
	}
	return v
}

// arguments counts the numbers that the kernel would take, at most.
func (l *lowering) arguments() int { return len(l.Constants) + len(l.Ports)*(1+len(l.Sizes)) }
