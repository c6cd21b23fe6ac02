package tensor

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// onEachSet calls f with the CPU backend using each set of instructions that the processor has, plain Go first.
func onEachSet(f func(set *simd.Set)) {
	defer func(best *simd.Set) { cpu.Vectors = best }(cpu.Vectors)
	for _, cpu.Vectors = range simd.Usable() {
		f(cpu.Vectors)
	}
}

// ulps is how far each inexact vector loop may be from the true value, in units of the last place. docs/cpu.md gives
// the same figures. Every other loop gives its twin's bits.
var ulps = map[string]float64{
	"Exp": 1.5, "Exp2": 1.5, "Expm1": 2, "Log": 1.5, "Log2": 2, "Log10": 1, "Log1p": 2, "Pow": 1, "Rsqrt": 1.5, "Hypot": 1.5,
	"Sigmoid": 3, "Softplus": 3, "Tanh": 3, "Sinh": 3, "Cosh": 2, "Asinh": 3, "Acosh": 3, "Atanh": 3,
	"Sin": 2, "Cos": 2, "Tan": 4, "Asin": 3, "Acos": 3, "Atan": 2, "Atan2": 2, "Erf": 2, "Erfinv": 4, "Erfc": 4, "NormCDF": 4,
}

// apart returns the distance between two numbers in units of want's last place in a type. A NaN, an infinity or a
// zero's sign in one must be matched by the other.
func apart(got, want float64, d DType) float64 {
	digits, least, rounded := 53, -1074, want
	if d == Float32 {
		digits, least, rounded = 24, -149, float64(float32(want))
	}
	switch {
	case math.IsNaN(got) && math.IsNaN(want), math.IsInf(got, 0) && got == rounded:
		return 0
	case math.IsNaN(got - rounded), got == 0 && rounded == 0 && math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	case want == 0:
		return math.Abs(got) / math.Ldexp(1, least)
	}
	_, exponent := math.Frexp(want)
	return math.Abs(got-want) / math.Ldexp(1, max(exponent-digits, least))
}

