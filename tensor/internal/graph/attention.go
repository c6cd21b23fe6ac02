package graph

// Attender is a backend with attention kernels of its own. Others use the composed form.
type Attender interface {
	// Attends reports whether there is a kernel for a's type and sizes.
	Attends(a *Attention) bool
	// Attend writes Out, and LogSums if a is Recorded.
	Attend(a *Attention) error
	// AttendBack writes the gradients of Q, K and V, given that of Out.
	AttendBack(a *Attention, grad, dq, dk, dv Layout) error
}

// Attention is one run of a backend's attention kernels. Its operands are [Batch Heads Queries Size],
// [Batch Groups Keys Size] and [Batch Groups Keys ValueSize], with no size zero, and each row is contiguous and aligned
// to 16 bytes.
type Attention struct {
	DType                                                DType
	Batch, Heads, Groups, Queries, Keys, Size, ValueSize int
	Causal                                               bool
	Scale                                                float64
	Recorded                                             bool // Gradients may be called
	TF32                                                 bool // products of Float32 may round their operands

	Q, K, V, Result Layout
	LogSums         *Buffer // the backend's own: what it needs to compute the weights again
	Out             *Node   // the value in Result
}

// Attend runs the attention kernel of the operands' backend, or returns nil if it has none for them.
func Attend(q, k, v *Node, causal bool, scale float64, recorded, tf32 bool) (*Attention, error) {
	fast, ok := q.Backend.(Attender)
	if !ok || q.Len() == 0 || v.Len() == 0 {
		return nil, nil
	}
	a := &Attention{
		DType: q.DType, Batch: q.Shape[0], Heads: q.Shape[1], Groups: k.Shape[1], Queries: q.Shape[2], Keys: k.Shape[2],
		Size: q.Shape[3], ValueSize: v.Shape[3], Causal: causal, Scale: scale, Recorded: recorded, TF32: tf32,
	}
	if a.Size*a.DType.Size()%16 != 0 || a.ValueSize*a.DType.Size()%16 != 0 || !fast.Attends(a) {
		return nil, nil
	}
	var err error
	if a.Q, err = alignedRows(q); err != nil {
		return nil, err
	}
	if a.K, err = alignedRows(k); err != nil {
		return nil, err
	}
	if a.V, err = alignedRows(v); err != nil {
		return nil, err
	}
	if a.Result, err = allocate(q.Backend, a.DType, []int{a.Batch, a.Queries, a.Heads, a.ValueSize}); err != nil {
		return nil, err
	}
	a.Result.Strides[1], a.Result.Strides[2] = a.Result.Strides[2], a.Result.Strides[1]
	a.Out = Stored(q.Backend, a.DType, []int{a.Batch, a.Heads, a.Queries, a.ValueSize}, a.Result)
	return a, fast.Attend(a)
}

// Gradients fills dq, dk and dv, which are views of what Alloc returned, given the gradient of Out.
func (a *Attention) Gradients(grad, dq, dk, dv *Node) error {
	var layouts [4]Layout
	for i, n := range []*Node{grad, dq, dk, dv} {
		var err error
		if layouts[i], err = alignedRows(n); err != nil {
			return err
		}
	}
	return grad.Backend.(Attender).AttendBack(a, layouts[0], layouts[1], layouts[2], layouts[3])
}

// alignedRows evaluates n and returns a layout in which its rows are contiguous, aligned to 16 bytes and in ascending
// order, copying it only if its own is not so.
func alignedRows(n *Node) (Layout, error) {
	l, err := n.Layout()
	if err != nil {
		return l, err
	}
	last, size := len(n.Shape)-1, n.DType.Size()
	fits := l.Strides[last] == 1 && (int(l.Buffer.Ptr)+l.Offset*size)%16 == 0
	for axis, stride := range l.Strides[:last] {
		fits = fits && (n.Shape[axis] == 1 || stride > 0 && stride*size%16 == 0)
	}
	if fits {
		return l, nil
	}
	if n, err = Copy(n); err != nil {
		return l, err
	}
	return n.Layout()
}
