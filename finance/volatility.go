package finance

import (
	"math"

	"github.com/weft/weft/tensor"
)

// TradingDays is the usual number of daily returns in a year.
const TradingDays = 252

// Convention departs from a statistic's defaults, which are pandas's. One that does not apply is ignored.
type Convention func(*conventions)

type conventions struct {
	ddof, minCount int
	perYear        float64
	recursive      bool
}

// DDOF makes the divisor of a variance the count less n. The default, 1, is for a sample; 0 is for a population.
func DDOF(n int) Convention { return func(c *conventions) { c.ddof = n } }

// MinCount is the fewest values present that give a result: pandas's min_periods. The default is a whole window, or
// for EWMA one value.
func MinCount(n int) Convention { return func(c *conventions) { c.minCount = n } }

// PeriodsPerYear says how many returns make a year, in place of TradingDays: 12 for monthly ones.
func PeriodsPerYear(n float64) Convention { return func(c *conventions) { c.perYear = n } }

// Recursive makes EWMA start from the first value and follow y = decay·y + (1-decay)·x, as RiskMetrics does and as
// pandas does with adjust=False. By default the first value has no more weight than its age gives it.
func Recursive() Convention { return func(c *conventions) { c.recursive = true } }

func settle(op string, minCount int, given []Convention) conventions {
	c := conventions{ddof: 1, minCount: minCount, perYear: TradingDays}
	for _, set := range given {
		set(&c)
	}
	if c.ddof < 0 || !(c.perYear > 0) || math.IsInf(c.perYear, 0) {
		fail(op, "DDOF is %d and PeriodsPerYear %v; the first cannot be negative, and the second must be above 0", c.ddof, c.perYear)
	}
	return c
}

// series returns floats that have a last axis.
func series(op string, x *tensor.Tensor) *tensor.Tensor {
	if x.Rank() == 0 {
		fail(op, "a single number is no series; give a tensor with time along its last axis")
	}
	if !x.DType().IsFloat() {
		return x.As(tensor.Float64)
	}
	return x
}

// LogReturns returns the logarithm of each price over the one before, along the last axis: n prices give n-1 returns.
// A return is NaN if either price is missing or not above 0.
func LogReturns(prices *tensor.Tensor) *tensor.Tensor {
	prices = series("LogReturns", prices)
	n := prices.Dim(-1)
	if n == 0 {
		return prices
	}
	prices = tensor.Where(prices.Gt(0).And(prices.IsFinite()), prices, math.NaN())
	before, after := prices.Slice(-1, 0, n-1), prices.Slice(-1, 1, n)
	// The difference of near prices is exact, where their ratio would be rounded. Dividing by the lesser keeps a crash exact too.
	change := after.Sub(before)
	known, rose := change.IsNaN().Not(), change.Ge(0)
	size := tensor.Where(known, tensor.Where(rose, change, change.Neg()), 0).Div(tensor.Where(known, tensor.Where(rose, before, after), 1)).Log1p()
	return tensor.Where(known, tensor.Where(rose, size, size.Neg()), math.NaN())
}

// RollingStd returns the standard deviation of the window that ends at each element, along the last axis. It is
// pandas's rolling(window).std(): the first window-1 results are NaN, and NaN and infinities count as missing.
// See tensor's RollingStd for its accuracy and cost.
func RollingStd(x *tensor.Tensor, window int, conventions ...Convention) *tensor.Tensor {
	c := settle("RollingStd", window, conventions)
	return series("RollingStd", x).RollingStd(window, c.minCount, c.ddof)
}

// RollingVol is RollingStd of returns, scaled to a year.
func RollingVol(returns *tensor.Tensor, window int, conventions ...Convention) *tensor.Tensor {
	return RollingStd(returns, window, conventions...).Mul(math.Sqrt(settle("RollingVol", window, conventions).perYear))
}

// EWMAVol is RiskMetrics' volatility: the root of the EWMA of squared returns, whose mean is taken as 0, scaled to a
// year. The usual decay for daily returns is 0.94. Each result includes its own day's return.
func EWMAVol(returns *tensor.Tensor, decay float64, conventions ...Convention) *tensor.Tensor {
	returns = series("EWMAVol", returns)
	r := tensor.Where(returns.IsFinite(), returns.As(tensor.Float64), math.NaN())
	return rootOf(EWMA(r.Mul(r), decay, conventions...).Mul(settle("EWMAVol", 1, conventions).perYear)).As(returns.DType())
}

// EWMA returns the exponentially weighted mean up to each element, along the last axis: each step back multiplies a
// weight by decay. It is pandas's ewm(alpha=1-decay).mean(). A missing value has no weight, but ages those before it.
func EWMA(x *tensor.Tensor, decay float64, conventions ...Convention) *tensor.Tensor {
	x, c := series("EWMA", x), settle("EWMA", 1, conventions)
	if !(decay > 0 && decay < 1) || c.minCount < 0 {
		fail("EWMA", "the decay is %v and MinCount %d; the first must be between 0 and 1, and the second cannot be negative", decay, c.minCount)
	}
	present := x.IsFinite()
	weight := present.As(tensor.Float64)
	count := weight
	if c.recursive || c.minCount > 1 {
		count = weight.CumSum(-1)
	}
	if c.recursive {
		weight = tensor.Where(count.Eq(1), weight.Div(1-decay), weight) // the first value stands for all the past
	}
	total := decayed(weight, decay)
	known := total.Gt(0x1p-1000) // below that, after thousands of missing values, the weights have lost their digits
	if c.minCount > 1 {
		known = known.And(count.Ge(c.minCount))
	}
	mean := decayed(tensor.Where(present, x, 0).Mul(weight), decay).Div(tensor.Where(known, total, 1))
	return tensor.Where(known, mean, math.NaN()).As(x.DType())
}

// decayed returns y[t] = decay·y[t-1] + x[t]. Within a chunk that is a product with a triangle of powers; the chunks'
// last values then follow the same rule among themselves, and each is carried into the next chunk.
func decayed(x *tensor.Tensor, decay float64) *tensor.Tensor {
	const chunk = 16
	if x.Len() == 0 {
		return x
	}
	n := x.Dim(-1)
	chunks, rows := (n+chunk-1)/chunk, x.Len()/n
	triangle, fading := make([]float64, chunk*chunk), make([]float64, chunk)
	for age := range chunk {
		fading[age] = math.Pow(decay, float64(age+1))
		for from := range chunk - age {
			triangle[from*chunk+from+age] = math.Pow(decay, float64(age))
		}
	}
	m, padded := tensor.Like(x), x
	if n%chunk != 0 {
		padded = x.Pad(-1, 0, chunks*chunk-n)
	}
	y := padded.Reshape(-1, chunk).MatMul(m.New(triangle, chunk, chunk)).Reshape(rows, chunks, chunk)
	if chunks > 1 {
		carried := decayed(y.Index(2, chunk-1).Slice(1, 0, chunks-1), fading[chunk-1]).Pad(1, 1, 0)
		y = y.Add(carried.Unsqueeze(2).Mul(m.New(fading)))
	}
	return y.Reshape(rows, -1).Slice(1, 0, n).Reshape(x.Shape()...)
}
