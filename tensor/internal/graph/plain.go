package graph

import "slices"

// plain readies the operands of a hand-written kernel that knows no strides. After a failure it does nothing.
type plain struct {
	backend Backend
	err     error
}

// inOrder returns n's value, stored in row-major order. nil stays nil.
func (p *plain) inOrder(n *Node) *Node {
	if n == nil || p.err != nil || lies(n, n) {
		return n
	}
	var l Layout
	if l, p.err = rowMajor(n); p.err != nil {
		return nil
	}
	return Stored(p.backend, n.DType, n.Shape, l)
}

// empty returns a value for the kernel to write.
func (p *plain) empty(d DType, shape ...int) (n *Node) {
	if p.err == nil {
		n, p.err = Alloc(p.backend, d, shape)
	}
	return n
}

// rowMajor is Contiguous, except that a pending view is computed straight into that order.
func rowMajor(n *Node) (l Layout, err error) {
	if n.form.Load().kind == viewed {
		if n, err = Copy(n); err != nil {
			return l, err
		}
	}
	return Contiguous(n)
}

// lies reports whether n is stored in row-major order, in another value's shape and type.
func lies(n, like *Node) bool {
	f := n.form.Load()
	return f.kind == stored && n.DType == like.DType && slices.Equal(n.Shape, like.Shape) && f.layout.IsRowMajor(n.Shape)
}
