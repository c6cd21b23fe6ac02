package tensor_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// sameAsCPU runs f on the CPU and on the default device from one seed, and wants the same bits. If a kernel is named, it must
// have run.
func sameAsCPU(t *testing.T, what, kernel string, f func(m tensor.Maker) *T) {
	t.Helper()
	on := func(d tensor.Device) *T { return f(tensor.On(d).From(tensor.NewGenerator(5))).Eval() }
	var got *T
	ran := used(func() { got = on(tensor.DefaultDevice()) })
	if want := on(tensor.CPU); !slices.Equal(got.Shape(), want.Shape()) || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%s: got\n%v\nwant\n%v", what, got, want)
	}
	if kernel != "" && !slices.ContainsFunc(ran, func(k evidence.Kernel) bool { return strings.Contains(k.Recipe, `"`+kernel+`"`) }) {
		t.Errorf("%s: %s did not run", what, kernel)
	}
}

func wantLaunches(t *testing.T, what string, want int, f func() *T) {
	t.Helper()
	if n := launches(func() { f().Eval() }); n != want {
		t.Errorf("%s took %d launches, want %d", what, n, want)
	}
}

// layouts give a matrix of a shape that lies in each way, from a stored one that is at least twice as large both ways.
var layouts = []func(x *T, rows, columns int) *T{
	func(x *T, r, c int) *T { return x.Flatten().Slice(0, 0, r*c).Reshape(r, c) },
	func(x *T, r, c int) *T { return x.Flatten().Slice(0, 1, r*c+1).Reshape(r, c) },
	func(x *T, r, c int) *T { return x.Slice(0, 0, r).Slice(1, 0, c) },
	func(x *T, r, c int) *T { return x.Slice(0, 0, r).Slice(1, 0, c).Flip() },
	func(x *T, r, c int) *T { return x.Flatten().Slice(0, 0, r*c).Reshape(c, r).T().Flip(1) },
	func(x *T, r, c int) *T { return x.Slice(0, 0, 2*r).Step(0, -2).Slice(1, 0, 2*c).Step(1, 2) },
	func(x *T, r, c int) *T { return x.Slice(0, 1, 2).Slice(1, 0, c).Expand(r, c) },
	func(x *T, r, c int) *T { return x.Slice(0, 0, r).Slice(1, 1, 2).Expand(r, c) },
}

func TestJoiningTakesAnyLayoutInOneLaunch(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for i, d := range []tensor.DType{tensor.Uint8, tensor.BFloat16, tensor.Float32, tensor.Int64} {
			for _, shape := range [][2]int{{1, 1}, {7, 13}, {16, 48}, {3, 1100}, {300, 2}} {
				pieces := func(m tensor.Maker) (all []*T) {
					x := m.RandInt(0, 200, 2*shape[0], 2*shape[1]).As(d).Eval()
					for _, lay := range layouts {
						all = append(all, lay(x, shape[0], shape[1]))
					}
					return all
				}
				what := fmt.Sprint(d, shape)
				sameAsCPU(t, what+" Concat", "pack", func(m tensor.Maker) *T { return tensor.Concat(i%2, pieces(m)...) })
				sameAsCPU(t, what+" Stack", "pack", func(m tensor.Maker) *T { return tensor.Stack(i%3, pieces(m)...) })
				sameAsCPU(t, what+" Pad", "pack", func(m tensor.Maker) *T { return pieces(m)[i].PadWith(3, 1-i%2, 4, 8) })
			}
		}
		x := tensor.Rand(7, 13).Eval()
		wantLaunches(t, "Concat", 1, func() *T { return tensor.Concat(1, x, x.Flip(), x.Slice(1, 0, 0), x) })
		wantLaunches(t, "Stack", 2, func() *T { return tensor.Stack(0, slices.Repeat([]*T{x}, 96)...) })
		wantLaunches(t, "Append", 1, func() *T { return x.Append(0, x) })
		wantLaunches(t, "Pad", 1, func() *T { return x.Pad(1, 2, 2) })
		half := x.As(tensor.BFloat16).Eval()
		wantLaunches(t, "Pad of 16 bits", 1, func() *T { return half.Pad(1, 2, 2) })
		wantLaunches(t, "a pending piece", 2, func() *T { return tensor.Concat(0, x, x.Exp(), x) })
	})
}

