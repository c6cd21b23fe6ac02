package graph

import "sync/atomic"

// Node is an immutable value on one backend. Nothing may change its Shape.
type Node struct {
	Backend Backend
	Shape   []int
	DType   DType

	fused atomic.Int32 // how many kernels have computed it without storing it
	form  atomic.Pointer[form]
	drawn uint64        // when it was made, if it is a random draw
	mark  atomic.Uint64 // the last walk that met it
}

type kind uint8

const (
	stored   kind = iota // layout
	constant             // bits, in every element
	counting             // each element is its own position: by layout's strides, or else row-major
	variable             // a loop's state or counter
	applied              // op of the inputs, broadcast
	cast                 // the input in another type
	viewed               // the input through axes
	taken                // the elements that lie the input's numbers on from layout's first
	reduced              // the input folded by op along the axes where Shape differs from its own
)

// form is a node's storage, or how to compute it.
type form struct {
	kind   kind
	layout Layout
	bits   uint64
	op     *Op
	inputs []*Node
	axes   []Axis
	weight weight
}

// computes reports whether f is a step that a kernel does for each element.
func (f *form) computes() bool { return f.kind == applied || f.kind == cast || f.kind == taken }

func newNode(b Backend, d DType, shape []int, f *form) *Node {
	return (&Node{Backend: b, DType: d, Shape: shape}).init(f)
}

func (n *Node) init(f *form) *Node {
	f.weigh()
	n.form.Store(f)
	return n
}

// A small op's time goes mostly on allocating, so things that live equally long are allocated together. A pending form
// is not among them: its node must be able to let go of the inputs.

// from returns a copy of f with the given inputs.
func (f form) from(inputs ...*Node) *form {
	both := &struct {
		form
		space [3]*Node
	}{form: f}
	both.inputs = append(both.space[:0], inputs...)
	return &both.form
}

// storage is a stored form, with room for its strides.
type storage struct {
	form
	strides [4]int
}

// lay makes s a layout of a buffer, whose strides, all zero, the caller is to fill in.
func (s *storage) lay(buffer *Buffer, offset, rank int) *form {
	s.layout = Layout{Buffer: buffer, Offset: offset}
	if rank <= len(s.strides) {
		s.layout.Strides = s.strides[:rank:rank]
	} else {
		s.layout.Strides = make([]int, rank)
	}
	s.weigh()
	return &s.form
}

// inBuffer returns a stored value, and its layout for the caller to finish.
func inBuffer(b Backend, d DType, shape []int, buffer *Buffer, offset int) (*Node, *Layout) {
	both := &struct {
		Node
		storage
	}{Node: Node{Backend: b, DType: d, Shape: shape}}
	both.Node.form.Store(both.lay(buffer, offset, len(shape)))
	return &both.Node, &both.layout
}

// Stored returns the value that lies in a buffer. Nothing may write there afterwards.
func Stored(b Backend, d DType, shape []int, l Layout) *Node {
	n, own := inBuffer(b, d, shape, l.Buffer, l.Offset)
	copy(own.Strides, l.Strides)
	return n
}

// Alloc returns a row-major value whose elements the caller is to write before anything reads them.
func Alloc(b Backend, d DType, shape []int) (*Node, error) {
	buffer, err := reserve(b, d, shape)
	if err != nil {
		return nil, err
	}
	n, l := inBuffer(b, d, shape, buffer, 0)
	rowMajorInto(l.Strides, shape)
	return n, nil
}

// Allocated counts the bytes of all the values stored so far.
var Allocated atomic.Int64

func reserve(b Backend, d DType, shape []int) (*Buffer, error) {
	bytes := Count(shape) * d.Size()
	if _, pretends := b.(*Rehearsal); !pretends {
		Allocated.Add(int64(bytes))
	}
	return b.Alloc(bytes)
}

func allocate(b Backend, d DType, shape []int) (Layout, error) {
	buffer, err := reserve(b, d, shape)
	return Layout{Buffer: buffer, Strides: RowMajor(shape)}, err
}

// Constant returns a value whose elements all have the given bits, those of a value of class d.Class().
// They become a kernel argument, so changing them compiles nothing.
func Constant(b Backend, d DType, shape []int, bits uint64) *Node {
	both := &struct {
		Node
		first form
	}{Node{Backend: b, DType: d.Class(), Shape: shape}, form{kind: constant, bits: bits}}
	return Cast(both.init(&both.first), d)
}

// Counting returns the Int64 value 0, 1, 2, … in row-major order. It takes no memory.
func Counting(b Backend, shape []int) *Node { return newNode(b, Int64, shape, &form{kind: counting}) }

// Apply returns op of the inputs, which broadcast to shape, rounded to d.
func Apply(op *Op, d DType, shape []int, inputs ...*Node) *Node {
	n := newNode(inputs[0].Backend, d, shape, form{kind: applied, op: op}.from(inputs...))
	if op.Random {
		n.drawn = Now()
	}
	return n
}

// Cast returns n converted to d.
func Cast(n *Node, d DType) *Node {
	if n.DType == d {
		return n
	}
	return newNode(n.Backend, d, n.Shape, form{kind: cast}.from(n))
}

// Reduce folds n, of type Int64, Float32 or Float64, by op into shape: n's own with 1 in place of each folded size.
func Reduce(op *Op, n *Node, shape []int) *Node {
	switch {
	case n.Len() == 0:
		return Constant(n.Backend, n.DType, shape, n.DType.FloatBits(op.Identity))
	case n.Len() == Count(shape):
		return n
	}
	return newNode(n.Backend, n.DType, shape, form{kind: reduced, op: op}.from(n))
}

// Len returns the number of elements.
func (n *Node) Len() int { return Count(n.Shape) }

// Pending reports whether the value has still to be computed.
func (n *Node) Pending() bool { return n.form.Load().kind != stored }

// Layout evaluates n and returns where its elements lie.
func (n *Node) Layout() (Layout, error) {
	if n.Pending() {
		if err := Eval(n); err != nil {
			return Layout{}, err
		}
	}
	return n.form.Load().layout, nil
}

// settle records where n's value now lies, unless another goroutine was first.
func (n *Node) settle(f *form) {
	if old := n.form.Load(); old.kind != stored {
		n.form.CompareAndSwap(old, f)
	}
}
