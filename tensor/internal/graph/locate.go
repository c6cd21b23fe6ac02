package graph

// Locator is a backend with a kernel of its own for finding each row's extreme. Others use the composed form.
type Locator interface {
	Locates() bool
	// Locate takes a matrix whose rows have no gaps, and the op that keeps the more extreme of two numbers.
	Locate(op *Op, in, out *Node) error
}

// Locate returns, in a shape, the position of the first extreme or NaN in each run of so many elements of an Int64,
// Float32 or Float64 value. It is nil if the backend has no kernel for that, or a large value would have to be copied.
func Locate(op *Op, n *Node, length int, shape []int) (*Node, error) {
	fast, ok := n.Backend.(Locator)
	if !ok || n.Len() == 0 || !fast.Locates() {
		return nil, nil
	}
	p, matrix := plain{backend: n.Backend}, []int{n.Len() / length, length}
	in := n.runs(matrix)
	if in == nil && n.Len() > MostApplied {
		return nil, nil
	}
	if in == nil {
		in = p.inRuns(n, matrix...)
	}
	out := p.empty(Int64, shape...)
	if p.err != nil {
		return nil, p.err
	}
	return out, fast.Locate(op, in, out)
}
