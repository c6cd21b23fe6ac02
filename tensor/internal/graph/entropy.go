package graph

// EntropyBackend is a backend with a kernel of its own for cross-entropy. Others use the composed form.
type EntropyBackend interface {
	// EntropyPartials is how many partial sums of the loss CrossEntropy leaves, or 0 if it has no kernel for the size.
	EntropyPartials(rows, classes int) int
	CrossEntropy(e *Entropy) error
}

// Entropy is the cross-entropy of rows of logits against Int64 labels. A backend finds every value here nil or in
// row-major order.
type Entropy struct {
	Smoothing      float64
	Logits, Labels *Node
	Shares         *Node // of each row in the loss, in the logits' class; nil for equal ones
	Scale          *Node // of Grad; nil for 1
	Losses, Grad   *Node
}

// HasEntropy reports whether the logits' backend has a kernel for them.
func HasEntropy(logits *Node) bool {
	fast, ok := logits.Backend.(EntropyBackend)
	classes := logits.Shape[len(logits.Shape)-1]
	return ok && logits.Len() > 0 && classes < 1<<30 && fast.EntropyPartials(logits.Len()/classes, classes) > 0
}

// Run returns whichever are wanted of the loss's partial sums and the logits' gradient.
func (e Entropy) Run(wantLoss, wantGrad bool) (losses, grad *Node, err error) {
	x, p := e.Logits, plain{backend: e.Logits.Backend}
	fast := x.Backend.(EntropyBackend)
	e.Logits, e.Labels, e.Shares, e.Scale = p.inOrder(x), p.inOrder(e.Labels), p.inOrder(e.Shares), p.inOrder(e.Scale)
	if classes := x.Shape[len(x.Shape)-1]; wantLoss {
		e.Losses = p.empty(x.DType.Class(), fast.EntropyPartials(x.Len()/classes, classes))
	}
	if wantGrad {
		e.Grad = p.empty(x.DType, x.Shape...)
	}
	if p.err == nil {
		p.err = fast.CrossEntropy(&e)
	}
	return e.Losses, e.Grad, p.err
}

// IsOne reports whether n is the constant 1, as is the gradient from which Backward starts.
func IsOne(n *Node) bool {
	f := n.form.Load()
	return f.kind == constant && f.bits == n.DType.FloatBits(1)
}
