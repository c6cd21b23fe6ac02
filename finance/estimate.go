package finance

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/tensor"
)

// Estimate is a Monte Carlo result. StdErr measures the sampling error only, and not that of taking finite steps.
type Estimate struct {
	Value, StdErr float64
	Paths         int
	Method        string // how it was estimated
}

// String gives the standard error to two digits, and the value to the same place.
func (e Estimate) String() string {
	if !(e.StdErr > 1e-12) || math.IsInf(e.StdErr, 0) {
		return fmt.Sprintf("%.7g ± %.2g", e.Value, e.StdErr)
	}
	places := max(1-int(math.Floor(math.Log10(e.StdErr))), 0)
	return fmt.Sprintf("%.*f ± %.*f", places, e.Value, places, e.StdErr)
}

// moments are the sums of some quantities, and of their products in pairs, over independent samples.
type moments struct {
	copies   int // paths in a sample
	count    int
	sums     []float64
	products [][]float64 // the lower triangle
	waiting  []totals
}

// totals are a batch's sums and then its products, still on the device.
type totals struct {
	count, quantities int
	values            []*tensor.Tensor
}

// queue starts one kernel that sums up a batch.
func (m *moments) queue(samples []*tensor.Tensor) {
	t := totals{count: samples[0].Len(), quantities: len(samples)}
	for i, x := range samples {
		samples[i] = x.Detach().As(tensor.Float64)
		t.values = append(t.values, samples[i].Sum())
	}
	for i, x := range samples {
		for _, y := range samples[:i+1] {
			t.values = append(t.values, x.Mul(y).Sum())
		}
	}
	tensor.Eval(t.values...)
	m.waiting = append(m.waiting, t)
}

// read waits for the batches that are queued.
func (m *moments) read() {
	for _, t := range m.waiting {
		for len(m.sums) < t.quantities {
			m.sums, m.products = append(m.sums, 0), append(m.products, make([]float64, len(m.sums)+1))
		}
		products := t.values[t.quantities:]
		for i := range m.sums {
			m.sums[i] += t.values[i].Item()
			for j := range i + 1 {
				m.products[i][j] += products[j].Item()
			}
			products = products[i+1:]
		}
		m.count += t.count
	}
	m.waiting = nil
}

func (m *moments) mean(i int) float64 { return m.sums[i] / float64(m.count) }

// estimate returns the mean of the first quantity, less what the errors of the next ones, whose true means are known,
// predict of its own.
func (m *moments) estimate(known []float64) Estimate {
	k := len(known) + 1
	misses, scatter := make([]float64, k), make([][]float64, k)
	for i, want := range slices.Concat([]float64{0}, known) {
		misses[i], scatter[i] = m.mean(i)-want, make([]float64, k)
		for j := range k {
			scatter[i][j] = m.products[max(i, j)][min(i, j)] - m.sums[i]*m.mean(j)
		}
	}
	// Take each control out of the quantities before it. One that the others already explain, to rounding, is left out.
	freedom, leverage := float64(m.count-1), 1/float64(m.count)
	for c := k - 1; c > 0; c-- {
		if scatter[c][c] <= 1e-11*m.products[c][c] {
			continue
		}
		freedom, leverage = freedom-1, leverage+misses[c]*misses[c]/scatter[c][c]
		for i := range c {
			weight := scatter[i][c] / scatter[c][c]
			misses[i] -= weight * misses[c]
			for j := range c {
				scatter[i][j] -= weight * scatter[c][j]
			}
		}
	}
	return Estimate{Value: misses[0], StdErr: math.Sqrt(max(scatter[0][0], 0) / freedom * leverage), Paths: m.count * m.copies}
}
