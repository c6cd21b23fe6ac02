package graph

// RowAdder is a backend with kernels of its own for adding rows by index. Others use the composed form.
type RowAdder interface {
	NarrowestRows() int
	// AddRows writes each row of Out, as the sum of the rows of Terms whose Index numbers it.
	AddRows(a *Addition) error
}

// fewRows is the number up to which fewer launches matter more than idle lanes, however narrow the rows.
const fewRows = 1 << 17

// AddRows returns so many slices along the first axis, each the sum of the slices of terms that an Int64 index sends
// there, or nil if the backend has no kernel for that. terms' first axes are the index's. It never waits for the device.
// With onto, for which see AddsOnto, the sums are added to that.
func AddRows(terms, index, onto *Node, size int) (*Node, error) {
	fast, ok := terms.Backend.(RowAdder)
	if !ok || terms.Len() == 0 || size == 0 {
		return nil, nil
	}
	if width := terms.Len() / index.Len(); width < fast.NarrowestRows() && index.Len() > fewRows || width >= 1<<30 {
		return nil, nil
	}
	p, d := plain{backend: terms.Backend}, terms.DType
	if f := terms.form.Load(); f.kind == cast && f.inputs[0].DType.Class() == d {
		terms = f.inputs[0] // the kernel widens as it reads
	}
	a := p.addition(terms, index, onto, d, append([]int{size}, terms.Shape[len(index.Shape):]...))
	if p.err != nil {
		return nil, p.err
	}
	return a.Out, fast.AddRows(a)
}
