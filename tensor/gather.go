package tensor

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Reading by index and adding by index are each other's gradients. Both are built on one pair, lookUp and addUp.

// indices returns an integer tensor as Int64 positions along an axis of v, from 0. InRange says how they are checked.
func (v value) indices(op string, axis int, index *Tensor) *Tensor {
	given := index.capture(op)
	sameDevice(op, v.Node, given.Node)
	if given.DType.IsFloat() || given.DType == graph.Bool {
		fail(op, "the indices are %v, not integers; convert them with As, or give a mask to MaskedSelect", given.DType)
	}
	return given.within(op, graph.FromEitherEnd, v.Shape[axis], func(i int) { checkIndex(op, v.Shape, axis, i) })
}

// offsets returns where elements lie, given their strides: those seen from a shape through axes, but at index along one axis.
func offsets(strides []int, axis int, index *Tensor, shape []int, axes []graph.Axis) *Tensor {
	if len(strides) == 1 && strides[0] == 1 {
		return index
	}
	axes[axis] = graph.Axis{From: graph.Fixed}
	return fresh(graph.Offsets(index.value.Backend, strides, shape, axes)).Add(index.Mul(strides[axis]))
}

// take returns those elements of v, pending.
func (v value) take(op string, axis int, index *Tensor, shape []int, axes []graph.Axis) *graph.Node {
	table, err := graph.Table(v.Node, graph.Count(shape))
	check(op, err)
	out := graph.Take(v.DType, table, offsets(table.Strides, axis, index, shape, axes).value.Node)
	check(op, graph.Bound(out))
	return out
}

// repetition says whether an index may hold a position more than once.
type repetition bool

const (
	distinct  repetition = false
	mayRepeat repetition = true
)

// lookUp returns the value that has index's axes in place of one of v's.
func (v value) lookUp(op string, axis int, index *Tensor, repeats repetition) value {
	v.mode |= index.peek(op).mode
	old, own := v.Shape, index.Shape()
	shape, axes := checkShape(op, slices.Concat(old[:axis], own, old[axis+1:])), graph.Broadcast(old, len(old))
	for after := axis + 1; after < len(old); after++ {
		axes[after] = graph.Axis{From: after + len(own) - 1, Step: 1}
	}
	out, err := graph.TakeRows(v.Node, index.capture(op).Node, axis, shape)
	if check(op, err); out == nil {
		spread := index.Reshape(append(own, slices.Repeat([]int{1}, len(old)-axis-1)...)...)
		out = v.take(op, axis, spread, shape, axes)
	}
	return v.derive(op, out, func(g value) value {
		if sums, ok := g.widen().addRows(op, axis, index, nil, old[axis], repeats); ok {
			return sums.cast(g.DType)
		}
		lined := g.widen().reshape(resized(old, axis, index.Len()))
		return lined.addUp(op, axis, index.Flatten(), old[axis], repeats).cast(g.DType)
	})
}

// addUp returns zeros of the given size along an axis, with each slice of a widened value added where a vector says.
// Atomic additions would come in a different order in each run. So equal positions are brought together by a stable
// sort, each group is summed in a tree, and the totals, whose places are distinct, are stored.
func (v value) addUp(op string, axis int, index *Tensor, size int, repeats repetition) value {
	v.mode |= index.peek(op).mode
	if sums, ok := v.addRows(op, axis, index, nil, size, repeats); ok {
		return sums
	}
	last, n := len(v.Shape)-1, index.Len()
	if axis == last && graph.AddsAlong(v.Backend, v.DType, v.Shape, size) {
		return v.addAlong(op, index.Expand(v.Shape...), nil, size)
	}
	terms, places := value{Node: v.Node}, index
	var restarts *Tensor
	if repeats == mayRepeat && n > 1 {
		if !knownSorted(places) {
			order := places.value.order(op, 0, graph.Order{Bits: bits.Len(uint(size)) + 1})
			places = places.value.lookUp(op, 0, order, distinct).tensor().Eval()
			terms = terms.lookUp(op, axis, order, distinct).tensor().Eval().value // whole slices at a time, before any transpose
		}
		changes := places.Slice(0, 1, n).Ne(places.Slice(0, 0, -1)).PadWith(true, 0, 1, 1)
		restarts, places = changes.Slice(0, 0, n), Where(changes.Slice(0, 1, n+1), places, -1)
	}
	sums := terms.moved(axis, last).Node
	var err error
	if restarts != nil {
		sums, err = graph.RunningSum(sums, restarts.value.Node)
		check(op, err)
	}
	sums, err = graph.Put(sums, places.value.Node, size)
	check(op, err)
	return v.derive(op, value{Node: sums}.moved(last, axis).Node, func(g value) value { return g.lookUp(op, axis, index, repeats) })
}

