package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Smoothness says how far a function's derivatives can be trusted to describe it. Autodiff gives the slope beside a
// jump and the curvature beside a kink, which is wrong as soon as the results are averaged.
type Smoothness uint8

// The grades, from best to worst.
const (
	Constant Smoothness = iota // it does not depend on its argument
	Smooth
	Kinked // it is continuous, and its slope may jump
	Jumpy  // it may jump, or have a slope without bound
)

func (s Smoothness) String() string {
	return [...]string{"constant", "smooth", "kinked", "jumpy"}[min(s, Jumpy)]
}

// SmoothnessOf traces an element-wise function, on a stand-in with like's shape, type and device, and grades it by its
// ops. ReLU, Abs, Maximum and Minimum make kinks. Comparisons, rounding, Sign, and a root or power of a kink make jumps.
// The grade is a worst case: Where(x.Gt(0), x, 0) is Jumpy.
func SmoothnessOf(f func(x *Tensor) *Tensor, like *Tensor) Smoothness {
	x := like.peek("SmoothnessOf")
	grades := map[*graph.Node]Smoothness{}
	var grade func(n *graph.Node) Smoothness
	grade = func(n *graph.Node) Smoothness {
		if known, ok := grades[n]; ok || !n.Varies() {
			return known
		}
		s := Smooth
		op, inputs := n.Parts()
		for _, in := range inputs {
			s = max(s, grade(in))
		}
		among := func(rows ...*row) bool { return slices.ContainsFunc(rows, func(r *row) bool { return op == &r.Op }) }
		switch {
		case !n.DType.IsFloat(), among(signOp, floorOp, ceilOp, roundOp, truncOp, floorDivOp, modOp, atan2Op), s == Kinked && among(sqrtOp, powOp):
			s = Jumpy
		case among(reluOp, absOp, maximumOp, minimumOp, hypotOp):
			s = max(s, Kinked)
		}
		grades[n] = s
		return s
	}
	y := f(variable(x.Node).tensor()).peek("SmoothnessOf")
	if y.Varies() && y.history == nil { // detached, so autodiff would see nothing
		return Jumpy
	}
	return grade(y.Node)
}
