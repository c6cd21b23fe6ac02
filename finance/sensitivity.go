package finance

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/progress"
	"github.com/weft/weft/tensor"
)

// PathGreeks are a price and its Greeks by simulation, in the units of Greeks.
type PathGreeks struct{ Price, Delta, Gamma, Vega, Theta, Rho Estimate }

// Greeks returns the price and its Sensitivity to "spot", "vol", "years" and "rate". One whose parameter the model
// lacks is NaN. Theta keeps the number of steps, so a payoff's dates all draw nearer in proportion.
func (mc MonteCarlo) Greeks(payoff Payoff) PathGreeks {
	in := func(names ...string) Estimate {
		if _, ok := mc.Model.Params[names[0]]; !ok {
			return Estimate{Value: math.NaN(), StdErr: math.NaN(), Method: fmt.Sprintf("none: the model has no parameter %q", names[0])}
		}
		return mc.Sensitivity(payoff, names...)
	}
	// One batch has no progress of its own to show, though its many runs together can keep a CPU busy for long.
	done := func(e Estimate) Estimate { return e }
	if s := mc.simulation("Greeks", payoff); !mc.Quiet && s.device != tensor.CUDA && s.Paths <= batchSize*s.copies && s.Paths*s.Steps >= 1<<26 {
		bar := progress.New("price and Greeks", 6)
		defer bar.Close()
		done = func(e Estimate) Estimate {
			bar.Add(1)
			return e
		}
	}
	g := PathGreeks{
		done(mc.Price(payoff)), done(in("spot")), done(in("spot", "spot")), done(in("vol")), done(mc.Sensitivity(payoff, "years")), done(in("rate")),
	}
	g.Theta.Value = 0 - g.Theta.Value
	return g
}

func (g PathGreeks) String() string {
	var lines []string
	for i, e := range []Estimate{g.Price, g.Delta, g.Gamma, g.Vega, g.Theta, g.Rho} {
		lines = append(lines, fmt.Sprintf("%-6s%24v  %s", []string{"Price", "Delta", "Gamma", "Vega", "Theta", "Rho"}[i], e, e.Method))
	}
	return strings.Join(lines, "\n")
}

// Sensitivity estimates the price's derivative in one parameter, or its second derivative in two, which may be the same.
//
// The mean of the paths' own derivatives is the price's only if the payoff is continuous. So the model and the payoff
// are first traced. Autodiff takes a derivative wherever that is right: always for a smooth payoff, once across a kink,
// and never across a jump. What is left is taken by differences on the same draws. Method says which was done.
func (mc MonteCarlo) Sensitivity(payoff Payoff, params ...string) Estimate {
	s := mc.simulation("Sensitivity", payoff)
	if len(params) < 1 || len(params) > 2 {
		fail(s.op, "%d parameters: name one for a first derivative, or two for a second", len(params))
	}
	smoothness := map[string]tensor.Smoothness{}
	for _, name := range params {
		if _, ok := s.numbers[name]; !ok {
			fail(s.op, "there is no parameter %q, only %q", name, slices.Sorted(maps.Keys(s.numbers)))
		}
		if smoothness[name] = s.smoothness(name); smoothness[name] == tensor.Constant {
			return Estimate{Paths: s.Paths, Method: fmt.Sprintf("exactly 0: the payoff does not depend on %q", name)}
		}
	}
	params = slices.SortedStableFunc(slices.Values(params), func(a, b string) int { return int(smoothness[a]) - int(smoothness[b]) })
	byAutodiff := 0
	switch {
	case smoothness[params[len(params)-1]] == tensor.Smooth:
		byAutodiff = len(params)
	case smoothness[params[0]] <= tensor.Kinked:
		byAutodiff = 1
	}
	d := derivative{s, "derivative in " + strings.Join(params, " and "), params[:byAutodiff], params[byAutodiff:]}
	if len(d.differenced) > 0 {
		return d.byDifferences()
	}
	estimate := func(m *moments) Estimate { return m.estimate(nil) }
	e := estimate(s.measure(d.name, estimate, func(b batch) []*tensor.Tensor { return []*tensor.Tensor{d.along(b, nil)} }))
	e.Method = "autodiff along the paths"
	return s.finite(e)
}

// smoothness traces enough steps for a parameter to pass through every state, reach any op, and pass through them all again.
func (s *simulation) smoothness(name string) tensor.Smoothness {
	return tensor.SmoothnessOf(func(x *tensor.Tensor) *tensor.Tensor {
		params := s.constants(nil)
		params[name] = x
		walks, _ := s.begin(batch{size: 1}, params)
		w, all := walks[0], s.maker.Zeros()
		c := clock{s.maker.Of(tensor.Int64).Zeros(1), func(schedule *tensor.Tensor) *tensor.Tensor { return schedule.Slice(0, 0, 1) }}
		for range min(s.Steps, 2*len(w.state)+1) {
			w.state = w.stepped(w.state, c, w.draws)
			all = all.Add(w.pays()[0])
		}
		return all
	}, s.maker.Zeros(1))
}

