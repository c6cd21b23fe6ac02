package tensor_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// launched returns what f does, and fails the test if that takes no kernel or more than so many. The composed form
// takes more.
func launched(t *testing.T, most int, f func() []*tensor.Tensor) []*tensor.Tensor {
	t.Helper()
	before := tensor.DefaultDevice().Launches()
	results := f()
	tensor.Eval(results...)
	if got := tensor.DefaultDevice().Launches() - before; got == 0 || got > most {
		t.Errorf("%d kernels ran, want at most %d", got, most)
	}
	return results
}

func TestAttentionKernels(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		cases := []attentionCase{
			{2, 2, 1, 70, 135, 64, true, tensor.BFloat16},
			{1, 2, 2, 67, 33, 24, false, tensor.BFloat16},
			{1, 1, 1, 1, 1, 8, true, tensor.BFloat16},
			{1, 1, 1, 100, 100, 128, true, tensor.Float16},
			{1, 2, 1, 3, 70, 80, false, tensor.Float16},
			{2, 2, 1, 70, 101, 64, true, tensor.Float32},
			{1, 2, 2, 67, 33, 20, false, tensor.Float32},
			{1, 1, 1, 40, 40, 84, true, tensor.Float32},
		}
		if tensor.DefaultDevice() == tensor.CUDA {
			// Several tiles for each block, and for each of its buffers.
			cases = append(cases, attentionCase{3, 100, 50, 260, 260, 64, true, tensor.BFloat16},
				attentionCase{5, 100, 100, 200, 200, 32, true, tensor.BFloat16}, attentionCase{1, 1, 1, 2100, 2100, 128, true, tensor.BFloat16},
				attentionCase{3, 30, 15, 130, 130, 128, true, tensor.Float32}, attentionCase{1, 4, 2, 700, 1100, 64, true, tensor.Float32})
			random := rand.New(rand.NewPCG(1, 2))
			ragged := func(longest int, causal bool, dtype tensor.DType) attentionCase {
				groups, keys, step := 1+random.IntN(2), 1+random.IntN(longest), 16/dtype.Size()
				return attentionCase{
					1 + random.IntN(2), groups * (1 + random.IntN(3)), groups, 1 + random.IntN(keys), keys, step + step*random.IntN(128/step), causal, dtype,
				}
			}
			for i := range 40 {
				cases = append(cases, ragged(600, i%3 > 0, []tensor.DType{tensor.BFloat16, tensor.Float16}[i%2]))
			}
			for i := range 20 {
				cases = append(cases, ragged(170, i%3 > 0, tensor.Float32)) // longer ones, with so few heads, are composed
			}
		}
		tensor.Seed(1)
		for _, c := range cases {
			t.Run(fmt.Sprintf("%v-%d", c.dtype, (c.size+63)/64*64), func(t *testing.T) {
				drawn := c.draw()
				got := launched(t, 3, func() []*tensor.Tensor { return differentiated(c.attend, drawn) })
				c.compare(t, drawn, got)
				for i, again := range differentiated(c.attend, drawn) {
					if !bytes.Equal(again.Bytes(), got[i].Bytes()) {
						t.Errorf("%+v: result %d differs between runs", c, i)
					}
				}
			})
		}
	})
}

// Scores that climb far above all before them make the kernels change their shift; those that lie far below zero would
// give the zeros past the last key an infinite weight.
func TestAttentionOfExtremeScores(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, keys := range []int{200, 300} {
			c := attentionCase{1, 1, 1, 20, keys, 16, false, tensor.BFloat16}
			for _, level := range []*tensor.Tensor{tensor.Arange(keys).FloorDiv(70).Mul(32), tensor.Full(-128, keys)} {
				drawn := c.draw()
				first := tensor.Arange(c.size).Eq(0)
				drawn[0] = tensor.Where(first, 4, drawn[0]).Eval()
				drawn[1] = tensor.Where(first, level.Unsqueeze(1).As(c.dtype), drawn[1]).Eval()
				got := differentiated(c.attend, drawn)
				if !got[1].IsFinite().All().Bools()[0] {
					t.Errorf("with %d keys, dQ is not finite", keys)
				}
				got[1] = nil // its first column is the difference of large, rounded terms
				c.compare(t, drawn, got)
			}
		}
	})
}

