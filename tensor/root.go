package tensor

import "math"

// Root is what FindRoot found.
type Root struct {
	X          *Tensor // NaN where no root was found
	Converged  *Tensor // Bool
	Iterations int     // those of the slowest element
}

// maxIterations lets bisection alone close any bracket of float64s that a user is likely to give.
const maxIterations = 400

// FindRoot solves f(x) = 0 for each element, between low and high, where f must differ in sign. Those are tensors or Go
// numbers; if both are numbers, x is Float64 on the default device. f is element-wise, and may broadcast x against
// tensors of its own. An element with no sign change gets NaN, and does not affect the others.
//
// The root is differentiable in whatever f uses, up to the seventh derivative. That comes from the implicit function
// theorem, not from the iterations, whose history is dropped.
func FindRoot(f func(x *Tensor) *Tensor, low, high any) Root {
	a, b := bracket(low, high)
	fa, fb := f(a.Inference()).Detach(), f(b.Inference()).Detach()
	shape := broadcast("FindRoot", a.Shape(), fa.Shape())
	// From here on f(a) ≤ 0 ≤ f(b), whichever is on the left.
	a, b = Where(fa.Le(fb), a, b).Expand(shape...), Where(fa.Le(fb), b, a).Expand(shape...)
	bracketed := fa.Sign().Mul(fb.Sign()).Le(0).Expand(shape...)
	x := Where(fa.Eq(0).Or(fb.Eq(0)), Where(fa.Minimum(fb).Eq(0), a, b), a.Mul(0.5).Add(b.Mul(0.5)))
	epsilon := map[DType]float64{Float64: 0x1p-52, Float32: 0x1p-23, Float16: 0x1p-10, BFloat16: 0x1p-7}[x.DType()]
	floor, step := b.Sub(a).Abs().Minimum(1).Mul(epsilon*epsilon), b.Sub(a).Abs()
	scale := fa.Abs().Maximum(fb.Abs())
	done, root := bracketed.Not(), Root{}

	for ; root.Iterations < maxIterations && done.Not().Sum().Item() > 0; root.Iterations++ {
		y, slope := valueAndSlope(f, x)
		y, slope = y.Detach(), slope.Detach()
		a, b = Where(y.Lt(0), x, a), Where(y.Gt(0), x, b)
		// Take Newton's step if it stays in the bracket and is shrinking fast enough; otherwise halve the bracket.
		newton, resolution := x.Sub(y.Div(slope)).As(x.DType()), x.Abs().Mul(2*epsilon).Add(floor)
		move := newton.Sub(x).Abs()
		good := newton.Ge(a.Minimum(b)).And(newton.Le(a.Maximum(b))).And(move.Le(step.Mul(0.5))).And(slope.Abs().Lt(math.Inf(1)))
		// Newton's steps often all come from one side. When they stall in f's own rounding, the bracket is still wide, and
		// stepping past the root closes it at once.
		past := x.Add(newton.Sub(x).Mul(8))
		stalled := move.Le(x.Abs().Mul(math.Sqrt(epsilon))).And(move.Gt(0)).And(move.Mul(16).Lt(b.Sub(a).Abs())).And(past.Gt(a).Xor(past.Gt(b)))
		next := Where(y.Eq(0).Or(done), x, Where(good, newton, Where(stalled, past, a.Mul(0.5).Add(b.Mul(0.5)))))
		step = next.Sub(x).Abs()
		// A sign change across a pole closes the bracket too, but f grows there.
		bracketed = bracketed.And(done.Or(y.IsNaN().Not().And(step.Gt(resolution).Or(y.Abs().Le(scale)))))
		x, done = next, done.Or(step.Le(resolution)).Or(y.IsNaN())
		Eval(x, a, b, step, done, bracketed)
	}
	root.Converged = done.And(bracketed)
	root.X = Where(root.Converged, implicit(f, x, root.Converged), math.NaN())
	return root
}

// bracket returns the two ends as floats of one type, shape and device.
func bracket(low, high any) (a, b *Tensor) {
	m := Of(Float64)
	for _, end := range []any{low, high} {
		if t, ok := end.(*Tensor); ok {
			m = On(t.Device()).Of(DType(floatType(t.peek("FindRoot").DType)))
		}
	}
	a, b = Where(m.Of(Bool).Ones(), low, m.Zeros()), Where(m.Of(Bool).Ones(), high, m.Zeros())
	both := a.Add(b)
	return a.Detach().As(both.DType()).Expand(both.Shape()...), b.Detach().As(both.DType()).Expand(both.Shape()...)
}

func valueAndSlope(f func(*Tensor) *Tensor, x *Tensor) (y, slope *Tensor) {
	x = watched("FindRoot", x)
	if y = f(x); y.Len() != x.Len() {
		fail("FindRoot", "the function takes shape %v to %v; it must be element-wise", x.Shape(), y.Shape())
	}
	return y, pullBack(y, ones(y.peek("FindRoot").Node), x)
}

// implicit gives a root its history. Newton's step, x - f(x)/f′(x), moves a root nowhere; but its derivative in anything
// else that f uses is -df/f′, which is just what the implicit function theorem gives. Each further step doubles the
// number of orders of derivative that are right, and one more, so refinements steps serve up to the seventh.
func implicit(f func(*Tensor) *Tensor, root, converged *Tensor) *Tensor {
	const refinements = 3
	x := root
	if !f(root).RequiresGrad() {
		return x
	}
	for range refinements {
		y, slope := valueAndSlope(f, x)
		// Only the step's history is wanted: the root stays as it was found, even where f′ is 0.
		stepped := x.Sub(Where(converged, y, 0).Div(Where(converged, slope, 1))).As(root.DType()).value
		x = stepped.derive("FindRoot", root.value.Node, func(g value) value { return g }).tensor()
	}
	return x
}