// derivative is one that is taken by autodiff in some parameters, and then by differences in others.
type derivative struct {
	*simulation
	name                  string
	autodiff, differenced []string
}

// along returns the autodiff part for each sample of a batch, with some parameters shifted.
func (d derivative) along(b batch, shifts map[string]float64) *tensor.Tensor {
	params := d.constants(shifts)
	for _, name := range slices.Compact(slices.Clone(d.autodiff)) {
		params[name] = params[name].Expand(b.size).RequireGrad() // a copy for each sample, which gives the standard error
	}
	y := d.samples(b, params)[0]
	for _, name := range d.autodiff {
		y = slopes(y, params[name])[0]
	}
	return y.Detach().As(tensor.Float64).Eval()
}

// difference returns the central difference of each sample. values remembers the points that have been simulated.
func (d derivative) difference(b batch, bumps []float64, values map[[2]float64]*tensor.Tensor) *tensor.Tensor {
	total := d.maker.Of(tensor.Float64).Zeros()
	for corner := range 1 << len(bumps) {
		shifts, weight := map[string]float64{}, 1.0
		for i, name := range d.differenced {
			side := float64(corner>>i&1*2 - 1)
			shifts[name] += side * bumps[i] / 2
			weight *= side / bumps[i]
		}
		point := [2]float64{shifts[d.differenced[0]], shifts[d.differenced[len(bumps)-1]]}
		if values[point] == nil {
			values[point] = d.along(b, shifts)
		}
		total = total.Add(values[point].Mul(weight))
	}
	return total
}

// reach is a first guess at the distance over which a price changes shape as a parameter moves.
func (d derivative) reach(name string) float64 {
	switch size := math.Abs(d.numbers[name]); {
	case name == "years":
		return size
	case name == "spot" && size > 0: // a path has less time to stray before a near expiry
		return size * min(math.Sqrt(d.Years), 1)
	default: // a rate or a correlation may be near 0 and still matter
		return max(size, 0.25)
	}
}

// byDifferences takes differences over a bump and over twice that. Their bias goes as the bump's square, so a third of
// the gap between them measures it (Richardson). That much is taken off; and the bump shrinks until even the part
// taken off is small beside the standard error, so what remains is smaller still.
func (d derivative) byDifferences() Estimate {
	const attempts = 8
	asked := d.dtype
	scale := 0.04 * min(math.Pow(float64(d.Paths)/1e5, -0.2), 1) // more paths can see a smaller bias
	estimate := func(m *moments) Estimate { return m.estimate(nil) }
	for attempt := range attempts {
		var narrow, wide []float64
		for _, name := range d.differenced {
			// A power of two is added to a parameter without rounding.
			bump := math.Exp2(math.Round(math.Log2(scale * d.reach(name))))
			narrow, wide = append(narrow, bump), append(wide, 2*bump)
		}
		m := d.measure(d.name, estimate, func(b batch) []*tensor.Tensor {
			values := map[[2]float64]*tensor.Tensor{}
			near := d.difference(b, narrow, values)
			bias := d.difference(b, wide, values).Sub(near).Div(3)
			return []*tensor.Tensor{near.Sub(bias), bias}
		})
		e, bias := estimate(m), math.Abs(m.mean(1))
		allowed := e.StdErr/2 + 1e-4*math.Abs(e.Value)
		if bias <= allowed {
			if e.Method = fmt.Sprintf("differences on the same draws, bump %.3g", narrow[0]); len(d.autodiff) > 0 {
				e.Method = "autodiff, then " + e.Method
			}
			if d.dtype != asked {
				e.Method += ", in float64"
			}
			return d.finite(e)
		}
		if attempt == 1 && d.dtype == tensor.Float32 {
			// What looks like bias may now be rounding, which a smaller bump makes worse, until it changes nothing at all.
			d.dtype, d.maker = tensor.Float64, d.maker.Of(tensor.Float64)
		} else if shrink := math.Sqrt(allowed / bias); shrink > 0.125 {
			scale *= min(shrink, 0.5)
		} else { // or NaN: the bump took a parameter out of its range
			scale /= 8
		}
	}
	fail(d.op, "the %s does not settle as the bump shrinks: the price itself has a jump or a kink here, or is not finite nearby", d.name)
	return Estimate{}
}