// addRows is addUp by a backend's own kernels, if it has any for the case. The index may have any shape, so a gradient
// need not be reshaped first, which would evaluate it.
func (v value) addRows(op string, axis int, index *Tensor, onto *graph.Node, size int, repeats repetition) (sums value, ok bool) {
	if axis != 0 || repeats == distinct {
		return value{}, false
	}
	places := index.peek(op)
	v.mode |= places.mode
	out, err := graph.AddRows(v.Node, places.Node, onto, size)
	if check(op, err); out == nil {
		return value{}, false
	}
	return v.derive(op, out, func(g value) value { return g.lookUp(op, 0, index, repeats) }), true
}

// knownSorted looks at whether a vector is in order, where that costs less than sorting it anyway: a card would have to be
// waited for, and a captured step cannot look.
func knownSorted(x *Tensor) bool {
	const worthWaiting = 1 << 18
	n := x.Len()
	if graph.Observed() != nil || x.Device() != CPU && n < worthWaiting {
		return false
	}
	return x.Slice(0, 1, n).Lt(x.Slice(0, 0, -1)).Any().Item() == 0
}

// Select returns the slices of t that an integer tensor numbers along an axis: Select(0, rows) is NumPy's t[rows]. The
// axes of index take the place of that axis. A negative index counts back from the end.
func (t *Tensor) Select(axis int, index *Tensor) *Tensor {
	v := t.capture("Select")
	axis = checkAxis("Select", axis, v.Shape)
	return v.lookUp("Select", axis, v.indices("Select", axis, index), mayRepeat).tensor()
}

// Gather chooses an element of t along an axis for each element of index: along axis 1, result[i][j] is
// t[i][index[i][j]]. index has as many axes as t, and along the others the two broadcast.
func (t *Tensor) Gather(axis int, index *Tensor) *Tensor {
	v := t.capture("Gather")
	axis = checkAxis("Gather", axis, v.Shape)
	return v.gather("Gather", axis, v.indices("Gather", axis, index), mayRepeat).tensor()
}

func (v value) gather(op string, axis int, index *Tensor, repeats repetition) value {
	v.mode |= index.peek(op).mode
	old, shape := v.Shape, v.gathered(op, axis, index)
	var out *graph.Node
	if addsAlong(old, axis, index, v.DType) {
		var err error
		out, err = graph.TakeAlong(v.Node, index.capture(op).Node)
		check(op, err)
	}
	if out == nil {
		out = v.take(op, axis, index, shape, graph.Broadcast(old, len(old)))
	}
	return v.derive(op, out, func(g value) value { return g.widen().scatter(op, axis, index, old, repeats).cast(g.DType) })
}

// gathered returns the shape of Gather's result.
func (v value) gathered(op string, axis int, index *Tensor) []int {
	own := index.Shape()
	fits := len(own) == len(v.Shape)
	for i := 0; fits && i < len(own); i++ {
		fits = i == axis || own[i] == v.Shape[i] || own[i] == 1 || v.Shape[i] == 1
	}
	if !fits {
		fail(op, "indices of shape %v for shape %v: they need as many axes, and sizes that broadcast except along axis %d", own, v.Shape, axis)
	}
	return broadcast(op, resized(v.Shape, axis, 1), own)
}

// scatter returns zeros of a shape, with the elements of a widened value added where gather would read them.
func (v value) scatter(op string, axis int, index *Tensor, shape []int, repeats repetition) value {
	if addsAlong(shape, axis, index, v.DType) {
		return v.addAlong(op, index, nil, shape[axis])
	}
	places := offsets(graph.RowMajor(shape), axis, index, v.Shape, graph.Broadcast(shape, len(shape)))
	return v.flattened().addUp(op, 0, places.Flatten(), graph.Count(shape), repeats).reshape(shape)
}

