package graph

// Applier is a backend that can do one small op without a Kernel. Lowering and planning would take longer than the op.
type Applier interface {
	// Apply writes n results of a class. It has as many operands as the op, and then the last again.
	Apply(op *Op, n int, d DType, out *Buffer, a, b, c Operand)
}

// MostApplied is the most elements that an Applier is given.
const MostApplied = 1024

// Operand is elements of a class that lie side by side in a buffer, or with no buffer the bits of them all.
type Operand struct {
	DType  DType
	Buffer *Buffer
	Offset int
	Bits   uint64
}

// applyAlone evaluates n if it is a job for an Applier, and reports whether it was.
func applyAlone(n *Node) (bool, error) {
	f := n.form.Load()
	if f.kind != applied || n.DType != n.DType.Class() {
		return false, nil
	}
	fast, ok := n.Backend.(Applier)
	count := n.Len()
	if !ok || count == 0 || count > MostApplied {
		return false, nil
	}
	var operands [3]Operand
	for i, in := range f.inputs {
		g := in.form.Load()
		if g.kind != constant && (g.kind != stored || in.DType != in.DType.Class() || in.Len() != count || !g.layout.IsRowMajor(in.Shape)) {
			return false, nil
		}
		for rest := i; rest < len(operands); rest++ {
			operands[rest] = Operand{in.DType, g.layout.Buffer, g.layout.Offset, g.bits}
		}
	}
	buffer, err := reserve(n.Backend, n.DType, n.Shape)
	if err != nil {
		return true, err
	}
	fast.Apply(f.op, count, n.DType, buffer, operands[0], operands[1], operands[2])
	result := new(storage).lay(buffer, 0, len(n.Shape))
	rowMajorInto(result.layout.Strides, n.Shape)
	n.settle(result)
	return true, nil
}
