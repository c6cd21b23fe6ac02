package graph

// Normer is a backend with kernels of its own for layer norm and RMS norm. Others use the composed form.
type Normer interface {
	LongestNorm() int
	Norm(n *Norm) error
	// NormPartials is how many rows of partial sums NormBack leaves.
	NormPartials(n *Norm) int
	NormBack(n *Norm, g *NormGrads) error
}

// Norm is a normalisation along In's last axis. Once it has run, every value here is nil or lies in row-major order.
type Norm struct {
	Centred          bool
	Epsilon          float64
	In, Weight, Bias *Node    // Weight and Bias are of In's class
	Terms            [2]*Node // if given, In has still to be computed, as their sum
	Out, Moments     *Node    // Moments is each row's mean and scale
}

// NormGrads is the gradients of a Norm. Those that are not wanted are nil.
type NormGrads struct {
	Out          *Node
	Earlier      *Node // to be added to In
	In           *Node
	Weight, Bias *Node // rows of partial sums
}

// Rows returns the number of rows and their length.
func (n *Norm) Rows() (rows, length int) {
	length = n.In.Shape[len(n.In.Shape)-1]
	return n.In.Len() / length, length
}

// Run returns the result, or nil if the backend has no kernel for it. If In is a pending application of add to two
// stored values, the same kernel evaluates it. Moments are kept only if Back is to follow.
func (n *Norm) Run(add *Op, back bool) (*Node, error) {
	x := n.In
	fast, ok := x.Backend.(Normer)
	if !ok || x.Len() == 0 || x.Shape[len(x.Shape)-1] > fast.LongestNorm() {
		return nil, nil
	}
	p := plain{backend: x.Backend}
	if f := x.form.Load(); f.kind == applied && f.op == add && lies(f.inputs[0], x) && lies(f.inputs[1], x) {
		n.Terms, n.In = [2]*Node(f.inputs), p.empty(x.DType, x.Shape...)
	} else {
		n.In = p.inOrder(x)
	}
	n.Weight, n.Bias, n.Out = p.inOrder(n.Weight), p.inOrder(n.Bias), p.empty(x.DType, x.Shape...)
	if back && p.err == nil {
		rows, _ := n.Rows()
		n.Moments = p.empty(x.DType.Class(), rows, 2)
	}
	if p.err == nil {
		p.err = fast.Norm(n)
	}
	if p.err == nil {
		x.settle(n.In.form.Load())
	}
	out := n.Out
	n.Terms, n.Out, n.Bias = [2]*Node{}, nil, nil // Back needs none of them
	return out, p.err
}

// Back returns those gradients, of the input, the weight and the bias, that are wanted. The last two are partial sums.
func (n *Norm) Back(grad, earlier *Node, wanted [3]bool) ([3]*Node, error) {
	x, p := n.In, plain{backend: n.In.Backend}
	fast := x.Backend.(Normer)
	g := &NormGrads{Out: p.inOrder(grad), Earlier: p.inOrder(earlier)}
	_, length := n.Rows()
	if wanted[0] {
		g.In = p.empty(x.DType, x.Shape...)
	}
	if wanted[1] {
		g.Weight = p.empty(x.DType.Class(), fast.NormPartials(n), length)
	}
	if wanted[2] {
		g.Bias = p.empty(x.DType.Class(), fast.NormPartials(n), length)
	}
	if p.err == nil {
		p.err = fast.NormBack(n, g)
	}
	return [3]*Node{g.In, g.Weight, g.Bias}, p.err
}
