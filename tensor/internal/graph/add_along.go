package graph

// AlongAdder is a backend with a kernel of its own for adding by index within each row.
type AlongAdder interface {
	AddsAlong(d DType, rows, length, size int) bool
	AddAlong(a *Addition) error
}

// AddsAlong reports whether AddAlong has a kernel for terms of that type and shape, and rows of the given size.
func AddsAlong(b Backend, d DType, shape []int, size int) bool {
	fast, ok := b.(AlongAdder)
	last := len(shape) - 1
	return ok && Count(shape) > 0 && size > 0 && fast.AddsAlong(d, Count(shape[:last]), shape[last], size)
}

// AddAlong returns zeros in terms' shape, but of the given size along the last axis, with each term added at the place in
// its row that an Int64 index of the same shape gives. With onto, for which see AddsOnto, that takes the zeros' place.
func AddAlong(terms, index, onto *Node, size int) (*Node, error) {
	p, last := plain{backend: terms.Backend}, len(terms.Shape)-1
	a := p.addition(terms, index, onto, terms.DType, append(terms.Shape[:last:last], size))
	if p.err != nil {
		return nil, p.err
	}
	return a.Out, terms.Backend.(AlongAdder).AddAlong(a)
}
