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

// inRuns returns n's value, stored under another shape, with no gaps along the last axis. The other strides may be
// anything, so a slice, a flip or a broadcast of whole runs is not copied.
func (p *plain) inRuns(n *Node, shape ...int) *Node {
	if p.err == nil {
		_, p.err = n.evalRowMajor()
	}
	if runs := n.runs(shape); runs != nil {
		return runs
	}
	if n = p.inOrder(n); p.err != nil {
		return nil
	}
	return n.runs(shape)
}

// runs is inRuns for a value that lies so already. For any other it is nil.
func (n *Node) runs(shape []int) *Node {
	f, last := n.form.Load(), len(shape)-1
	if f.kind != stored {
		return nil
	}
	strides, ok := f.layout.reshaped(n.Shape, shape)
	if !ok || strides[last] != 1 && shape[last] > 1 {
		return nil
	}
	return Stored(n.Backend, n.DType, shape, Layout{Buffer: f.layout.Buffer, Offset: f.layout.Offset, Strides: strides})
}

// around returns a shape as three axes: all those before one, that one, and all those after it.
func around(shape []int, axis int) []int {
	return []int{Count(shape[:axis]), shape[axis], Count(shape[axis+1:])}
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