func TestAttentionOfOneProjectionCopiesNothing(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		c := attentionCase{2, 2, 1, 66, 66, 64, true, tensor.BFloat16}
		drawn := c.draw()
		joined := func(x *tensor.Tensor) *tensor.Tensor { return x.Transpose(1, 2).Reshape(2, 66, -1) }
		apart := func(x *tensor.Tensor) *tensor.Tensor { return x.Reshape(2, 66, -1, 64).Transpose(1, 2) }
		projection, grad := joined(tensor.Concat(1, drawn[:3]...)), joined(drawn[3])
		got := launched(t, 3, func() []*tensor.Tensor {
			return differentiated(func(in []*tensor.Tensor) *tensor.Tensor {
				return in[0].Reshape(2, 66, 4, 64).SelfAttention(2, tensor.Attend{Causal: true}).Reshape(2, 66, 128)
			}, []*tensor.Tensor{projection, grad})
		})
		c.compare(t, drawn, append([]*tensor.Tensor{apart(got[0])}, apart(got[1]).Split(1, 2, 1, 1)...))

		// Nor do three projections; but a view that the kernels cannot read is copied.
		three := []*tensor.Tensor{joined(drawn[0]), joined(drawn[1]), joined(drawn[2]), grad}
		got = launched(t, 3, func() []*tensor.Tensor {
			return differentiated(func(in []*tensor.Tensor) *tensor.Tensor {
				return joined(c.attend([]*tensor.Tensor{apart(in[0]), apart(in[1]), apart(in[2])}))
			}, three)
		})
		c.compare(t, drawn, []*tensor.Tensor{apart(got[0]), apart(got[1]), apart(got[2]), apart(got[3])})
		awkward := []*tensor.Tensor{drawn[0].Flip(2), drawn[1].Pad(3, 1, 0).Slice(3, 1, 65), drawn[2].T().Contiguous().T(), drawn[3].Slice(0, 0, 1).Expand(2, 2, 66, 64)}
		c.compare(t, awkward, differentiated(c.attend, awkward))
	})
}

func TestAttentionDecodes(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		cases := map[attentionCase]int{
			{2, 2, 2, 1, 37, 64, true, tensor.BFloat16}:   1,
			{1, 6, 2, 3, 513, 24, true, tensor.Float32}:   2, // the first two queries see nothing of the last split
			{1, 10, 2, 4, 513, 104, true, tensor.Float16}: 2,
			{1, 2, 1, 2, 400, 128, false, tensor.Float32}: 2,
			{1, 2, 1, 2, 400, 132, true, tensor.Float32}:  2, // too large for the tensor cores' kernel
			{1, 3, 1, 1, 20, 576, false, tensor.Float16}:  1,
		}
		if tensor.DefaultDevice() == tensor.CUDA {
			cases[attentionCase{1, 8, 2, 1, 20000, 128, true, tensor.BFloat16}] = 2
			cases[attentionCase{2, 4, 2, 100, 2100, 84, true, tensor.Float32}] = 2 // too few queries to fill a card
			cases[attentionCase{1, 4, 2, 33, 2100, 64, true, tensor.BFloat16}] = 2
			cases[attentionCase{1, 2, 2, 700, 700, 64, true, tensor.Float32}] = 2
			cases[attentionCase{2, 2, 1, 4, 700, 512, true, tensor.Float32}] = 2
		}
		for c, kernels := range cases {
			drawn := c.draw()
			c.compare(t, drawn, launched(t, kernels, func() []*tensor.Tensor { return []*tensor.Tensor{c.attend(drawn)} }))
		}
	})
}
