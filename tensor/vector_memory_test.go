package tensor

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/tensor/internal/cpu/simd"
)

func TestAResultLiesAsItsOperandsDo(t *testing.T) {
	on := On(CPU).From(NewGenerator(1))
	x, y, row := on.Randn(40, 50).Eval().T(), on.Randn(50, 40).Eval(), on.Randn(40).Eval()
	for name, c := range map[string]struct {
		result  *Tensor
		strides []int
	}{
		"a transpose":                 {x.Exp(), []int{1, 50}},
		"with a broadcast":            {x.Mul(x).Add(row).Gt(0), []int{1, 50}},
		"sliced and flipped":          {x.Slice(0, 5, 25).Flip().Neg(), []int{1, 20}},
		"channels last":               {on.Ones(2, 4, 5, 3).Eval().Permute(0, 3, 1, 2).Abs(), []int{60, 1, 15, 3}},
		"operands that disagree":      {x.Add(y), []int{40, 1}},
		"a draw, which counts by row": {x.Add(on.Rand(50, 40)), []int{40, 1}},
		"a copy":                      {x.Exp().Contiguous(), []int{40, 1}},
	} {
		if got := c.result.Strides(); !slices.Equal(got, c.strides) {
			t.Errorf("%s: the strides are %v, want %v", name, got, c.strides)
		}
	}
	if differs(x.Exp().Sum(0), x.Exp().Eval().Sum(0)) >= 0 || differs(x.Exp().Sum(), x.Exp().Eval().Sum()) >= 0 {
		t.Error("a sum of a transposed operand's exponentials changes when they are fused")
	}
	for name, f := range map[string]func(){"Flatten": func() { x.Exp().Flatten() }, "Bytes": func() { x.Exp().Bytes() }} {
		before := Allocated()
		if f(); Allocated()-before != 4*x.Len() {
			t.Errorf("%s stored %d bytes, where one result in row-major order would do", name, Allocated()-before)
		}
	}
}

func TestWhatIsTheSameInEveryRowIsStillRight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSizes(t, 3, 100_000)
		x, xAt := laidOut(t, Float32, s...)
		row, rowAt := laidOut(t, Float32, 1, 1, s[2])
		shifted := func() *Tensor { return row.Mul(2).Add(On(CPU).Arange(s[2]).Mod(5)) }
		at := func(k int) float64 { return 2*rowAt(0, 0, k) + float64(k%5) }
		totals := make([]float64, s[2])
		want := eachIndex(s, func(i, j, k int) float64 {
			totals[k] += xAt(i, j, k) + at(k)
			return (xAt(i, j, k)+1)*xAt(i, j, k) - at(k) + rowAt(0, 0, k)
		})
		expect(t, "a chain", func() *Tensor { return x.Add(1).Mul(x).Sub(shifted()).Add(row) }, want)
		expect(t, "a store", func() *Tensor { return shifted().Expand(s...).Contiguous() }, eachIndex(s, func(_, _, k int) float64 { return at(k) }))
		expect(t, "a fold", func() *Tensor { return x.Add(shifted()).Sum(0, 1) }, totals)
	})
}

func TestResultsTooLargeForTheCacheMatchTheirParts(t *testing.T) {
	const rows, columns = 2100, 1003 // over 8 MiB, and no row starts on a line
	on := On(CPU).From(NewGenerator(1))
	x, row := on.Randn(rows, columns).Eval(), on.Randn(columns).Eval()
	for name, f := range map[string]func(x *Tensor) *Tensor{
		"a broadcast": func(x *Tensor) *Tensor { return x.Add(row) },
		"Concat":      func(x *Tensor) *Tensor { return Concat(1, x.Slice(1, 0, 600), x.Neg()) },
		"Select":      func(x *Tensor) *Tensor { return x.Flip(0).Select(0, on.Arange(x.Dim(0)).Flip()) },
		"New": func(x *Tensor) *Tensor {
			return on.New(x.Float32s()[1:]).Pad(0, 1, 0).Reshape(-1, columns).Slice(1, 1, columns)
		},
		"Float64s": func(x *Tensor) *Tensor { return on.New(x.Float64s(), -1, columns) },
		"LayerNorm's gradient": func(x *Tensor) *Tensor {
			p := x.Detach().RequireGrad()
			y := p.LayerNorm(row, row, 1e-5)
			return Concat(1, y, VJP(y, x.Mul(x), p)[0])
		},
	} {
		onEachSet(func(set *simd.Set) {
			if set.Stream == nil {
				return
			}
			whole := f(x).Chunk(0, 7)
			for i, part := range x.Chunk(0, 7) {
				if !slices.Equal(f(part).Bytes(), whole[i].Bytes()) {
					t.Errorf("%s with %s: part %d differs", name, set.Name, i)
				}
			}
		})
	}
}