func TestAReplayedJoinTakesNoNumberForAnAddress(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		a, b := tensor.New([]int64{1, 2}).Eval(), tensor.New([]int64{3, 4}).Eval()
		fill := int64(a.Pointer())
		step := tensor.Capture(func(in ...*T) []*T { return []*T{in[0].PadWith(fill, 0, 1, 0)} })
		for range 5 {
			step.Run(a)
		}
		if got := step.Run(b)[0].Int64s(); step.Replays() < 2 || !slices.Equal(got, []int64{fill, 3, 4}) {
			t.Errorf("padding with %d gave %v, after %d replays", fill, got, step.Replays())
		}
	})
}

func TestJoiningAndTakingFromViewsOfManyAxes(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for seed := range uint64(40) {
			sameAsCPU(t, fmt.Sprint("seed ", seed), "", func(m tensor.Maker) *T {
				r := rand.New(rand.NewPCG(seed, 0))
				shape, axis := []int{1 + r.IntN(3), 1 + r.IntN(4), 1 + r.IntN(9), max(1, 4*r.IntN(3))}, r.IntN(4)
				view := func() *T {
					x, along := m.Rand(shape...).Eval(), r.IntN(4)
					switch r.IntN(5) {
					case 0:
						return x.Flip(along)
					case 1:
						return x.Slice(along, 0, 1).Expand(shape...)
					case 2:
						return x.Transpose(along, 3).Contiguous().Transpose(along, 3)
					case 3:
						return x.Pad(along, 4, 4).Slice(along, 4, -4)
					}
					return x
				}
				taken := view().Select(axis, m.RandInt(0, shape[axis], 2))
				return tensor.Concat(axis, view(), taken, view().Append(axis, view()).Append(axis, view()))
			})
		}
	})
}

func TestSelectAndGatherReadTheirSourceWhereItLies(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		const rows, columns = 9, 21
		whole := tensor.Rand(2*rows, 2*columns).Eval()
		for i, lay := range layouts {
			x := lay(whole, rows, columns)
			for axis, size := range x.Shape() {
				some, each := tensor.RandInt(-size, size, 30).Eval(), tensor.RandInt(-size, size, rows, columns).Eval()
				what, copied := fmt.Sprint("layout ", i, ", axis ", axis), tensor.New(x.Float32s(), rows, columns)
				near(t, what+": Select", x.Select(axis, some), 0, copied.Select(axis, some).Float64s()...)
				near(t, what+": Gather", x.Gather(axis, each), 0, copied.Gather(axis, each).Float64s()...)
				if x.Device() != tensor.CPU {
					wantLaunches(t, what, 1, func() *T { return x.Select(axis, some) })
					wantLaunches(t, what, 1, func() *T { return x.Gather(axis, each) })
				}
			}
		}
	})
}

func TestAFlippedTransposeIsReadInTiles(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		const rows, columns = 70, 150
		x := tensor.Arange(rows*columns).As(tensor.Float32).Reshape(columns, rows).Eval().T()
		for _, axes := range [][]int{{0}, {1}, {0, 1}} {
			want := make([]float64, x.Len())
			for i := range want {
				at := []int{i / columns, i % columns}
				for _, axis := range axes {
					at[axis] = x.Dim(axis) - 1 - at[axis]
				}
				want[i] = float64(at[1]*rows + at[0])
			}
			near(t, fmt.Sprint(axes), x.Flip(axes...), 0, want...)
			if text := source(t, x.Flip(axes...).Neg()); x.Device() != tensor.CPU && !strings.Contains(text, "in_tiles") {
				t.Errorf("flipped along %v, it is read by\n%s", axes, text)
			}
		}
	})
}

