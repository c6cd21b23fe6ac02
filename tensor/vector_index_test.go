package tensor

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/tensor/internal/cpu/simd"
)

// eachIndex returns a function's value at each index of a shape of three axes, in row-major order.
func eachIndex(s []int, f func(i, j, k int) float64) []float64 {
	all := make([]float64, s[0]*s[1]*s[2])
	for n := range all {
		all[n] = f(n/s[2]/s[1], n/s[2]%s[1], n%s[2])
	}
	return all
}

func TestEveryLayoutIsReadAndAddedByIndex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom([]DType{Float32, Float32, Float64, Int64, Int16}).Draw(t, "type")
		s := drawSizes(t, 3, 50_000)
		own := resized(s, 2, rapid.SampledFrom([]int{1, s[2], s[2]/2 + 3}).Draw(t, "taken"))
		x, xAt := laidOut(t, d, s...)
		terms, termAt := laidOut(t, d, own...)
		draws := On(CPU).From(NewGenerator(1))
		index := draws.RandInt(0, s[2], own[0], own[1], own[2]+2).Eval().Slice(2, 1, own[2]+1)
		rows := draws.RandInt(0, s[1], 5).Eval()
		places, numbers := index.Int64s(), rows.Int64s()

		sums := eachIndex(s, func(i, j, k int) float64 { return xAt(i, j, k) })
		taken := eachIndex(own, func(i, j, k int) float64 {
			place := int(places[(i*own[1]+j)*own[2]+k])
			sums[(i*s[1]+j)*s[2]+place] += termAt(i, j, k)
			return xAt(i, j, place)
		})
		expect(t, "Gather", func() *Tensor { return x.Gather(2, index) }, taken)
		expect(t, "ScatterAdd", func() *Tensor { return x.ScatterAdd(2, index, terms) }, sums)
		expect(t, "Select", func() *Tensor { return x.Select(1, rows) },
			eachIndex(resized(s, 1, 5), func(i, j, k int) float64 { return xAt(i, int(numbers[j]), k) }))
		if d == Float32 || d == Float64 {
			expect(t, "Gather's gradient", func() *Tensor {
				p := x.Detach().RequireGrad()
				return VJP(p.Gather(2, index), terms, p)[0].Add(x)
			}, sums)
		}
	})
}

func TestEveryLayoutIsSummedRunningAndSearched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom([]DType{Float32, Float32, Float64, Int64, Uint8}).Draw(t, "type")
		s, axis := drawSizes(t, 3, 100_000), rapid.IntRange(0, 2).Draw(t, "axis")
		x, xAt := laidOut(t, d, s...)
		var found []float64
		sums := eachIndex(s, func(i, j, k int) float64 {
			if xAt(i, j, k) > 3 {
				found = append(found, float64(i), float64(j), float64(k))
			}
			return xAt(i, j, k)
		})
		elements, stride := slices.Clone(sums), []int{s[1] * s[2], s[2], 1}[axis]
		for n := range sums {
			if n/stride%s[axis] > 0 {
				sums[n] += sums[n-stride]
			}
		}
		expect(t, "CumSum", func() *Tensor { return x.CumSum(axis) }, sums)
		expect(t, "Nonzero", func() *Tensor { return x.Gt(3).Nonzero() }, found)

		var greatest, least []float64
		for run := range slices.Chunk(elements, stride*s[axis]) {
			greatest, least = append(greatest, float64(slices.Index(run, slices.Max(run)))), append(least, float64(slices.Index(run, slices.Min(run))))
		}
		expect(t, "ArgMax", func() *Tensor { return x.ArgMax(allAxes(s)[axis:]...) }, greatest)
		expect(t, "ArgMin", func() *Tensor { return x.ArgMin(allAxes(s)[axis:]...) }, least)
	})
}

func TestTheFirstExtremeIsFoundWhereverItIs(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		for _, n := range []int{2, 127, 128, 129, 700} {
			want := On(CPU).Arange(n).Int64s()
			for _, pair := range [][2]float64{{2, 1}, {math.NaN(), math.Inf(1)}, {math.Inf(1), math.MaxFloat32}, {math.Copysign(0, -1), -1}} {
				// Row i holds the extreme from column i on.
				x := Where(On(CPU).Ones(n, n).Triu(0).As(Bool), pair[0], On(CPU).Of(d).Full(pair[1])).Eval()
				onEachSet(func(set *simd.Set) {
					if !slices.Equal(x.ArgMax(1).Int64s(), want) || !slices.Equal(x.Neg().Eval().ArgMin(1).Int64s(), want) {
						t.Errorf("%d of %v %v with %s: some row's first extreme is missed", n, d, pair, set.Name)
					}
				})
			}
		}
	}
}

