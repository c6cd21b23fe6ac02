package graph

// Kernels returns the kernels that evaluating n would run, in order. It runs nothing and leaves n as it is.
func Kernels(n *Node) []*Kernel {
	r := &recorder{}
	_ = Eval(Twin(n, r, func(l Layout, _ DType) Layout { return l })) // a recorder never fails
	return r.kernels
}

// Twin returns n's expression on a backend that reads no memory, with each stored value where move puts it.
func Twin(n *Node, b Backend, move func(Layout, DType) Layout) *Node {
	if f := n.form.Load(); f.kind == stored {
		return Stored(b, n.DType, n.Shape, move(f.layout, n.DType))
	}
	twins := map[*Node]*Node{}
	var twin func(n *Node) *Node
	twin = func(n *Node) *Node {
		if t := twins[n]; t != nil {
			return t
		}
		f := *n.form.Load()
		inputs := f.inputs
		if f.inputs = nil; f.layout.Buffer != nil {
			f.layout = move(f.layout, n.DType)
		}
		for _, in := range inputs {
			f.inputs = append(f.inputs, twin(in))
		}
		t := &Node{Backend: b, DType: n.DType, Shape: n.Shape}
		t.form.Store(&f)
		t.fused.Store(n.fused.Load())
		twins[n] = t
		return t
	}
	return twin(n)
}

// recorder is a backend that only notes the kernels that it is given.
type recorder struct {
	Backend
	kernels []*Kernel
}

func (r *recorder) Alloc(bytes int) (*Buffer, error) { return &Buffer{Bytes: bytes}, nil }

func (r *recorder) Run(k *Kernel) error {
	r.kernels = append(r.kernels, k.Clone())
	return nil
}