func TestAddingRowsOntoATensor(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for i, c := range []struct {
			count, rows, width int
			kernel             string
		}{
			{1, 1, 1, "add_few_rows"}, {7, 7, 13, "add_few_rows"}, {700, 3, 5, "add_few_rows"}, {4096, 2, 33, "add_few_rows"}, {20, 9, 1100, "add_few_rows"},
			{300, 5, 200, "add_few_rows"}, {4097, 5, 6, "collect_runs"}, {4100, 600, 8, "collect_runs"}, {4097, 3, 4, "collect_runs"},
		} {
			d := []tensor.DType{tensor.Float32, tensor.Float64, tensor.Int64}[i%3]
			sameAsCPU(t, fmt.Sprint(c, d), c.kernel, func(m tensor.Maker) *T {
				whole := func(shape ...int) *T { return m.RandInt(-9, 9, shape...).As(d).Eval() }
				terms := whole(c.count, c.width)
				if d == tensor.Int64 {
					terms = terms.Add(1 << 55) // which a float64 would round
				}
				return whole(c.rows, c.width).IndexAdd(0, m.RandInt(-c.rows, c.rows, c.count), terms)
			})
		}
		sameAsCPU(t, "ScatterAdd", "add_along", func(m tensor.Maker) *T {
			return m.Rand(3, 700).Eval().ScatterAdd(1, m.RandInt(-700, 700, 3, 4000).Mul(m.RandInt(0, 2, 3, 4000)), m.Rand(3, 4000))
		})
		x, terms, rows, each := tensor.Rand(7, 13).RequireGrad(), tensor.Rand(7, 13).RequireGrad(), tensor.RandInt(0, 7, 7).Eval(), tensor.RandInt(0, 13, 7, 13).Eval()
		weights := tensor.Rand(7, 13).Eval()
		for name, ops := range map[string][2]func(*T) *T{
			"IndexAdd":   {func(x *T) *T { return x.IndexAdd(0, rows, terms) }, func(g *T) *T { return g.Select(0, rows) }},
			"ScatterAdd": {func(x *T) *T { return x.ScatterAdd(1, each, terms) }, func(g *T) *T { return g.Gather(1, each) }},
		} {
			grads := tensor.VJP(ops[0](x.Eval()), weights, x, terms)
			near(t, name+" in the tensor", grads[0], 0, weights.Float64s()...)
			near(t, name+" in the terms", grads[1], 0, ops[1](weights).Float64s()...)
			near(t, name+" onto a pending tensor", ops[0](x.Mul(1)), 0, ops[0](x).Float64s()...)
			wantLaunches(t, name, 1, func() *T { return ops[0](x) })
			wantLaunches(t, name+" onto zeros", 1, func() *T { return ops[0](tensor.Zeros(7, 13)) })
		}
	})
}

// In a captured step the simulator too leaves the check to the kernel.
func TestKernelsThatAddOrDrawReportBadOperands(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		x := tensor.Ones(2, 3).Eval()
		const weights = "Categorical: weights must be finite and not negative"
		draw := func(w *T) *T { return tensor.Categorical(w.Reshape(2, 2), 3) }
		for _, c := range []struct {
			want    string
			op      func(*T) *T
			operand *T
		}{
			{"IndexAdd: index -3", func(at *T) *T { return x.IndexAdd(0, at, 1) }, ints(1, -3)},
			{"ScatterAdd: index 3", func(at *T) *T { return x.ScatterAdd(1, at.Unsqueeze(1), 1) }, ints(1, 3)},
			{weights, draw, f32(1, 1, 5, -1e-40)}, {weights, draw, f32(-1, -2, 1, 1)}, {weights, draw, f32(1, 1, 0, 0)},
			{weights, draw, f32(1, nan, 1, 1)}, {weights, draw, f32(1, 1, 1, inf)},
		} {
			refused(t, map[string]func(){c.want: func() { c.op(c.operand).Float64s() }})
			step := tensor.Capture(func(in ...*T) []*T { return []*T{c.op(in[0])} })
			refused(t, map[string]func(){c.want: func() { step.Run(c.operand)[0].Float64s() }})
		}
		refused(t, map[string]func(){weights: func() { tensor.Categorical(f32(0, 0), 0) }})
	})
}

func TestCategoricalDrawsAsTheCPUDoes(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, c := range [][3]int{{1, 1, 5}, {300, 7, 1}, {2, 3001, 40}, {3, 301, 22000}} { // the last has a guide
			sameAsCPU(t, fmt.Sprint(c), "search_sums", func(m tensor.Maker) *T {
				uneven := m.RandInt(0, 4, c[0], c[1]).Mul(m.RandInt(0, 9, c[0], c[1])).As(tensor.Float32)
				return m.Categorical(uneven.Mul(uneven).Mul(uneven).Add(m.Arange(c[1]).Eq(c[1]/2)), c[2])
			})
		}
	})
}

func TestCategoricalCanBeCaptured(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 3, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			step := wrap(func(in ...*T) []*T { return []*T{tensor.Categorical(in[0], 9)} })
			for range 12 {
				kept = append(kept, step(tensor.Rand(2, 30).Eval())...)
			}
			return kept
		})
	})
}

