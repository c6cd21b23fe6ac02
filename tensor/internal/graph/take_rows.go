package graph

// RowTaker is a backend that copies a wide row faster than it looks up its elements one by one.
type RowTaker interface {
	// TakeRows writes the rows that index numbers, from each of a batch of matrices whose rows have no gaps.
	TakeRows(source, index, out *Node) error
}

// TakeRows returns the slices along an axis that an Int64 index numbers, in a shape; or nil if Take would do better.
func TakeRows(source, index *Node, axis int, shape []int) (*Node, error) {
	fast, ok := source.Backend.(RowTaker)
	width := Count(source.Shape[axis+1:])
	if !ok || width < 8 || Count(shape) == 0 || index.Varies() {
		return nil, nil
	}
	p := plain{backend: source.Backend}
	out := p.empty(source.DType, shape...)
	if source, index = p.inRuns(source, around(source.Shape, axis)...), p.inOrder(index); p.err != nil {
		return nil, p.err
	}
	return out, fast.TakeRows(source, index, out)
}
