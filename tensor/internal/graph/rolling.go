package graph

// Window says what is wanted of the run of elements that ends at each one. NaN and infinities count as missing.
type Window struct {
	Size  int // at least 1
	Least int // the fewest elements present that give a result; others give NaN
	// Correction is taken from the count to give a standard deviation's divisor, unless it asks for something else.
	Correction int
}

// The Corrections that ask for sums and for means.
const (
	WindowSum  = -1
	WindowMean = -2
)

// Roller is a backend that can slide a window along rows of Float32 or Float64.
type Roller interface {
	Roll(r *Rows, w Window) error
}

// Roll returns a statistic of each window along n's last axis.
func Roll(n *Node, w Window) (*Node, error) {
	out, err := Alloc(n.Backend, n.DType, n.Shape)
	if err != nil {
		return nil, err
	}
	return alongRows(n, nil, out, func(r *Rows) error {
		w.Size = min(w.Size, r.Length)
		return n.Backend.(Roller).Roll(r, w)
	})
}