// addsAlong reports whether terms of type d can be added into a shape by addAlong.
func addsAlong(shape []int, axis int, index *Tensor, d graph.DType) bool {
	own := index.Shape()
	return axis == len(own)-1 && slices.Equal(own[:axis], shape[:axis]) && graph.AddsAlong(index.value.Backend, d.Class(), own, shape[axis])
}

// addAlong is addUp within each row, by a backend's own kernel.
func (v value) addAlong(op string, index *Tensor, onto *graph.Node, size int) value {
	places := index.peek(op)
	v.mode |= places.mode
	out, err := graph.AddAlong(v.Node, places.Node, onto, size)
	check(op, err)
	return v.derive(op, out, func(g value) value { return g.gather(op, len(g.Shape)-1, index, mayRepeat) })
}

// ScatterAdd returns t with x added at the elements that Gather would read: along axis 1, x[i][j] is added to
// t[i][index[i][j]]. x is a Go number, or a tensor that broadcasts to Gather's result. Repeated indices add up,
// accurately, and to the same bits in every run.
func (t *Tensor) ScatterAdd(axis int, index *Tensor, x any) *Tensor {
	const op = "ScatterAdd"
	v := t.capture(op)
	axis = checkAxis(op, axis, v.Shape)
	index = v.indices(op, axis, index)
	terms, d := v.addends(op, x, v.gathered(op, axis, index))
	if v.canInclude(terms, d) && addsAlong(v.Shape, axis, index, d) {
		return v.includedIn(op, terms.addAlong(op, index, v.Node, v.Shape[axis]))
	}
	return terms.scatter(op, axis, index, v.Shape, mayRepeat).tensor().Add(v.cast(d).tensor()).As(DType(d))
}

// IndexAdd is ScatterAdd for the slices that Select would read: along axis 0, row i of x is added to row index[i].
func (t *Tensor) IndexAdd(axis int, index *Tensor, x any) *Tensor {
	const op = "IndexAdd"
	v := t.capture(op)
	axis = checkAxis(op, axis, v.Shape)
	places := v.indices(op, axis, index)
	terms, d := v.addends(op, x, checkShape(op, slices.Concat(v.Shape[:axis], places.Shape(), v.Shape[axis+1:])))
	if v.canInclude(terms, d) {
		if sums, ok := terms.addRows(op, axis, places, v.Node, v.Shape[axis], mayRepeat); ok {
			return v.includedIn(op, sums)
		}
	}
	sums := terms.reshape(resized(v.Shape, axis, places.Len())).addUp(op, axis, places.Flatten(), v.Shape[axis], mayRepeat)
	return sums.tensor().Add(v.cast(d).tensor()).As(DType(d))
}

// canInclude reports whether the kernel that adds up some terms, to sums of type d, can add v too. CheckNaN needs them apart.
func (v value) canInclude(terms value, d graph.DType) bool {
	return (v.mode|terms.mode)&checkingNaN == 0 && graph.AddsOnto(v.Node, d)
}

// includedIn records that the kernel which made some sums has added v to them as well.
func (v value) includedIn(op string, sums value) *Tensor {
	return record(op, sums.Node, []value{sums, v}, keepNothing, func(s autograd.Step[*Tensor]) []*Tensor {
		return []*Tensor{s.Grad, s.Grad}
	}).tensor()
}

// addends returns x widened and broadcast to a shape, and the type of its sum with v.
func (v value) addends(op string, x any, shape []int) (value, graph.DType) {
	t, ok := x.(*Tensor)
	if !ok {
		n := numberOf(op, x)
		d := sumType(n.meet(v.DType))
		return value{Node: graph.Constant(v.Backend, d.Class(), shape, n.bits(d))}, d
	}
	terms := t.capture(op)
	sameDevice(op, v.Node, terms.Node)
	if !slices.Equal(broadcast(op, shape, terms.Shape), shape) {
		fail(op, "the indices choose shape %v, to which the values' shape %v does not broadcast", shape, terms.Shape)
	}
	d := sumType(promote(v.DType, terms.DType))
	return terms.cast(d).widen().expand(shape), d
}

// sumType is the type in which arithmetic on d is given back.
func sumType(d graph.DType) graph.DType {
	if d == graph.Bool {
		return graph.Int64
	}
	return d
}
