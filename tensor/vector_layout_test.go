package tensor

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/tensor/internal/cpu/simd"
)

// laidOut draws a tensor of small whole numbers, in which any order of additions is exact, that lies in memory in any
// order of its axes, with gaps, backward or repeated. It also returns the elements.
func laidOut(t *rapid.T, d DType, shape ...int) (*Tensor, func(index ...int) float64) {
	order := rapid.Permutation(allAxes(shape)).Draw(t, "order")
	kinds, stored := make([]string, len(shape)), make([]int, len(shape))
	for i, axis := range order {
		kinds[axis] = rapid.SampledFrom([]string{"plain", "plain", "plain", "sliced", "flipped", "repeated"}).Draw(t, "kind")
		stored[i] = map[string]int{"plain": shape[axis], "sliced": shape[axis] + 3, "flipped": shape[axis], "repeated": 1}[kinds[axis]]
	}
	x := On(CPU).From(NewGenerator(rapid.Int64().Draw(t, "seed"))).Rand(stored...).Mul(7).Floor().As(d).Eval()
	elements, back := x.Float64s(), make([]int, len(order))
	for i, axis := range order {
		back[axis] = i
	}
	x = x.Permute(back...)
	for axis, kind := range kinds {
		switch kind {
		case "sliced":
			x = x.Slice(axis, 1, 1+shape[axis])
		case "flipped":
			x = x.Flip(axis)
		}
	}
	return x.Expand(shape...), func(index ...int) float64 {
		at := 0
		for i, axis := range order {
			at *= stored[i]
			switch kinds[axis] {
			case "plain":
				at += index[axis]
			case "sliced":
				at += index[axis] + 1
			case "flipped":
				at += shape[axis] - 1 - index[axis]
			}
		}
		return elements[at]
	}
}

// drawSizes draws sizes about the edges of vectors, patches, tiles and blocks, whose product is at most a limit.
func drawSizes(t *rapid.T, n, limit int) []int {
	sizes := make([]int, n)
	for _, axis := range rapid.Permutation(allAxes(sizes)).Draw(t, "first") {
		size := rapid.SampledFrom([]int{1, 2, 3, 5, 7, 13, 16, 17, 33, 48, 64, 65, 100, 129, 257, 520, 1024, 1100, 4099, 70000}).Draw(t, "size")
		sizes[axis] = max(1, min(size, limit))
		limit /= sizes[axis]
	}
	return sizes
}

func expect(t *rapid.T, what string, f func() *Tensor, want []float64) {
	onEachSet(func(set *simd.Set) {
		if got := f().Float64s(); !slices.Equal(got, want) {
			i := 0
			for got[i] == want[i] {
				i++
			}
			t.Fatalf("%s with %s: element %d is %v, want %v", what, set.Name, i, got[i], want[i])
		}
	})
}

func TestEveryLayoutIsReadFoldedAndWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom([]DType{Float32, Float32, Float64, Int64, Int32, BFloat16, Uint8}).Draw(t, "type")
		s, axis := drawSizes(t, 3, 100_000), rapid.IntRange(0, 2).Draw(t, "axis")
		x, xAt := laidOut(t, d, s...)
		y, yAt := laidOut(t, d, s...)
		kept := resized(s, axis, 1)
		var sums []float64
		totals, greatest := make([]float64, x.Len()/s[axis]), make([]float64, x.Len()/s[axis])
		for n := range x.Len() {
			i, j, k := n/s[2]/s[1], n/s[2]%s[1], n%s[2]
			sum, total := xAt(i, j, k)+yAt(i, j, k), (i%kept[0]*kept[1]+j%kept[1])*kept[2]+k%kept[2]
			sums, totals[total], greatest[total] = append(sums, sum), totals[total]+sum, max(greatest[total], sum)
		}
		expect(t, "Add", func() *Tensor { return x.Add(y) }, sums)
		expect(t, "Stack", func() *Tensor { return Stack(axis+1, x.Add(y), y).Index(axis+1, 0) }, sums)
		expect(t, "Sum", func() *Tensor { return x.Add(y).As(max(d, Float32)).Sum(axis) }, totals)
		expect(t, "Max", func() *Tensor { return x.Add(y).Max(axis) }, greatest)
	})
}

func TestEveryLayoutIsMultiplied(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom([]DType{Float32, Float32, Float64, Int64}).Draw(t, "type")
		s, batch := drawSizes(t, 3, 500_000), rapid.SampledFrom([]int{1, 1, 3}).Draw(t, "batch")
		m, k, n := s[0], s[1], s[2]
		a, _ := laidOut(t, d, batch, m, k)
		b, _ := laidOut(t, d, batch, k, n)
		left, right, want := a.Contiguous().Float64s(), b.Contiguous().Float64s(), make([]float64, batch*m*n)
		for i := range want {
			for j := range k {
				want[i] += left[i/n*k+j] * right[(i/n/m*k+j)*n+i%n]
			}
		}
		expect(t, fmt.Sprint(s), func() *Tensor { return a.MatMul(b) }, want)
	})
}

func TestFoldsKeepSpecialValues(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		for _, n := range []int{2, 9, 16, 70, 1030} {
			for _, pair := range [][2]float64{{math.NaN(), 1}, {0, math.Copysign(0, -1)}, {math.Copysign(0, -1), 0}, {math.Inf(-1), 1}, {1e-45, 0}} {
				x := Where(On(CPU).Eye(n).As(Bool), pair[0], On(CPU).Of(d).Full(pair[1])).Eval() // at each place in turn
				for name, fold := range map[string]func(*Tensor, ...int) *Tensor{"Sum": (*Tensor).Sum, "Prod": (*Tensor).Prod, "Max": (*Tensor).Max, "Min": (*Tensor).Min} {
					likePlain(t, fmt.Sprint(name, " of ", n, " ", d, pair), func() *Tensor { return Stack(0, fold(x, 0), fold(x, 1)) })
				}
			}
		}
	}
}

func TestBitsDependOnNeitherCoresNorVectorWidth(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, d := range []DType{Float32, Float64} {
		on := On(CPU).Of(d).From(NewGenerator(1))
		x, y, long := on.Randn(530, 301).Eval(), on.Randn(301, 277).Eval(), on.Randn(40000, 9).Eval()
		results := func() *Tensor {
			var all []*Tensor
			for _, r := range []*Tensor{
				x.MatMul(y), x.T().MatMul(x), x.MatMul(y.Index(1, 0).Contiguous()), x.Index(0, 0).MatMul(y), long.T().MatMul(long),
				x.Sum(), x.Sum(0), x.Sum(1), long.Sum(0), long.Sum(1), x.Softmax(1), long.T().Softmax(1), long.CumSum(0),
				On(CPU).Of(d).From(NewGenerator(2)).Randn(99999),
			} {
				all = append(all, r.Flatten())
			}
			return Concat(0, all...)
		}
		var want *Tensor
		onEachSet(func(set *simd.Set) {
			for _, cores := range []int{1, 3, 16} {
				runtime.GOMAXPROCS(cores)
				if got := results(); want == nil {
					want = got
				} else if at := differs(got, want); at >= 0 {
					t.Errorf("%v with %s on %d cores: element %d differs", d, set.Name, cores, at)
				}
			}
			if set == simd.Plain {
				want = nil
			}
		})
	}
}