func TestRunningSumsDownColumnsHaveTheBitsOfThoseAlongRows(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		for _, s := range [][2]int{{300, 9}, {1024, 37}, {1500, 9}, {1500, 40}, {5, 2100}} {
			x := On(CPU).Of(d).From(NewGenerator(1)).Randn(s[0], s[1]).Eval()
			if at := differs(x.CumSum(0), x.T().Contiguous().CumSum(1).T()); at >= 0 {
				t.Errorf("%v %v: element %d differs", d, s, at)
			}
		}
	}
}

func TestDiagonalsOfLargeMatrices(t *testing.T) {
	for _, s := range [][]int{{2, 64, 64}, {1, 70, 1100}, {2, 301, 65}} {
		x := On(CPU).Ones(s...).Eval()
		for _, offset := range []int{0, 1, -5, 64, -300, math.MaxInt, math.MinInt} {
			check := func(name string, got *Tensor, holds func(diagonal int) bool) {
				want := eachIndex(s, func(_, row, column int) float64 { return map[bool]float64{true: 1}[holds(column-row)] })
				if !slices.Equal(got.Expand(s...).Float64s(), want) {
					t.Errorf("%s of %v is wrong at offset %d", name, s, offset)
				}
			}
			check("Tril", x.Tril(offset), func(diagonal int) bool { return diagonal <= offset })
			check("Triu", x.Triu(offset), func(diagonal int) bool { return diagonal >= offset })
			check("EyeOffset", On(CPU).EyeOffset(s[1], s[2], offset), func(diagonal int) bool { return diagonal == offset })
		}
	}
}

func TestVectorWindowsAgreeWithTheirTwins(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		for _, c := range [][3]int{{5, 19, 2}, {5, 40, 5}, {3, 333, 21}, {2, 40000, 7}, {2, 16400, 64}} {
			draws, window := On(CPU).Of(d).From(NewGenerator(1)), c[2]
			clean := draws.Randn(c[0], c[1]).Add(1e3).Eval()
			gaps := draws.Rand(c[0], c[1]).Mul(3 * window).Eval()
			holed := Where(gaps.Lt(0.5), math.NaN(), Where(gaps.Lt(1), math.Inf(-1), clean)).Eval()
			whole := holed.IsFinite().As(Float32).RollingSum(window, 0).Eq(window)
			for name, roll := range map[string]func(*Tensor) *Tensor{
				"sum":  func(x *Tensor) *Tensor { return x.RollingSum(window, 2) },
				"mean": func(x *Tensor) *Tensor { return x.RollingMean(window, 1) },
				"std":  func(x *Tensor) *Tensor { return x.RollingStd(window, window, 1) },
			} {
				var twin, first *Tensor
				onEachSet(func(set *simd.Set) {
					what, got := fmt.Sprint(name, " of ", d, c, " with ", set.Name), Stack(0, roll(clean), roll(holed))
					if at := differs(got.Index(0, 0).MaskedSelect(whole), got.Index(0, 1).MaskedSelect(whole)); at >= 0 {
						t.Errorf("%s: a gap outside window %d changes it", what, at)
					}
					if twin == nil {
						twin = got
						return
					}
					if first == nil {
						first = got
					}
					near := got.IsClose(twin, map[DType]float64{Float32: 0x1p-23, Float64: 1e-13}[d], 0).Or(got.IsNaN().And(twin.IsNaN()))
					if near.All().Item() != 1 || differs(got, first) >= 0 {
						t.Errorf("%s differs from another set's", what)
					}
				})
			}
		}
	}
}

func TestTheFirstExtremeIsFoundInRowsThatTheCoresShare(t *testing.T) {
	const n = 300_007
	want := []int64{0, 2343, 2344, 150_001, n - 2, n - 1}
	columns, from := On(CPU).Arange(n), On(CPU).New(want, len(want), 1)
	for _, extreme := range []float64{2, math.NaN()} {
		x := Where(columns.Ge(from), extreme, On(CPU).Rand(len(want), n)).Eval()
		onEachSet(func(set *simd.Set) {
			if got := x.ArgMax(1).Int64s(); !slices.Equal(got, want) || !slices.Equal(x.Neg().Eval().ArgMin(1).Int64s(), want) {
				t.Errorf("%v with %s is found at %v, want %v", extreme, set.Name, got, want)
			}
		})
	}
}
