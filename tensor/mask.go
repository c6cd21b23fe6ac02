package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// maskFor returns a Bool tensor broadcast to v's shape.
func (v value) maskFor(op string, mask *Tensor) *Tensor {
	m := mask.capture(op)
	sameDevice(op, v.Node, m.Node)
	if m.DType != graph.Bool {
		fail(op, "the mask is %v, not bool; make one with Gt, Eq and the like", m.DType)
	}
	if !slices.Equal(broadcast(op, v.Shape, m.Shape), v.Shape) {
		fail(op, "a mask of shape %v does not broadcast to shape %v", m.Shape, v.Shape)
	}
	return m.expand(v.Shape).tensor()
}

// MaskedFill returns t with x, a tensor or a Go number, wherever a Bool tensor is true.
func (t *Tensor) MaskedFill(mask *Tensor, x any) *Tensor {
	return Where(t.capture("MaskedFill").maskFor("MaskedFill", mask), x, t)
}

// MaskedSelect returns the vector of t's elements at which a Bool tensor is true, in row-major order. Its length is not
// known without waiting for the device.
func (t *Tensor) MaskedSelect(mask *Tensor) *Tensor {
	v := t.capture("MaskedSelect")
	return v.flattened().lookUp("MaskedSelect", 0, whereTrue("MaskedSelect", v.maskFor("MaskedSelect", mask)), distinct).tensor()
}

// Nonzero returns an Int64 matrix with a row for each element that is true or not zero, which holds its index along
// each axis.
func (t *Tensor) Nonzero() *Tensor {
	shape := t.peek("Nonzero").Shape
	mask := t.As(Bool)
	if listed := findTrue("Nonzero", mask, shape); listed != nil {
		return listed
	}
	flat := whereTrue("Nonzero", mask)
	return flat.Unsqueeze(1).FloorDiv(Like(flat).New(graph.RowMajor(shape))).Mod(Like(flat).New(shape))
}

// findTrue is graph.FindTrue.
func findTrue(op string, mask *Tensor, shape []int) *Tensor {
	v := mask.capture(op)
	listed, err := graph.FindTrue(v.Node, shape)
	if check(op, err); listed == nil {
		return nil
	}
	return value{Node: listed, mode: v.mode}.tensor()
}

// whereTrue returns the row-major positions of a mask's true elements. The count of those up to each is its place in
// the result.
func whereTrue(op string, mask *Tensor) *Tensor {
	if listed := findTrue(op, mask, []int{mask.Len()}); listed != nil {
		return listed.Squeeze(1)
	}
	mask = mask.Flatten()
	counts, found := mask.CumSum(0), 0
	if mask.Len() > 0 {
		found = int(counts.At(-1))
	}
	places := Where(mask, counts.Sub(1), -1).value
	positions, err := graph.Put(graph.Counting(places.Backend, places.Shape), places.Node, found)
	check(op, err)
	return value{Node: positions, mode: places.mode}.tensor()
}
