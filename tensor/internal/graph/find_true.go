package graph

// TrueFinder is a backend with a kernel of its own for listing a mask's true elements.
type TrueFinder interface {
	FindTrue(mask *Node) (*Node, error)
}

// FindTrue returns the row-major positions of a Bool value's true elements, or nil if its backend has no kernel for that.
func FindTrue(mask *Node) (*Node, error) {
	fast, ok := mask.Backend.(TrueFinder)
	if !ok || Observed() != nil { // a captured step must be seen to read the count
		return nil, nil
	}
	p := plain{backend: mask.Backend}
	if mask = p.inOrder(mask); p.err != nil {
		return nil, p.err
	}
	return fast.FindTrue(mask)
}
