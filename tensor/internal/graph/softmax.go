package graph

// Softmaxer is a backend with a kernel of its own for softmax along the last axis. Others use the composed form.
type Softmaxer interface {
	LongestSoftmax() int
	Softmax(d DType, rows, length int, in Layout, out *Buffer, logarithm bool) error
}

// Softmax returns the softmax of a float value along its last axis, or its logarithm; or nil if its backend has no kernel for that.
func Softmax(n *Node, logarithm bool) (*Node, error) {
	fast, ok := n.Backend.(Softmaxer)
	length := n.Shape[len(n.Shape)-1]
	if !ok || n.Len() == 0 || length > fast.LongestSoftmax() {
		return nil, nil
	}
	in, err := Contiguous(n)
	if err != nil {
		return nil, err
	}
	out, err := allocate(n.Backend, n.DType, n.Shape)
	if err != nil {
		return nil, err
	}
	return Stored(n.Backend, n.DType, n.Shape, out), fast.Softmax(n.DType, n.Len()/length, length, in, out.Buffer, logarithm)
}

// ColumnSoftmaxer is a backend with a kernel of its own for softmax along other axes too.
type ColumnSoftmaxer interface {
	SoftmaxesDown(d DType, height, width int) bool
	// SoftmaxDown takes a batch of matrices whose rows have no gaps.
	SoftmaxDown(in, out *Node, logarithm bool) error
}

// SoftmaxDown is Softmax along an axis other than the last.
func SoftmaxDown(n *Node, axis int, logarithm bool) (*Node, error) {
	fast, ok := n.Backend.(ColumnSoftmaxer)
	if !ok || n.Len() == 0 || !fast.SoftmaxesDown(n.DType, n.Shape[axis], Count(n.Shape[axis+1:])) {
		return nil, nil
	}
	p := plain{backend: n.Backend}
	out := p.empty(n.DType, n.Shape...)
	if n = p.inRuns(n, around(n.Shape, axis)...); p.err != nil {
		return nil, p.err
	}
	return out, fast.SoftmaxDown(n, out, logarithm)
}
