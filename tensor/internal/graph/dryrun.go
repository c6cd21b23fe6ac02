package graph

// Kernels returns the kernels that evaluating n would run, in order. It runs nothing and leaves n as it is.
func Kernels(n *Node) []*Kernel {
	r := &recorder{}
	copies := map[*Node]*Node{}
	var clone func(n *Node) *Node
	clone = func(n *Node) *Node {
		if c := copies[n]; c != nil {
			return c
		}
		f := *n.form.Load()
		inputs := f.inputs
		f.inputs = nil
		for _, in := range inputs {
			f.inputs = append(f.inputs, clone(in))
		}
		c := &Node{Backend: r, DType: n.DType, Shape: n.Shape}
		c.form.Store(&f)
		c.fused.Store(n.fused.Load())
		copies[n] = c
		return c
	}
	_ = Eval(clone(n)) // a recorder never fails
	return r.kernels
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
