package tensor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/gpu/kernels"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// seeded runs a property for many seeds on the CPU, and for a few where each compiles kernels.
func seeded(t *testing.T, few int, property func(t *testing.T, e expressions, what string)) {
	ondevice.Each(t, func(t *testing.T) {
		seeds := few
		if tensor.DefaultDevice() == tensor.CPU {
			seeds = 400
		}
		for seed := range seeds {
			property(t, expressions{rand.New(rand.NewPCG(uint64(seed), 9)), tensor.Float64}, fmt.Sprint("seed ", seed))
		}
	})
}

func sameAs(t *testing.T, what string, got *T, want model) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.shape) {
		t.Errorf("%s: shape %v, want %v", what, got.Shape(), want.shape)
	}
	near(t, what, got, 0, want.values()...)
}

// rearranged applies one random op that only moves elements.
func (e expressions) rearranged(x *T, m model) (*T, model) {
	axis := e.IntN(len(m.shape))
	size := m.shape[axis]
	along := func(n int, from func(i int) int) model {
		return model{with(m.shape, axis, n), func(at []int) float64 {
			if i := from(at[axis]); i >= 0 && i < size {
				return m.at(with(at, axis, i))
			}
			return 0
		}}
	}
	switch step := 1 + e.IntN(3); e.IntN(6) {
	case 0:
		return x.Step(axis, step), along((size+step-1)/step, func(i int) int { return i * step })
	case 1:
		return x.Step(axis, -step), along((size+step-1)/step, func(i int) int { return size - 1 - i*step })
	case 2:
		return x.Flip(axis), along(size, func(i int) int { return size - 1 - i })
	case 3:
		return x.Pad(axis, step, 1), along(size+step+1, func(i int) int { return i - step })
	case 4:
		index := drawn(e.size(), func() float64 { return float64(e.IntN(size)) })
		return x.Select(axis, tensor.Of(tensor.Int16).New(index)), along(len(index), func(i int) int { return int(index[i]) })
	}
	swap := func(s []int) []int { return with(with(s, axis, s[0]), 0, s[axis]) }
	return x.Transpose(0, axis), model{swap(m.shape), func(at []int) float64 { return m.at(swap(at)) }}
}

