package tensor_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// rowShapes lie on both sides of the sizes at which the row primitives change method.
var rowShapes = [][2]int{{1, 1}, {700, 3}, {11, 100}, {3, 1024}, {2, 1025}, {1, 5003}, {2, 2049}, {1, 2048}, {2, 8200}, {3, 0}, {0, 3}}

func drawn(n int, draw func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// stableOrder sorts the positions in each row, with NaN as the greatest.
func stableOrder(values []float64, length, sign int) (positions []float64) {
	for row := range slices.Chunk(values, max(length, 1)) {
		order := tensor.On(tensor.CPU).Arange(length).Float64s()
		// Go puts NaN first, so compare the negatives, reversed.
		slices.SortStableFunc(order, func(i, j float64) int { return sign * cmp.Compare(-row[int(j)], -row[int(i)]) })
		positions = append(positions, order...)
	}
	return positions
}

func TestSortIsStableWithNaNLast(t *testing.T) {
	special := []float64{nan, -nan, inf, -inf, 0, math.Copysign(0, -1), 5e-324, -1e-40, 1, 1, -1}
	ondevice.Each(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 1))
		for i, shape := range rowShapes {
			x := tensor.Of([]tensor.DType{tensor.Float32, tensor.Float64}[i%2]).New(drawn(shape[0]*shape[1], func() float64 {
				return []float64{r.NormFloat64(), special[r.IntN(len(special))]}[r.IntN(2)]
			})).Reshape(shape[:]...)
			values, what := x.Float64s(), fmt.Sprint(shape)
			order := stableOrder(values, shape[1], 1)
			near(t, what, x.ArgSort(1), 0, order...)
			near(t, what+" by columns", x.T().Contiguous().ArgSort(0).T(), 0, order...)
			_, top := x.TopK(1, shape[1])
			near(t, what+" descending", top, 0, stableOrder(values, shape[1], -1)...)
			_, few := x.TopK(1, min(16, shape[1]))
			near(t, what+" first few", few, 0, top.Slice(1, 0, few.Dim(1)).Float64s()...)
			for i, at := range order {
				order[i] = values[i/shape[1]*shape[1]+int(at)]
			}
			near(t, what+" sorted", x.Sort(1), 0, order...)
		}
		extremes := tensor.New([]int64{math.MaxInt64, math.MinInt64, 0, math.MaxInt64 - 1}).Expand(50, 4).Flatten()
		near(t, "int64", extremes.ArgSort(0).Step(0, 50), 0, 1, 2, 3, 0)
		_, top := extremes.TopK(0, 200)
		near(t, "int64 descending", top.Step(0, 50), 0, 0, 3, 2, 1)
		for _, d := range []tensor.DType{tensor.Bool, tensor.Uint8, tensor.Float16} {
			near(t, d.String(), tensor.Of(d).New([]int{1, 0, 1, 0}).Sort(0), 0, 0, 0, 1, 1)
		}
	})
}

func TestCumSumMatchesALoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(2, 2))
		for i, shape := range rowShapes {
			values := drawn(shape[0]*shape[1], func() float64 { return float64(r.IntN(9) - 3) })
			x := tensor.Of([]tensor.DType{tensor.Float32, tensor.Int8, tensor.Float64}[i%3]).New(values).Reshape(shape[:]...)
			for i := range values {
				if i%shape[1] > 0 {
					values[i] += values[i-1]
				}
			}
			near(t, fmt.Sprint(shape), x.CumSum(1), 0, values...)
			near(t, fmt.Sprint(shape, " by columns"), x.T().Contiguous().CumSum(0).T(), 0, values...)
		}
		near(t, "rows are apart", f64(1, inf, 1, nan, 1, 1, 1, 1, 1).Reshape(3, 3).CumSum(1), 0, 1, inf, inf, nan, nan, nan, 1, 2, 3)
		near(t, "bfloat16", tensor.Of(tensor.BFloat16).Ones(4096).CumSum(0).Index(0, -1), 0, 4096)
	})
}

func TestIndexAddMatchesALoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 3))
		for i, shape := range rowShapes {
			rows, n := shape[0], shape[1]
			for _, size := range []int{1, 7, 2*n + 1} {
				index := drawn(n, func() float64 { return float64(r.IntN(2*size) - size) })
				values := drawn(rows*n, func() float64 { return float64(r.IntN(9) - 3) })
				sums, chosen := slices.Repeat([]float64{1}, rows*size), make([]float64, rows*n)
				place := func(i int) int { return i/n*size + (int(index[i%n])+size)%size }
				for i, v := range values {
					sums[place(i)] += v
				}
				for i := range chosen {
					chosen[i] = sums[place(i)]
				}
				of, what := tensor.Of([]tensor.DType{tensor.Int64, tensor.Float32}[i%2]), fmt.Sprint(shape, " into ", size)
				at, x := tensor.Of(tensor.Int64).New(index), of.New(values).Reshape(rows, n)
				got := of.Ones(rows, size).IndexAdd(1, at, x)
				near(t, what, got, 0, sums...)
				near(t, what+" by ScatterAdd", of.Ones(rows, size).ScatterAdd(1, at.Unsqueeze(0), x), 0, sums...)
				near(t, what+" by Select", got.Select(1, at), 0, chosen...)
				near(t, what+" by Gather", got.Gather(1, at.Unsqueeze(0)), 0, chosen...)
			}
		}
	})
}

func TestAddingAlongRowsMatchesALoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, s := range [][3]int{{1, 1, 1}, {3, 33, 2}, {2, 700, 6144}, {5, 1100, 40}, {2, 9, 6145}} {
			rows, n, size := s[0], s[1], s[2]
			index, terms := tensor.RandInt(-size, size, rows, n).Eval(), tensor.RandInt(-9, 9, rows, n).As(tensor.Float32).RequireGrad()
			want, values := make([]float64, rows*size), terms.Float64s()
			for i, at := range index.Int64s() {
				want[i/n*size+(int(at)+size)%size] += values[i]
			}
			x := tensor.Zeros(rows, size).RequireGrad()
			near(t, fmt.Sprint(s), x.ScatterAdd(1, index, terms), 0, want...)
			grad := tensor.VJP(x.Gather(1, index), terms, x)[0]
			near(t, fmt.Sprint(s, " as Gather's gradient"), grad, 0, want...)
			near(t, fmt.Sprint(s, " and its own"), tensor.VJP(grad, grad, terms)[0], 0, grad.Gather(1, index).Float64s()...)
		}
	})
}

func TestNonzeroMatchesALoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 4096, 4097, 13000} {
			for _, share := range []float64{0, 0.3, 1} {
				mask, want := tensor.Rand(n).Lt(share), []float64{}
				for i, is := range mask.Bools() {
					if is {
						want = append(want, float64(i))
					}
				}
				near(t, fmt.Sprint(share, " of ", n), mask.Nonzero(), 0, want...)
			}
		}
	})
}

func TestRowKernelsHaveRecipes(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		recipes := ""
		for _, k := range used(func() { tensor.Of(tensor.Float64).Zeros(1, 9).IndexAdd(1, tensor.Perm(3000).Mod(9), 1).Eval() }) {
			if digest, err := tensor.KernelDigest(k.Recipe); digest != k.Digest {
				t.Errorf("the recipe %s gives %q, %v; want %q", k.Recipe, digest, err, k.Digest)
			}
			recipes += k.Recipe
		}
		for _, name := range []string{"sort_tiles", "merge_runs", "running_sum", "put_distinct", "Mod"} {
			if !strings.Contains(recipes, name) {
				t.Errorf("%s did not run", name)
			}
		}
	})
}

// A size that needs three levels of running sums, and many rounds of merging.
func TestLongRowsStayAccurateAndRepeatable(t *testing.T) {
	const n = 1<<24 + 1<<20
	onHardware(t, func(t *testing.T) {
		tenths := tensor.Full(0.1, n).Eval()
		near(t, "CumSum", tenths.CumSum(0).Div(tensor.Range(1, n+1, 1)).Sub(0.1).Abs().Max(), 1e-7, 0)
		near(t, "one index", tensor.Zeros(2).IndexAdd(0, tensor.Of(tensor.Int8).Ones(n), tenths), 1e-6, 0, 0.1*n)

		const m = 1<<21 + 3
		random := tensor.Maker{}.From(tensor.NewGenerator(1))
		near(t, "Sort", random.Perm(m).Sort(0).Ne(tensor.Arange(m)).Sum(), 0, 0)
		index, x := random.RandInt(0, 100, m), random.Randn(m)
		sums := tensor.Zeros(100).IndexAdd(0, index, x)
		near(t, "again", tensor.Zeros(100).IndexAdd(0, index, x), 0, sums.Float64s()...)
		near(t, "one of them", sums.Index(0, 42), 1e-4, x.MaskedSelect(index.Eq(42)).As(tensor.Float64).Sum().Item())
	})
}

func TestIndexingPast2To31(t *testing.T) {
	const n = 1<<31 + 1<<20 + 5
	onHardware(t, func(t *testing.T) {
		x := tensor.Arange(n).As(tensor.Int8).Eval()
		near(t, "Select", x.Select(0, tensor.New([]int{n - 1, 1<<31 + 7, -2})), 0, 4, 7, 3)
		near(t, "Gather", x.Slice(0, 1, n).Reshape(2, -1).Gather(1, tensor.New([][]int{{0}, {-1}})), 0, 1, 4)
		near(t, "Step", x.Step(0, -(1<<30+1)).Add(0), 0, 4, 3, 2)
		near(t, "Flip", x.Flip().Slice(0, 0, 2).Add(0), 0, 4, 3)
		if tensor.DefaultDevice() == tensor.CUDA { // these take 8 GiB each
			near(t, "CumSum", tensor.Ones(n).CumSum(0).Index(0, -1), 1e-6, n)
			near(t, "IndexAdd", tensor.Zeros(n).IndexAdd(0, tensor.New([]int{-1, 0, -1}), 2).Slice(0, -2, n), 0, 0, 4)
		}
	})
}