// awkward returns operands of every kind: each pair of special values, then any bits at all, then ordinary numbers.
func awkward(d DType, n int) (operands [2]*Tensor) {
	special := []float64{0, math.NaN(), math.Inf(1), 1, 2, 3, 0.5, 2.5, 10, 1e3, 88.5, 89, 103.9, 709.5, 710, 745, 1 << 24, 1 << 53, 1 << 63,
		1e-45, 1e-39, 5e-324, 1e-310, math.MaxFloat32, math.MaxFloat64, 65504, 65520, math.Pi, math.Pi / 2, 1e5, 1e9, 6, 27}
	for _, v := range special {
		special = append(special, -v)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for side := range operands {
		var x []float64
		for i := range len(special) * len(special) {
			x = append(x, special[[]int{i % len(special), i / len(special)}[side]])
		}
		for range n {
			anything := math.Float64frombits(r.Uint64())
			if d != Float64 {
				anything = float64(math.Float32frombits(r.Uint32()))
			}
			x = append(x, anything, r.NormFloat64(), 10*r.NormFloat64(), 1+r.NormFloat64()*math.Exp(-20*r.Float64()), float64(r.IntN(41)-20),
				r.NormFloat64()*math.Exp(30*r.Float64()-15))
		}
		operands[side] = On(CPU).New(x).As(d).Eval()
	}
	return operands
}

// applied returns an op of the table, with as many operands as it takes.
func applied(op *graph.Op, x, y *Tensor) *Tensor {
	d, inputs := x.value.DType, []*graph.Node{x.value.Node, y.value.Node}
	switch op.Name {
	case "Eq", "Lt", "Le", "Gt", "Ge":
		d = graph.Bool
	case "sortKey":
		d = graph.Int64
	case "Where":
		inputs = slices.Insert(inputs, 0, x.Lt(y).value.Node)
	}
	return fresh(graph.Apply(op, d, x.Shape(), inputs...))
}

func TestVectorLoopsAgreeWithTheirTwins(t *testing.T) {
	for _, d := range []DType{Bool, Int64, Float32, Float64} {
		x := awkward(d, 5000)
		for _, op := range table {
			if op.CPU[d] == nil || op.Random {
				continue
			}
			var twin, first []float64
			onEachSet(func(set *simd.Set) {
				result := applied(op, x[0], x[1])
				got, bound := result.Float64s(), ulps[op.Name]
				if d == Int64 && result.DType() == Int64 { // every bit, which a float64 would not hold
					got = slices.Concat(got, result.Mod(1<<20).Float64s())
				}
				switch {
				case set == simd.Plain && bound > 0 && d == Float32:
					twin = applied(op, x[0].As(Float64), x[1].As(Float64)).Float64s()
					return
				case set == simd.Plain:
					twin = got
					return
				case bound > 0 && d == Float64:
					// The twins are that far out in places. The next test has the true values.
					bound = cmp.Or(map[string]float64{"Pow": 500, "NormCDF": 1500, "Sin": 10, "Cos": 10, "Tan": 30, "Erfinv": 8}[op.Name], bound+2)
				}
				if first == nil {
					first = got
				}
				worst, where := 0.0, 0
				for i := range got {
					if gap := apart(got[i], twin[i], d); gap > worst {
						worst, where = gap, i%x[0].Len()
					}
					if apart(got[i], first[i], d) != 0 {
						t.Fatalf("%s of %v %v: %s gives %v and the set before it %v", op.Name, d, x[0].At(i), set.Name, got[i], first[i])
					}
				}
				if message := fmt.Sprintf("%s of %v %v (and %v) with %s: %v is %.3g ulps from %v", op.Name, d, x[0].At(where), x[1].At(where), set.Name, got[where], worst, twin[where]); worst > bound {
					t.Error(message)
				} else if worst > 0 && set.Width == 32 {
					t.Log(message)
				}
			})
		}
	}
}

func TestVectorFunctionsKeepTheirBoundsInFloat64(t *testing.T) {
	// Each array has a row for each operand, and then two rows whose sum is the true value.
	truths, err := On(CPU).LoadAll("testdata/true_values.npz")
	if err != nil {
		t.Fatal(err)
	}
	for name, bound := range ulps {
		op, rows := table[slices.IndexFunc(table, func(op *graph.Op) bool { return op.Name == name })], truths[name]
		x, high, low := rows.Index(0, 0), rows.Index(0, -2).Float64s(), rows.Index(0, -1).Float64s()
		onEachSet(func(set *simd.Set) {
			if set == simd.Plain {
				return
			}
			worst, where := 0.0, 0
			for i, got := range applied(op, x, rows.Index(0, -3)).Float64s() {
				if gap := math.Abs(math.Copysign(apart(got, high[i], Float64), got-high[i]) - low[i]); !(gap <= worst) {
					worst, where = gap, i
				}
			}
			if t.Logf("%s with %s: %.2f ulps", name, set.Name, worst); !(worst <= bound) {
				t.Errorf("%s of %v with %s is out by %.3g ulps, and may be by %v", name, x.At(where), set.Name, worst, bound)
			}
		})
	}
}

func TestPowersThatFitAreExact(t *testing.T) {
	for _, d := range []DType{Float32, Float64} {
		var bases, exponents, powers []float64
		for base := -40.0; base <= 40; base++ {
			for n, power := 0.0, 1.0; math.Abs(power) < 1<<24 && n < 30; n, power = n+1, power*base {
				bases, exponents, powers = append(bases, base), append(exponents, n), append(powers, power)
			}
		}
		on := On(CPU).Of(d)
		onEachSet(func(set *simd.Set) {
			if got := on.New(bases).Pow(on.New(exponents)).Float64s(); !slices.Equal(got, powers) {
				t.Errorf("%v with %s: some whole power is inexact", d, set.Name)
			}
			if e := on.New(1.0).Exp(); e.Item() != on.New(math.E).Item() || d == Float64 && e.Log().Item() != 1 {
				t.Errorf("%v with %s: e is %v, and its logarithm %v", d, set.Name, e.Item(), e.Log().Item())
			}
			if got := on.New([]float64{1e-3, 0.1, 1, 10, 1e3, 1e10}).Log10().Float64s(); !slices.Equal(got, []float64{-3, -1, 0, 1, 3, 10}) {
				t.Errorf("%v with %s: the logarithms of powers of ten are %v", d, set.Name, got)
			}
		})
	}
}

func TestAnElementDoesNotDependOnItsPlace(t *testing.T) {
	for _, d := range []DType{Bool, Int64, Float32, Float64} {
		x := awkward(d, 20)
		n := x[0].Len()
		onEachSet(func(set *simd.Set) {
			for _, op := range table {
				if op.CPU[d] == nil || op.Random {
					continue
				}
				whole := applied(op, x[0], x[1]).Eval()
				for _, length := range []int{1, 3, 15, 16, 17, 63, 65, 1025} {
					got := applied(op, x[0].Slice(0, n-length, n), x[1].Slice(0, n-length, n))
					if at := differs(got, whole.Slice(0, n-length, n)); at >= 0 {
						t.Errorf("%s of %v with %s: element %d of the last %d changes when they are taken alone", op.Name, d, set.Name, at, length)
					}
				}
			}
		})
	}
}

// differs returns the first place at which two tensors differ, other than in which NaN they hold, or -1.
func differs(x, y *Tensor) int {
	a, b, floats, size := x.Bytes(), y.Bytes(), [][]float64{x.Float64s(), y.Float64s()}, x.value.DType.Size()
	for i := range x.Len() {
		if !slices.Equal(a[i*size:][:size], b[i*size:][:size]) && !(math.IsNaN(floats[0][i]) && math.IsNaN(floats[1][i])) {
			return i
		}
	}
	return -1
}

// likePlain checks that every set gives what plain Go does.
func likePlain(t *testing.T, what string, f func() *Tensor) {
	t.Helper()
	var want *Tensor
	onEachSet(func(set *simd.Set) {
		t.Helper()
		if got := f().Eval(); want == nil {
			want = got
		} else if at := differs(got, want); at >= 0 {
			t.Errorf("%s with %s: element %d is %v, and %v in plain Go", what, set.Name, at, got.Flatten().At(at), want.Flatten().At(at))
		}
	})
}

func TestVectorConversionsAgreeWithTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	noise := make([]uint64, 1<<14)
	for i := range noise {
		noise[i] = r.Uint64() >> r.IntN(2) >> (r.IntN(2) * r.IntN(64))
	}
	for from := range DType(graph.NumDTypes) {
		x := awkward(from, 100)[0]
		if from != Bool {
			x = Concat(0, x, On(CPU).Of(from).FromBytes(cpu.Slice[byte](unsafe.Pointer(&noise[0]), 8*len(noise)))).Eval()
		}
		for to := range DType(graph.NumDTypes) {
			likePlain(t, fmt.Sprint(from, " to ", to), func() *Tensor { return x.Slice(0, 1, x.Len()).As(to) })
		}
	}
}

