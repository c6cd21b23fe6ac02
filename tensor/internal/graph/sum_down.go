package graph

// ColumnSummer is a backend with a kernel of its own for running sums down columns. Others transpose them into rows.
type ColumnSummer interface {
	SumsDown(d DType, height, width int) bool
	// SumDown takes a batch of matrices whose rows have no gaps.
	SumDown(in, out *Node) error
}

// SumDown returns the running sums along an axis of an Int64, Float32 or Float64 value, or nil if its backend has no
// kernel for that.
func SumDown(n *Node, axis int) (*Node, error) {
	fast, ok := n.Backend.(ColumnSummer)
	if !ok || n.Len() == 0 || !fast.SumsDown(n.DType, n.Shape[axis], Count(n.Shape[axis+1:])) {
		return nil, nil
	}
	p := plain{backend: n.Backend}
	out := p.empty(n.DType, n.Shape...)
	if n = p.inRuns(n, around(n.Shape, axis)...); p.err != nil {
		return nil, p.err
	}
	return out, fast.SumDown(n, out)
}
