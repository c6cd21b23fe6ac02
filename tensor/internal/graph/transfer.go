package graph

// Write returns a value made from row-major elements on the host.
func Write(b Backend, d DType, shape []int, elements []byte) (*Node, error) {
	l, err := allocate(b, d, shape)
	if err == nil && len(elements) > 0 {
		err = b.Write(l.Buffer, elements)
	}
	if err != nil {
		return nil, err
	}
	return Stored(b, d, shape, l), nil
}

// Read returns n's elements, in row-major order, on the host. They may be n's own storage: do not change them.
func Read(n *Node) ([]byte, error) {
	if err := Unrepeatable("reads a tensor's elements on the host, perhaps to print them, move them or find a shape; " +
		"return the tensor, and read it after the step"); err != nil {
		return nil, err
	}
	return Fetch(n)
}

// Fetch is Read for a shortcut that a captured step takes only where it is never replayed.
func Fetch(n *Node) ([]byte, error) {
	l, err := Contiguous(n)
	if err != nil || n.Len() == 0 {
		return nil, err
	}
	return n.Backend.Read(l.Buffer, l.Offset*n.DType.Size(), n.Len()*n.DType.Size())
}

// Move returns a copy of n on another backend.
func Move(n *Node, to Backend) (*Node, error) {
	elements, err := Read(n)
	if err != nil {
		return nil, err
	}
	return Write(to, n.DType, n.Shape, elements)
}
