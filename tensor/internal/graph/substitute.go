package graph

import "math"

// LongSubstituter is a backend whose Substitute takes more rows than others', and operands of any strides.
type LongSubstituter interface{ LongestSubstitution() int }

// MostSubstituted is the most rows that Substitute takes on a backend.
func MostSubstituted(b Backend) int {
	if long, ok := b.(LongSubstituter); ok {
		return long.LongestSubstitution()
	}
	return 64
}

func (r *pretence) LongestSubstitution() int { return math.MaxInt }

// System is a batch of equations Lower·X = Known, none empty. DType is Float32 or Float64. The layouts have three axes, and
// are row-major unless the backend is a LongSubstituter.
type System struct {
	DType                DType
	Batch, Size, Columns int
	Lower, Known         Layout
	X                    *Buffer // row-major
}

// Substitute solves lower·x = known by forward substitution. Any axes before known's last two are a batch, to which
// lower broadcasts.
func Substitute(lower, known *Node) (*Node, error) {
	x, err := Alloc(known.Backend, known.DType, known.Shape)
	if err != nil || known.Len() == 0 {
		return x, err
	}
	last := len(known.Shape) - 1
	s := &System{DType: x.DType, Size: known.Shape[last-1], Columns: known.Shape[last], X: x.form.Load().layout.Buffer}
	s.Batch = Count(known.Shape[:last-1])
	if s.Lower, err = s.lay(View(lower, append(known.Shape[:last:last], s.Size), Broadcast(lower.Shape, last+1))); err != nil {
		return nil, err
	}
	if s.Known, err = s.lay(known); err != nil {
		return nil, err
	}
	return x, known.Backend.Substitute(s)
}

// lay stores an operand as the backend wants it.
func (s *System) lay(n *Node) (Layout, error) {
	n, err := Reshape(n, []int{s.Batch, s.Size, n.Shape[len(n.Shape)-1]})
	if err != nil {
		return Layout{}, err
	}
	if _, strided := n.Backend.(LongSubstituter); strided {
		return n.Layout()
	}
	return rowMajor(n)
}
