package graph

// AlongTaker is a backend with a kernel of its own for reading by index within each row.
type AlongTaker interface {
	// TakeAlong takes matrices whose rows have no gaps.
	TakeAlong(source, index, out *Node) error
}

// TakeAlong returns the elements that an Int64 index numbers along the last axis, or nil if Take would do
// better: a vector needs no positions worked out, and a pending index need never be stored. The two differ in shape
// along that axis alone, and neither is empty.
func TakeAlong(source, index *Node) (*Node, error) {
	fast, ok := source.Backend.(AlongTaker)
	last := len(source.Shape) - 1
	if !ok || last == 0 || index.Pending() {
		return nil, nil
	}
	p, rows := plain{backend: source.Backend}, Count(source.Shape[:last])
	out := p.empty(source.DType, index.Shape...)
	if source, index = p.inRuns(source, rows, source.Shape[last]), p.inRuns(index, rows, index.Shape[last]); p.err != nil {
		return nil, p.err
	}
	return out, fast.TakeAlong(source, index, out)
}
