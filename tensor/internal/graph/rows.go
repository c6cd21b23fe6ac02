package graph

// RowBackend is the primitives that work along rows. No fused kernel can do them, since where an element goes, or what
// it becomes, depends on the whole row.
type RowBackend interface {
	// Sort writes the positions that put each row of Int64 keys, or a KeyMaker's floats, in order, equal ones in the order in which they were.
	Sort(r *Rows) error
	// RunningSum writes each row's running sums. They restart wherever Guide, if it has a buffer, holds true.
	RunningSum(r *Rows) error
	// Put moves each column to the one that Guide numbers, unless that is negative, in rows of so many columns.
	Put(r *Rows, width int) error
}

// Rows is a row-major matrix, not empty, of type Int64, Float32 or Float64, and where a result is to go.
type Rows struct {
	DType         DType
	Count, Length int
	In            Layout
	Guide         Layout // an element for each column, with no gaps
	Out           *Buffer
	Order         // for Sort
}

// Order says how rows are to be sorted.
type Order struct {
	Bits       int     // the keys fit so many, with their sign
	Descending bool    // only for a KeyMaker
	Sorted     *Buffer // only for a KeyMaker: where the elements themselves go, if not nil. Then Out may be nil.
	Wanted     []Ranks // if not nil, only these places in each row need be written; they are in order
}

// KeyMaker is a backend whose Sort also takes floats, makes their keys as it reads them, and can give them back in order.
type KeyMaker interface{ MakesKeys() }

// Ranks is the places from From up to To in a sorted row.
type Ranks struct{ From, To int }

// alongRows gives a primitive the rows of n, which lie along its last axis, and has it write out.
func alongRows(n, guide, out *Node, primitive func(*Rows) error) (*Node, error) {
	if n.Len() == 0 {
		return out, nil
	}
	length := n.Shape[len(n.Shape)-1]
	r := &Rows{DType: n.DType, Count: n.Len() / length, Length: length, Out: out.form.Load().layout.Buffer}
	var err error
	if r.In, err = rowMajor(n); err == nil && guide != nil {
		r.Guide, err = rowMajor(guide)
	}
	if err != nil {
		return nil, err
	}
	return out, primitive(r)
}

// Sort returns the positions that sort a value along its last axis. Equal keys keep their order. If some
// ranks are wanted, the rest must not be read.
func Sort(keys *Node, o Order) (*Node, error) {
	out, err := Alloc(keys.Backend, Int64, keys.Shape)
	if err != nil {
		return nil, err
	}
	return alongRows(keys, nil, out, func(r *Rows) error {
		r.Order = o
		return keys.Backend.Sort(r)
	})
}

// SortElements returns a KeyMaker's value sorted along its last axis and, if they are wanted, Sort's positions too.
func SortElements(n *Node, o Order, withPositions bool) (sorted, positions *Node, err error) {
	if sorted, err = Alloc(n.Backend, n.DType, n.Shape); err != nil {
		return nil, nil, err
	}
	if o.Sorted = sorted.form.Load().layout.Buffer; withPositions {
		positions, err = Sort(n, o)
		return sorted, positions, err
	}
	_, err = alongRows(n, nil, sorted, func(r *Rows) error {
		r.Order, r.Out = o, nil
		return n.Backend.Sort(r)
	})
	return sorted, nil, err
}

// RunningSum returns the running sums along n's last axis. restarts is nil, or a Bool for each column that says whether
// the sum starts afresh there.
func RunningSum(n, restarts *Node) (*Node, error) {
	out, err := Alloc(n.Backend, n.DType, n.Shape)
	if err != nil {
		return nil, err
	}
	return alongRows(n, restarts, out, n.Backend.RunningSum)
}

// Put returns zeros in n's shape, but of the given width along the last axis, with column j of n at places[j]. The
// places are distinct Int64s below width; a negative one drops its column.
func Put(n, places *Node, width int) (*Node, error) {
	last := len(n.Shape) - 1
	out, err := Copy(Constant(n.Backend, n.DType, append(n.Shape[:last:last], width), 0))
	if err != nil || width == 0 {
		return out, err
	}
	return alongRows(n, places, out, func(r *Rows) error { return n.Backend.Put(r, width) })
}