func TestVectorDrawsAgreeWithTheirTwins(t *testing.T) {
	views := map[string]func(*Tensor) *Tensor{
		"whole":      func(x *Tensor) *Tensor { return x },
		"transposed": (*Tensor).T,
		"from 3":     func(x *Tensor) *Tensor { return x.Index(0, 1).Slice(0, 3, 1000) },
		"one":        func(x *Tensor) *Tensor { return x.Index(0, 2).Index(0, 7) },
	}
	for _, d := range []DType{Float32, Float64} {
		from := func() Maker { return On(CPU).Of(d).From(NewGenerator(-1 << 40)) }
		for name, view := range views {
			likePlain(t, name+" uniforms", func() *Tensor { return view(from().Rand(70, 1027)) })
			var twin []float64
			onEachSet(func(set *simd.Set) {
				got := view(from().Randn(70, 1027)).Float64s()
				if twin == nil {
					twin = got
				}
				if whole := view(from().Randn(70, 1027).Eval()).Float64s(); !slices.Equal(got, whole) {
					t.Errorf("%s %v normals with %s change when they are fused", name, d, set.Name)
				}
				for i := range got {
					if gap := apart(got[i]+0, twin[i]+0, d); gap > 5 {
						t.Fatalf("%s %v normals with %s: %v is %v ulps from %v", name, d, set.Name, got[i], gap, twin[i])
					}
				}
			})
		}
	}
}
