package graph

import (
	"slices"
	"sync"
)

// Limits on one kernel, which keep it inside a card's 4 KiB of arguments and 48 KiB of shared memory.
const (
	maxArguments = 480
	maxFolds     = 16
)

// Eval computes and stores the nodes. Those that share a backend and an index space share a kernel, and with it
// their loads and their common subexpressions.
func Eval(nodes ...*Node) error { return eval(true, nodes...) }

// eval is Eval, with the choice of whether the results may lie as a Follower would have them.
func eval(follow bool, nodes ...*Node) error {
	if len(nodes) == 1 {
		if done, err := applyAlone(nodes[0]); done {
			return err
		}
	}
	batches, views := make([]*batch, 0, 8), make([]*Node, 0, 8)
	var walk uint64
	if len(nodes) > 1 {
		walk = walks.Add(1)
	}
	for _, n := range nodes {
		f := n.form.Load()
		if f.weight.varies {
			return ErrVaries
		}
		if f.kind == viewed && n.Len() >= f.inputs[0].Len() {
			// Storing the input costs no more, and serves its other users too.
			views, n = append(views, n), f.inputs[0]
			f = n.form.Load()
		}
		if f.kind != stored && (walk == 0 || n.mark.Swap(walk) != walk) { // once each; a repeat would only be wasted work
			batches = place(batches, n, f)
		}
	}
	for _, b := range batches {
		if err := b.run(follow); err != nil {
			return err
		}
		b.release()
	}
	for _, n := range views {
		if f := n.form.Load(); f.kind == viewed {
			n.settle(View(f.inputs[0], n.Shape, f.axes).form.Load())
		}
	}
	return nil
}

// batch is the nodes that one kernel can compute.
type batch struct {
	backend Backend
	space   []int // the index space
	totals  []int // the shape of the reductions among the nodes, if there are any
	nodes   []*Node

	finished *Node // if not nil, it is wanted rather than the nodes, which are the reductions that it is made of

	lowering
	folds   []bool  // which of the nodes are the kernel's folds
	results []*form // of each node
}

// spareBatches lets a small op be lowered without allocating.
var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func newBatch(n *Node, space, totals []int) *batch {
	b := spareBatches.Get().(*batch)
	b.backend, b.space, b.totals, b.nodes = n.Backend, space, totals, append(b.nodes, n)
	return b
}

func (b *batch) release() {
	b.reset(nil)
	b.backend, b.finished, b.nodes, b.results = nil, nil, emptied(b.nodes), emptied(b.results)
	spareBatches.Put(b)
}

// place adds a node to the first batch that can take it.
func place(batches []*batch, n *Node, f *form) []*batch {
	space, totals := n.Shape, []int(nil)
	if f.kind == reduced {
		space, totals = f.inputs[0].Shape, n.Shape
	}
	for _, b := range batches {
		if b.backend != n.Backend || !slices.Equal(b.space, space) || totals != nil && b.totals != nil && !slices.Equal(b.totals, totals) {
			continue
		}
		if totals != nil {
			b.totals = totals
		}
		b.nodes = append(b.nodes, n)
		return batches
	}
	return append(batches, newBatch(n, space, totals))
}

func (b *batch) run(follow bool) error {
	for {
		b.nodes = slices.DeleteFunc(b.nodes, func(n *Node) bool { return !n.Pending() })
		if len(b.nodes) == 0 {
			return nil
		}
		l := b.lower()
		first := l.missing
		if len(first) == 0 && (len(l.Folds) > maxFolds || l.arguments() > maxArguments) {
			// Too much for one kernel: do half of the nodes first, or the inputs of a single one.
			if first = b.nodes[:len(b.nodes)/2]; len(first) == 0 {
				first = computed(b.nodes[0].form.Load().inputs)
			}
		}
		if len(first) == 0 {
			return b.launch(follow)
		}
		if err := Eval(first...); err != nil {
			return err
		}
	}
}

// lower makes the batch's kernel, all but its result buffers.
func (b *batch) lower() *lowering {
	l := &b.lowering
	l.reset(b.space)
	for _, n := range b.nodes {
		// What lies under an overused node has been computed as often, but storing that node is the cure for all.
		l.overused = max(l.overused, n.fused.Load()+1)
	}
	whole := l.whole()
	b.folds = b.folds[:0]
	for _, n := range b.nodes {
		f := n.form.Load()
		fold := f.kind == reduced || !slices.Equal(n.Shape, b.space)
		switch b.folds = append(b.folds, fold); {
		case !fold:
			value := l.value(n, whole, true)
			l.emit(Instr{Action: Store, DType: n.DType, Args: l.args(value), Ref: l.port(n.DType, Layout{})})
		case f.kind == reduced:
			l.Folds = append(l.Folds, Fold{Op: f.op, Value: l.value(f.inputs[0], whole, false)})
		default:
			l.missing = append(l.missing, n) // another goroutine has just stored it: go round again
		}
	}
	return l
}

func (b *batch) launch(follow bool) error {
	if _, ok := b.backend.(Follower); ok && follow && len(b.Folds) == 0 {
		b.order = b.commonOrder()
	}
	if b.finished != nil && b.lowerFinish() {
		b.nodes = append(emptied(b.nodes), b.finished)
	}
	code := b.Code
	for i, n := range b.nodes {
		buffer, err := reserve(b.backend, n.DType, n.Shape)
		if err != nil {
			return err
		}
		result := new(storage).lay(buffer, 0, len(n.Shape))
		layInOrder(rowMajorInto(result.layout.Strides, n.Shape), n.Shape, b.order)
		if b.results = append(b.results, result); b.folds[i] {
			b.Totals = append(b.Totals, buffer)
			continue
		}
		for code[0].Action != Store {
			code = code[1:]
		}
		b.Layouts[code[0].Ref], code = result.layout, code[1:]
	}
	if err := b.execute(b.backend, b.totals); err != nil {
		return err
	}
	for i, n := range b.nodes {
		n.settle(b.results[i])
	}
	return nil
}

// execute plans the kernel and runs it. totals is the shape of the folds' results.
func (l *lowering) execute(backend Backend, totals []int) error {
	if Count(l.Sizes) == 0 {
		return nil
	}
	for _, n := range l.inlined {
		n.fused.Add(1)
	}
	l.plan(totals)
	return backend.Run(&l.Kernel)
}
