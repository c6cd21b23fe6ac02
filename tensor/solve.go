package tensor

import (
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// SolveLower returns the x for which t·x = b, reading only the lower triangle of the square matrix t. b is a vector or
// a matrix, and batches broadcast as in MatMul. A zero on the diagonal gives infinities or NaN, as Div does.
func (t *Tensor) SolveLower(b *Tensor) *Tensor { return t.solve("SolveLower", b, false) }

// SolveUpper is SolveLower for the upper triangle.
func (t *Tensor) SolveUpper(b *Tensor) *Tensor { return t.solve("SolveUpper", b, true) }

func (t *Tensor) solve(op string, rhs *Tensor, upper bool) *Tensor {
	a, n, columns := t.matrices(op)
	b := rhs.capture(op)
	sameDevice(op, a.Node, b.Node)
	if len(b.Shape) == 0 || n != columns || b.Shape[max(len(b.Shape)-2, 0)] != n {
		fail(op, "%v and %v: the matrix must be square, with as many rows as the right-hand side", a.Shape, b.Shape)
	}
	if len(b.Shape) == 1 {
		return t.solve(op, rhs.Unsqueeze(1), upper).Squeeze(-1)
	}
	d := floatType(promote(a.DType, b.DType))
	batch, _, k := splitMatrix(b.Shape)
	batch = broadcast(op+"'s batch", a.Shape[:len(a.Shape)-2], batch)
	a, b = a.cast(d).widen(), b.cast(d).widen().expand(checkShape(op, slices.Concat(batch, []int{n, k})))

	matrix, known := value{Node: a.Node}.tensor().Eval(), value{Node: b.Node}.tensor().Eval()
	var x *Tensor
	if upper { // reversing the order of the equations and of the unknowns makes it lower
		x = substitute(matrix.Flip(-2, -1), known.Flip(-2)).Flip(-2)
	} else {
		x = substitute(matrix, known)
	}
	return record(op, x.value.Node, []value{a, b}, keepOperands|keepResult, solveRule(op, upper)).cast(d).tensor()
}

// substitute solves for the first half of the unknowns, takes their share out of the other equations, and solves those.
// It is forward substitution with nearly all of the work in matrix products.
func substitute(lower, b *Tensor) *Tensor {
	n, most := lower.Dim(-1), graph.MostSubstituted(b.value.Backend)
	if n <= most || b.Len() == 0 {
		x, err := graph.Substitute(lower.value.Node, b.value.Node)
		check("Solve", err)
		return fresh(x)
	}
	half := (n + most) / (2 * most) * most // whole blocks
	top, bottom := lower.Slice(-2, 0, half), lower.Slice(-2, half, n)
	first := substitute(top.Slice(-1, 0, half), b.Slice(-2, 0, half))
	rest := b.Slice(-2, half, n).Sub(bottom.Slice(-1, 0, half).MatMul(first)).Eval()
	return Concat(-2, first, substitute(bottom.Slice(-1, half, n), rest))
}

// solveRule follows from A·dx = db - dA·x: b's gradient solves the transposed system, and A's is that times -xᵀ.
func solveRule(op string, upper bool) autograd.Rule[*Tensor] {
	return func(s autograd.Step[*Tensor]) []*Tensor {
		a := s.In[0]
		grads := []*Tensor{nil, a.T().solve(op, s.Grad, !upper)}
		if s.Needs(0) {
			full := grads[1].MatMul(s.Out.T()).Neg()
			totals := append(slices.Repeat([]int{1}, full.Rank()-a.Rank()), a.Shape()...)
			if full = full.sumTo(totals).Reshape(a.Shape()...); upper {
				grads[0] = full.Triu(0)
			} else {
				grads[0] = full.Tril(0)
			}
		}
		return grads
	}
}
