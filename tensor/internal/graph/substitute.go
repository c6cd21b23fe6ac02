package graph

// MostSubstituted is the most rows that Substitute takes.
const MostSubstituted = 64

// System is a batch of equations Lower·X = Known, all row-major and none empty. DType is Float32 or Float64.
type System struct {
	DType                DType
	Batch, Size, Columns int
	Lower, Known         Layout
	X                    *Buffer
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
	if s.Lower, err = rowMajor(View(lower, append(known.Shape[:last:last], s.Size), Broadcast(lower.Shape, last+1))); err != nil {
		return nil, err
	}
	if s.Known, err = rowMajor(known); err != nil {
		return nil, err
	}
	return x, known.Backend.Substitute(s)
}
