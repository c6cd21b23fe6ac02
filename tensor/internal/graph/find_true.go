package graph

// TrueFinder is a backend with a kernel of its own for listing a mask's true elements.
type TrueFinder interface {
	FindsTrue(rank int) bool
	FindTrue(mask *Node, shape []int) (*Node, error)
}

// FindTrue returns a matrix with a row for each true element of a Bool value, which holds its indices as if the value had
// the given shape. It is nil if the backend has no kernel for that, or it is empty: its offset may then lie outside its buffer.
func FindTrue(mask *Node, shape []int) (*Node, error) {
	fast, ok := mask.Backend.(TrueFinder)
	if !ok || !fast.FindsTrue(len(shape)) || mask.Len() == 0 || Observed() != nil { // a captured step must be seen to read the count
		return nil, nil
	}
	p := plain{backend: mask.Backend}
	if mask = p.inOrder(mask); p.err != nil {
		return nil, p.err
	}
	return fast.FindTrue(mask, shape)
}
