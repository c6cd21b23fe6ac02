package graph

import "github.com/weft/weft/gpu/driver"

// Addition is a job of adding by an Int64 index. Its values are stored in row-major order, except as OntoAdder says.
type Addition struct{ Terms, Index, Onto, Out *Node }

// OntoAdder is a backend whose kernels for adding by index can save the launches before and after them. It may be given
// Onto, to which the sums are added once they have been rounded; and an Index that is still pending, for Unguarded.
type OntoAdder interface{ AddsOnto() }

// FromEitherEnd takes an index, a size and the address at which to report a bad index. It is for GPUs only.
var FromEitherEnd = &Op{Name: "from_either_end", CUDA: "from_either_end($a, $b, $c)", Header: "in_range.cuh"}

// AddsOnto reports whether AddRows and AddAlong can add sums of type d to n themselves.
func AddsOnto(n *Node, d DType) bool {
	_, ok := n.Backend.(OntoAdder)
	return ok && n.DType == d && d >= Int64 && d == d.Class() && (n.isZero() || lies(n, n))
}

func (n *Node) isZero() bool {
	f := n.form.Load()
	return f.kind == constant && f.bits == 0
}

// Unguarded returns the operands of a pending FromEitherEnd, for a kernel that makes the check itself. Any other index needs
// no check, and is returned as it is.
func Unguarded(index *Node) (given *Node, record driver.Ptr) {
	if f := index.form.Load(); f.op == FromEitherEnd {
		return f.inputs[0], driver.Ptr(f.inputs[2].form.Load().bits)
	}
	return index, 0
}

// addition readies the operands for a result of a type and shape. onto is nil unless AddsOnto has agreed to it.
func (p *plain) addition(terms, index, onto *Node, d DType, shape []int) *Addition {
	a := &Addition{Out: p.empty(d, shape...), Terms: p.inOrder(terms), Index: index}
	_, checks := p.backend.(OntoAdder)
	if given, _ := Unguarded(index); !checks || !lies(given, given) {
		a.Index = p.inOrder(index)
	}
	if onto != nil && !onto.isZero() {
		a.Onto = onto
	}
	return a
}
