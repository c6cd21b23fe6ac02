package tensor_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/tensor"
)

func TestTheCPUSortsAndSelectsAnySpreadOfKeys(t *testing.T) {
	spreads := map[string]func(z *T) *T{
		"normal":    func(z *T) *T { return z },
		"ties":      func(z *T) *T { return z.Mul(3).Round() },
		"ascending": func(z *T) *T { return z.Abs().CumSum(1) },
		"clustered": func(z *T) *T { return tensor.Where(z.Gt(2), z.Mul(1e300), z.Mul(1e-13).Add(1)) },
		"extreme":   func(z *T) *T { return z.Mul(1e19).As(tensor.Int64).Sign().Mul(math.MaxInt64) },
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 24, 25, 100, 331, 5000, 5000, 70000}).Draw(t, "length")
		spread := rapid.SampledFrom([]string{"normal", "ties", "ascending", "clustered", "extreme"}).Draw(t, "spread")
		k, rank := rapid.IntRange(0, min(n, 40)).Draw(t, "k"), rapid.IntRange(0, n-1).Draw(t, "rank")
		x := spreads[spread](tensor.On(tensor.CPU).Of(tensor.Float64).From(tensor.NewGenerator(rapid.Int64().Draw(t, "seed"))).Randn(2, n)).Eval()
		row, up := x.Index(0, 1).Float64s(), tensor.On(tensor.CPU).Arange(n).Int64s()
		down := slices.Clone(up)
		slices.SortStableFunc(up, func(i, j int64) int { return cmp.Compare(row[i], row[j]) })
		slices.SortStableFunc(down, func(i, j int64) int { return cmp.Compare(row[j], row[i]) })
		if !slices.Equal(x.ArgSort(1).Index(0, 1).Int64s(), up) {
			t.Error("ArgSort is not a stable sort")
		}
		if _, top := x.TopK(1, k); !slices.Equal(top.Index(0, 1).Int64s(), down[:k]) {
			t.Errorf("TopK gives %v, want %v", top.Index(0, 1).Int64s(), down[:k])
		}
		q := float64(rank) / float64(max(n-1, 1))
		if got, want := x.As(tensor.Float64).Quantile(q, 1).At(1), x.As(tensor.Float64).Sort(1).Index(0, 1).Float64s(); q*float64(n-1) == float64(rank) && got != want[rank] {
			t.Errorf("the quantile is %v, want %v", got, want[rank])
		}
	})
}

func TestTheCPUAddsManyTermsByIndexAccurately(t *testing.T) {
	const n = 1 << 17
	for d, tolerance := range map[tensor.DType]float64{tensor.Float32: 1e-6, tensor.Float64: 2e-15} {
		for _, width := range []int{1, 3, 19} {
			on := tensor.On(tensor.CPU)
			tenth := on.Of(d).Full(0.1)
			got := on.Of(d).Zeros(3, width).IndexAdd(0, on.Arange(2*n).Mod(2).Mul(2), tenth)
			if want := on.New([]float64{n, 0, n}, 3, 1).Mul(tenth); !got.AllClose(want, tolerance, 0) {
				t.Errorf("%v rows of %d: %.17g", d, width, got)
			}
		}
	}
}