func TestLongRowsAreSortedByRadix(t *testing.T) {
	special := []float64{nan, -nan, inf, -inf, 0, math.Copysign(0, -1), -1e-40, 1, -1}
	ondevice.GPUs(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(4, 4))
		for _, c := range []struct {
			d            tensor.DType
			rows, length int
			onlyCard     bool
		}{
			{tensor.Float32, 1, 1<<18 + 3, false}, {tensor.Uint8, 2, 16385, false}, {tensor.Int8, 3, 12288, false},
			{tensor.BFloat16, 6, 100003, true}, {tensor.Int32, 4, 1 << 17, true}, {tensor.Float64, 2, 1<<19 + 77, true}, {tensor.Int64, 1, 1<<19 + 1, true},
		} {
			if c.onlyCard && tensor.DefaultDevice() != tensor.CUDA {
				continue
			}
			values := drawn(c.rows*c.length, func() float64 {
				return []float64{r.NormFloat64() * math.Pow(10, float64(r.IntN(19))), r.NormFloat64() * 50, special[r.IntN(len(special))]}[r.IntN(3)]
			})
			given := tensor.On(tensor.CPU).New(values, c.rows, c.length).As(c.d).Eval()
			x := func(m tensor.Maker) *T { return given.To(m.Zeros().Device()) }
			sameAsCPU(t, fmt.Sprint(c), "radix_deal", func(m tensor.Maker) *T { return x(m).ArgSort(1) })
			sameAsCPU(t, fmt.Sprint(c, " elements"), "radix_deal", func(m tensor.Maker) *T { return x(m).Sort(1) })
			sameAsCPU(t, fmt.Sprint(c, " descending"), "radix_deal", func(m tensor.Maker) *T { _, top := x(m).TopK(1, c.length); return top })
		}
		if tensor.DefaultDevice() == tensor.CUDA {
			sameAsCPU(t, "Perm", "radix_deal", func(m tensor.Maker) *T { return m.Perm(1<<19 + 5) })
			sameAsCPU(t, "the gradient", "radix_deal", func(m tensor.Maker) *T {
				x := m.Rand(1<<18+1, 2).RequireGrad()
				return tensor.VJP(x.Sort(0), m.Rand(x.Shape()...), x)[0]
			})
		}
	})
}

func TestPermIsTheOrderOfItsUniforms(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		seeded := func() tensor.Maker { return tensor.Maker{}.From(tensor.NewGenerator(3)) }
		near(t, "Perm", seeded().Perm(999), 0, stableOrder(seeded().Of(tensor.Float64).Rand(999).Float64s(), 999, 1)...)
	})
}

// Among equal elements, the gradient shows which was picked.
func TestQuantilesPickTheRanksOfAStableSort(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for i, q := range []float64{0.5, 0.5, 0, 1, 0.9999, 0.25} {
			length, d := []int{257, 1000, 3001}[i%3], []tensor.DType{tensor.Float32, tensor.Float64}[i%2]
			sameAsCPU(t, fmt.Sprint(q, " of ", length), "select_ranks", func(m tensor.Maker) *T {
				x := tensor.Stack(0, m.Rand(length).Sub(0.7), m.Rand(length).Mul(5).Floor().Sub(2), m.Zeros(length)).As(d).RequireGrad()
				y := x.Quantile(q, 1)
				return tensor.Concat(0, y, tensor.Grad(y.Sum(), x)[0].Flatten())
			})
		}
		x := tensor.Concat(0, f32(nan), tensor.Rand(599)).Reshape(2, 300)
		near(t, "NaN", x.Median(1).IsNaN(), 0, 1, 0)
		near(t, "integers", tensor.Perm(1001).Sub(700).As(tensor.Int16).Median(), 0, -200)
		wantLaunches(t, "Median", 2, func() *T { return x.Median(1) })
	})
}

func TestNonzeroListsEveryAxis(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, shape := range [][]int{{7, 13}, {3, 1, 1500}, {5, 7, 11, 13}} {
			sameAsCPU(t, fmt.Sprint(shape), "list_true", func(m tensor.Maker) *T { return m.Rand(shape...).Lt(0.4).Nonzero() })
		}
		mask := tensor.Rand(7, 13).Lt(0.5).Eval()
		wantLaunches(t, "Nonzero", 2, mask.Nonzero)
	})
}