func TestRandomRearrangementsMatchTheirModels(t *testing.T) {
	seeded(t, 12, func(t *testing.T, e expressions, what string) {
		leaf, m := e.leaf(append(e.shape(), e.size()))
		x := leaf.RequireGrad().Add(0) // pending, so that the views are pushed down to its load
		for range 4 {
			x, m = e.rearranged(x, m)
		}
		near(t, what+": sum", x.Sum(), 0, total(m.values()))
		sameAs(t, what, x, m)
		// The ops are linear, so the gradient is their transpose: <Ax, w> = <x, Aᵀw>.
		w, _ := e.leaf(m.shape)
		near(t, what+": gradient", tensor.VJP(x, w, leaf)[0].Mul(leaf).Sum(), 0, x.Mul(w).Sum().Item())
	})
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func TestRandomEinsumsMatchTheDefinition(t *testing.T) {
	seeded(t, 8, func(t *testing.T, e expressions, what string) {
		const letters = "abcd"
		sizes := []int{2, 3, 1 + e.IntN(4), 5}
		pick := func(from []int, labels []int) (picked []int) {
			for _, label := range labels {
				picked = append(picked, from[label])
			}
			return picked
		}
		spell := func(labels []int) (term string) {
			for _, label := range labels {
				term += letters[label : label+1]
			}
			return term
		}
		var terms []string
		var operands []*T
		var models []model
		var labels [][]int
		for range 1 + e.IntN(4) {
			own := []int{e.IntN(4), e.IntN(4), e.IntN(4)}[:e.IntN(4)]
			x, m := e.leaf(pick(sizes, own))
			terms, operands, models, labels = append(terms, spell(own)), append(operands, x), append(models, m), append(labels, own)
		}
		unused := func(label int) bool { return !slices.Contains(slices.Concat(labels...), label) }
		output := slices.DeleteFunc(e.Perm(4)[:e.IntN(5)], unused)
		for label := range sizes {
			if unused(label) {
				sizes[label] = 1
			}
		}
		formula := strings.Join(terms, ",") + "->" + spell(output)
		sameAs(t, what+": "+formula, tensor.Einsum(formula, operands...), model{pick(sizes, output), func(at []int) float64 {
			return total(model{sizes, func(all []int) float64 {
				if !slices.Equal(pick(all, output), at) {
					return 0
				}
				product := 1.0
				for i, m := range models {
					product *= m.at(pick(all, labels[i]))
				}
				return product
			}}.values())
		}})
	})
}

func TestRandomConvolutionsMatchTheDefinition(t *testing.T) {
	seeded(t, 3, func(t *testing.T, e expressions, what string) {
		pair := func(least int) []int { return []int{least + e.IntN(3), least + e.IntN(3)} }
		c, taps, per := tensor.Conv{Stride: pair(1), Padding: pair(0), Dilation: pair(1), Groups: 1 + e.IntN(2)}, pair(1), pair(1)
		size, places := pair(7), make([]int, 2)
		for i := range places {
			places[i] = (size[i]+2*c.Padding[i]-c.Dilation[i]*(taps[i]-1)-1)/c.Stride[i] + 1
		}
		x, images := e.leaf([]int{2, c.Groups * per[0], size[0], size[1]})
		w, weights := e.leaf([]int{c.Groups * per[1], per[0], taps[0], taps[1]})
		sameAs(t, what, x.Conv2D(w, c), model{[]int{2, c.Groups * per[1], places[0], places[1]}, func(at []int) float64 {
			return total(model{weights.shape[1:], func(k []int) float64 {
				row, column := at[2]*c.Stride[0]+k[1]*c.Dilation[0]-c.Padding[0], at[3]*c.Stride[1]+k[2]*c.Dilation[1]-c.Padding[1]
				if min(row, column) < 0 || row >= size[0] || column >= size[1] {
					return 0
				}
				return images.at([]int{at[0], at[1]/per[1]*per[0] + k[0], row, column}) * weights.at([]int{at[1], k[0], k[1], k[2]})
			}}.values())
		}})
	})
}

func TestSolvingUndoesTheProduct(t *testing.T) {
	seeded(t, 2, func(t *testing.T, e expressions, what string) {
		n, random := e.size(), tensor.Of(tensor.Float64).From(tensor.NewGenerator(e.Int64()))
		a, x := random.Rand(2, n, n).Add(random.Eye(n).Mul(n)), random.Randn(2, n, e.size())
		near(t, what+": lower", a.SolveLower(a.Tril(0).MatMul(x)), 1e-13, x.Float64s()...)
		near(t, what+": upper", a.SolveUpper(a.Triu(0).MatMul(x)), 1e-13, x.Float64s()...)
	})
}

func TestSolvingInBlocksBroadcastsTheMatrix(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, n := range []int{33, 64, 65, 150} {
			random := tensor.Of(tensor.Float64)
			a, x := random.Rand(n, n).Add(random.Eye(n).Mul(n)), random.Randn(2, n, 9)
			near(t, "lower", a.SolveLower(a.Tril(0).MatMul(x)), 1e-13, x.Float64s()...)
			near(t, "upper", a.SolveUpper(a.Triu(0).MatMul(x)), 1e-13, x.Float64s()...)
		}
	})
}

func TestRowKernelsCompileForEveryCard(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles many kernels")
	}
	need.Tool(t, nvrtc.Supports("sm_80"))
	options := []string{"-std=c++17", "-DELEMENT=double", "-DREAL=double", "-DDOWN=true", "-DRANK=2", "-DPIECES=4"}
	for _, target := range slices.DeleteFunc([]string{"sm_70", "sm_90", "sm_120"}, func(s string) bool { return nvrtc.Supports(s) != nil }) {
		for _, name := range []string{"sort_tiles.cu", "merge_runs.cu", "select_least.cu", "select_ranks.cu", "radix_count.cu", "radix_offsets.cu", "radix_deal.cu",
			"list_true.cu", "add_along.cu", "add_few_rows.cu", "pack.cu", "search_sums.cu", "substitute.cu", "running_sum.cu", "put_distinct.cu"} {
			r, err := nvrtc.Compile(nvrtc.Request{Source: kernels.File(name), Headers: kernels.Headers(kernels.File(name)), Target: target, Options: options})
			if err != nil {
				t.Fatalf("%s for %s: %v", name, target, err)
			}
			if strings.Contains(r.Log, "warning #") {
				t.Errorf("%s for %s: %s", name, target, r.Log)
			}
			if target == "sm_90" && strings.Contains(kernels.File(name), "await_earlier()") {
				loadsOnlyAfterWaiting(t, kernels.File(name), options...)
			}
		}
	}
}
