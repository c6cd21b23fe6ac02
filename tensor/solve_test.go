package tensor_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// Small whole numbers keep every sum exact, and then every division must be.
func TestSolvingIsExactAndReadsOneTriangle(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, size := range [][2]int{{7, 1}, {47, 33}, {290, 17}, {1030, 2}} {
			n, random := size[0], tensor.On(tensor.CPU).From(tensor.NewGenerator(1))
			lower := random.RandInt(-1, 2, n, n).Tril(-1).Add(random.Eye(n).Mul(random.RandInt(1, 99, n))).As(tensor.Float32)
			x, here := random.RandInt(-99, 99, n, size[1]).As(tensor.Float32), tensor.DefaultDevice()
			a := lower.Add(random.Ones(n, n).Mul(math.NaN()).Triu(1)).To(here)
			b, c := lower.MatMul(x).To(here), x.T().MatMul(lower).To(here).T()
			for name, solve := range map[string]func() *T{"lower": func() *T { return a.SolveLower(b) }, "transposed": func() *T { return a.T().SolveUpper(c) }} {
				var got *T
				if count := launches(func() { got = solve().Eval() }); count != 1 && n <= 1024 && here != tensor.CPU {
					t.Errorf("%s, %v: %d launches", name, size, count)
				}
				near(t, fmt.Sprint(name, size), got, 0, x.Float64s()...)
			}
		}
	})
}

func TestSolvingDividesAsDivDoes(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		inf := float32(math.Inf(1))
		edges := tensor.New([]float32{0, 1e-42, 3e-39, -0.1, 3, 7e30, 3e38, inf})
		diagonals := tensor.Concat(0, edges, tensor.Randn(9)).Reshape(-1, 1, 1)
		known := diagonals.Reshape(1, -1)
		near(t, "quotients", diagonals.SolveLower(known), 0, known.Div(diagonals).Float64s()...)
	})
}
