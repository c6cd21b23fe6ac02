package graph

// Piece is part of a value being assembled: its elements, and the axes of the view of the whole that they fill.
type Piece struct {
	Value *Node
	Axes  []Axis
}

// Assemble returns a new row-major value made by storing each piece in turn. Together they must cover it. Pending
// pieces are computed straight into place.
func Assemble(shape []int, pieces ...Piece) (*Node, error) {
	backend, dtype := pieces[0].Value.Backend, pieces[0].Value.DType
	whole, err := allocate(backend, dtype, shape)
	if err != nil {
		return nil, err
	}
	for _, p := range pieces {
		if err := p.store(whole); err != nil {
			return nil, err
		}
	}
	return Stored(backend, dtype, shape, whole), nil
}

func (p Piece) store(whole Layout) error {
	// Seen through a view, the piece is an operand, to be fused or stored first by the usual rules.
	own := p.Value.Shape
	b := newBatch(newNode(p.Value.Backend, p.Value.DType, own, form{kind: viewed, axes: Broadcast(own, len(own))}.from(p.Value)), own, nil)
	defer b.release()
	for len(b.lower().missing) > 0 {
		if err := Eval(b.missing...); err != nil {
			return err
		}
	}
	b.Layouts[len(b.Layouts)-1] = whole.through(b.ints.take(len(own)), p.Axes)
	return b.execute(b.backend, nil)
}

// Copy returns n's value in a row-major buffer of its own.
func Copy(n *Node) (*Node, error) {
	return Assemble(n.Shape, Piece{n, Broadcast(n.Shape, len(n.Shape))})
}

// Contiguous evaluates n and returns a layout that holds it in row-major order with no gaps, copying it if it must.
func Contiguous(n *Node) (Layout, error) {
	l, err := n.evalRowMajor()
	if err != nil || l.IsRowMajor(n.Shape) {
		return l, err
	}
	if n, err = Copy(n); err != nil {
		return Layout{}, err
	}
	return n.Layout()
}
