package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// Bond is a bond with a fixed coupon, or a batch of them. Its coupons fall at whole periods before maturity.
type Bond struct {
	Face   any
	Coupon any // a year's coupons as a fraction of Face; none if left out
	Years  any // to maturity
	// PerYear is how often coupons are paid, and how often rates are compounded. With 0 they are compounded
	// continuously, and there can be no coupon.
	PerYear int
}

// maxPayments allows daily coupons for centuries, and stops a maturity given as a date from taking all the memory.
const maxPayments = 100_000

// schedule is a Bond as tensors.
type schedule struct {
	*inputs
	face, years *tensor.Tensor
	coupon      *tensor.Tensor // one period's, in money
	periods     *tensor.Tensor // to maturity
	left        *tensor.Tensor // the coupons still to come
}

func (b Bond) schedule(op string) schedule {
	in := inputsFor(op, b.Face, b.Coupon, b.Years, []int{}) // as if with a slice: the payments go where the caller's tensors do
	if x, single := number(b.Coupon); b.PerYear < 0 || b.PerYear == 0 && b.Coupon != nil && (!single || x != 0) {
		fail(op, "PerYear is %d; say how many coupons a year has, such as 2", b.PerYear)
	}
	in.agree([]string{"Face", "Years", "Coupon"}, b.Face, b.Years, b.Coupon)
	s := schedule{inputs: in, face: in.take("Face", b.Face, required), years: in.take("Years", b.Years, required|notNegative)}
	s.coupon = in.take("Coupon", b.Coupon, 0)
	in.shield(&s.face, &s.years, &s.coupon)
	s.coupon, s.periods = s.coupon.Mul(s.face).Div(max(b.PerYear, 1)), s.years.Mul(b.PerYear)
	// A coupon due today has been paid. The margin, at most minutes, keeps rounding from bringing it back.
	margin := map[tensor.DType]float64{tensor.Float32: 2e-7, tensor.Float64: 1e-12}[in.dtype]
	s.left = s.periods.Detach().Mul(1 - margin).Ceil()
	return s
}

// Flows returns the bond's payments, the last first. Bonds with fewer than the longest are padded with zeros.
func (b Bond) Flows() Flows {
	s := b.schedule("Flows")
	most := 1.0
	if b.PerYear > 0 && s.left.Len() > 0 {
		most = math.Max(s.left.Max().Item(), 1)
	}
	if most > maxPayments {
		fail(s.op, "a bond has %.0f coupons, and the limit is %d; Years is the time to maturity", most, maxPayments)
	}
	back := s.maker.Arange(int(most))
	due := back.Lt(s.left.Unsqueeze(-1))
	times := tensor.Where(due.Or(back.Eq(0)), s.years.Unsqueeze(-1).Sub(back.Div(max(b.PerYear, 1))), 0)
	amounts := tensor.Where(due, s.coupon.Unsqueeze(-1), 0).Add(tensor.Where(back.Eq(0), s.face.Unsqueeze(-1), 0))
	if s.usable != nil {
		amounts = tensor.Where(s.usable.Unsqueeze(-1), amounts, math.NaN())
	}
	return Flows{Times: times, Amounts: amounts, PerYear: b.PerYear}
}

// Accrued returns the part of the next coupon that has been earned. PV includes it; a quoted, clean price does not.
func (b Bond) Accrued() *tensor.Tensor {
	s := b.schedule("Accrued")
	return s.result(s.coupon.Mul(s.left.Sub(s.periods).Clamp(0, 1)))
}
