package tensor_test

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// The kernels multiply Float32 on tensor cores, which keep 11 bits of an operand and round sums toward zero. Neither may show.

// misses returns how far the result and each gradient are from those of Float64, as a share of their size.
func misses(f func([]*tensor.Tensor) *tensor.Tensor, drawn []*tensor.Tensor) []float64 {
	exact := func(x *tensor.Tensor) *tensor.Tensor { return x.Detach().To(tensor.CPU).As(tensor.Float64) }
	want := differentiated(f, []*tensor.Tensor{exact(drawn[0]), exact(drawn[1]), exact(drawn[2]), exact(drawn[3])})
	var off []float64
	for i, x := range differentiated(f, drawn) {
		off = append(off, exact(x).Sub(want[i].Detach()).Norm().Div(want[i].Norm()).Item())
	}
	return off
}

func TestAttentionInFloat32IsAsExactAsTheFormula(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		tensor.Seed(1)
		c := attentionCase{1, 1, 1, 60, 100, 64, true, tensor.Float32}
		if tensor.DefaultDevice() == tensor.CUDA {
			c.queries, c.keys = 2100, 3000
		}
		drawn := c.draw()
		fused := misses(c.attend, drawn)
		formula := misses(func(in []*tensor.Tensor) *tensor.Tensor { return textbookAttention(in[0], in[1], in[2], true) }, drawn)
		rough := misses(func(in []*tensor.Tensor) *tensor.Tensor {
			return in[0].AllowTF32().Attention(in[1], in[2], tensor.Attend{Causal: true})
		}, drawn)
		for i := range fused {
			if !(fused[i] < 3*formula[i] && rough[i] > 1e-4 && rough[i] < 2e-3) {
				t.Errorf("result %d is out by %.2g, and by %.2g with TF32; the formula is out by %.2g", i, fused[i], rough[i], formula[i])
			}
		}

		// Where all terms have one sign, so would all errors.
		drawn[2] = drawn[2].Abs().Eval()
		if off := misses(c.attend, drawn)[0]; !(off < 5e-7) {
			t.Errorf("the mean of positive values is out by %.2g", off)
		}
	})
}

func TestAttentionInFloat32OfWhatIsNotFinite(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		inf, nan := float32(math.Inf(1)), math.Float32frombits(0x7fffffff) // the NaN that a card makes
		q := tensor.Full(0.3, 5, 4).As(tensor.Float32)
		k := tensor.New([]float32{1, 2, 3, 4, 4, 3, 2, 1, -inf, 0, 0, 0}, 3, 4)
		v := tensor.New([]float32{inf, 1, nan, 1, 1, -inf, 1, 2, 1, 1, 1, 100}, 3, 4)
		for _, q := range []*tensor.Tensor{q, q.AllowTF32()} {
			got := q.Attention(k, v, tensor.Attend{}).Index(0, -1).Float64s()
			if !math.IsInf(got[0], 1) || !math.IsInf(got[1], -1) || !math.IsNaN(got[2]) || !(math.Abs(got[3]-1.5) < 1e-3) {
				t.Errorf("got %v, want +Inf, -Inf, NaN and 1.5", got)
			}
		}
	})
}

// Operands that nobody has normalised put all of a query's weight on one key. That weight must come out as 1 in each kernel.
func TestAttentionInFloat32OfHugeScores(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		tensor.Seed(1)
		c := attentionCase{1, 1, 1, 40, 100, 32, false, tensor.Float32}
		if tensor.DefaultDevice() == tensor.CUDA {
			c.batch = 500
		}
		drawn := c.draw()
		drawn[0] = drawn[0].Mul(1e10).Eval()
		got := differentiated(c.attend, drawn)
		if !got[1].IsFinite().All().Bools()[0] || !got[2].IsFinite().All().Bools()[0] {
			t.Error("dQ or dK is not finite")
		}
		got[1], got[2] = nil, nil // they are rounding errors, magnified
		c.compare(t, drawn, got)
	})
}

// The log of the number of tied keys is far less than the last place of their score.
func TestAttentionInFloat32SharesAmongHugeTies(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		q, k, v := tensor.Ones(7, 4).Mul(1e4), tensor.Ones(7, 4).Mul(1e4), tensor.Ones(7, 4).RequireGrad()
		dv := tensor.Grad(q.Attention(k, v, tensor.Attend{}).Sum(), v)[0]
		near(t, "dV", dv.Sub(1).Abs().Max(), 1e-6, 0)
	})
}

func TestAttentionInFloat32OfTheLargestAndSmallest(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, queries := range []int{1, 8} {
			q, ones := tensor.Ones(queries, 4), tensor.Ones(9, 4)
			const large = 0.9999 * math.MaxFloat32 // which leaves room for the result to be rounded
			largest := ones.Mul(math.MaxFloat32)
			near(t, "a value", q.Attention(ones.Slice(0, 0, 1), ones.Slice(0, 0, 1).Mul(large), tensor.Attend{}).Max().Div(large), 1e-6, 1)
			near(t, "a key that no query looks at", q.Mul(0).Attention(largest.Neg(), ones, tensor.Attend{}).Max(), 1e-6, 1)
			near(t, "a scale", q.Attention(ones, ones, tensor.Attend{Scale: 1e-50}).Max(), 1e-6, 1)
		}
	})
}
