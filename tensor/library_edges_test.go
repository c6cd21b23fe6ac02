package tensor_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func ints(v ...int) *T { return tensor.New(v) }

func f32(v ...float64) *T { return tensor.Of(tensor.Float32).New(v) }

func TestHardStatistics(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		sample := f32(2, 4, 4, 4, 5, 5, 7, 9)
		near(t, "Var", sample.Var(0), 0, 4)
		near(t, "a mean that float32 cannot hold", f32(1, 2, 2).Add(1<<23).Var(1), 1e-6, 1.0/3)
		near(t, "large integers", ints(1, 2, 3).Add(1<<40).Std(1), 0, 1)
		near(t, "constant", tensor.Full(0.1, 1001).Eval().Std(0), 0, 0)
		near(t, "squares beyond float32", f32(-1e30, 1e30, -1e-30, 1e-30).Reshape(2, 2).Std(0, 1).Div(f32(1e30, 1e-30)), 0, 1, 1)
		near(t, "too few", f32(3).Var(1), 0, nan)
		near(t, "Std's gradient at 0", gradient(f64(2, 2), func(x *T) *T { return x.Std(0) }), 0, 0, 0)
		near(t, "Norm of large", f32(3e30, 4e30).Norm(), 1e-7, 5e30)
		near(t, "Norm in float64", f64(3e300, 4e300, 3e-300, 4e-300, 5, 12, inf, 1, nan, 1).Reshape(5, 2).Norm(1).Div(f64(1e300, 1e-300, 1, 1, 1)),
			1e-15, 5, 5, 13, inf, nan)
		near(t, "Norm's gradient", gradient(f64(0, 0, 3e300, 4e300, 3e-300, 4e-300), func(x *T) *T { return x.Reshape(3, 2).Norm(1).Sum() }),
			1e-15, 0, 0, 0.6, 0.8, 0.6, 0.8)
		near(t, "ClipNorm", f32(3, 4, 0.3, 0.4, 0, 0, 3e38, 0).Reshape(4, 2).ClipNorm(2, 1), 1e-7, 1.2, 1.6, 0.3, 0.4, 0, 0, 2, 0)
		near(t, "ClipNorm of several", tensor.Concat(0, tensor.ClipNorm(2, f32(3), f32(4, 0))...), 1e-7, 1.2, 1.6, 0)
		near(t, "Median", f64(1, nan, 2, 3, inf, inf, 0, inf, 4, 1, 3, 2).Reshape(3, 4).Median(1), 0, nan, inf, 2.5)
	})
}

func TestHardElements(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		a, b := ints(7, -7, 7, -7, 7, math.MinInt64), ints(2, 2, -2, -2, 0, -1)
		near(t, "FloorDiv", a.FloorDiv(b), 0, 3, -4, -4, 3, 0, math.MinInt64)
		near(t, "Mod", a.Mod(b), 0, 1, 1, -1, -1, 0, 0)
		near(t, "1 // 0.1", f64(1).FloorDiv(0.1), 0, 9)
		near(t, "Round", f32(0.5, 1.5, -2.5).Round(), 0, 0, 2, -2)
		near(t, "Softplus", f32(-200, 200).Softplus(), 0, 0, 200)
		x := f32(1, inf, -inf, nan)
		near(t, "IsInf", x.IsInf(), 0, 0, 1, 1, 0)
		near(t, "IsFinite", x.IsFinite(), 0, 1, 0, 0, 0)
		near(t, "IsClose", x.IsClose(f32(1.05, inf, inf, nan), 0.1, 0), 0, 1, 1, 0, 0)
		if f32(1).AllClose(inf, 1, 1) || !f32(1, 1.01).AllClose(1, 0, 0.02) || f32(1, 1.03).AllClose(1, 0, 0.02) {
			t.Error("AllClose is wrong")
		}
	})
}

func TestProdHasEveryDerivativeAtZeros(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		x := f64(0, 0, 0, 0, 7).RequireGrad()
		y := x.Prod()
		for i := range 4 {
			y = tensor.Grad(y, x)[0].Index(0, i)
		}
		near(t, "the fourth", y, 0, 7)
		near(t, "a product that underflows", gradient(f64(1e-200, 1e-200), func(x *T) *T { return x.Prod().Mul(1e200) }), 1e-15, 1, 1)
	})
}

func TestEmptyAndScalarTensors(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		none, scalar := tensor.Zeros(0, 3).RequireGrad(), tensor.Full(-2).RequireGrad()
		for name, y := range map[string]*T{
			"Flip": none.Flip(), "Step": none.Step(0, -2), "Tril": none.Tril(0), "Diagonal": none.Diagonal(1), "Sort": none.Sort(0),
			"CumSum": none.CumSum(0), "Select": none.Select(0, ints()), "Gather": none.Gather(1, ints(2).Unsqueeze(0)),
			"IndexAdd": none.IndexAdd(1, ints(1, 1), 1), "MaskedSelect": none.MaskedSelect(none.Gt(0)), "Shuffle": none.Shuffle(0),
			"Median": none.Median(1), "Var": none.Var(0, 1), "Prod": none.Prod(1), "Einsum": tensor.Einsum("ij,kj", none, none),
			"Solve": tensor.Zeros(0, 0).SolveLower(none), "Conv2D": none.Reshape(0, 1, 3, 3).Conv2D(tensor.Ones(2, 1, 2, 2), tensor.Conv{}),
		} {
			near(t, name, y, 0)
			near(t, name+"'s gradient", tensor.Grad(y.Sum(), none)[0], 0)
		}
		near(t, "totals of nothing", tensor.Stack(0, none.Norm(), none.Var(0), none.Median()), 0, 0, nan, nan)
		near(t, "Pad", none.Pad(0, 1, 0), 0, 0, 0, 0)
		near(t, "nothing added", tensor.Ones(2).IndexAdd(0, ints(), 5), 0, 1, 1)
		near(t, "nothing masked", f32(1, 2).MaskedSelect(f32(1, 2).Gt(5)), 0)
		totals := tensor.Stack(0, scalar.Flip(), scalar.Norm(), scalar.Var(0), scalar.Median(), scalar.Prod(), scalar.ArgMax(),
			tensor.Einsum(",", scalar, scalar), scalar.MaskedSelect(scalar.Lt(0)).Sum())
		near(t, "a scalar", totals, 0, -2, 2, 0, -2, -2, 0, 4, -2)
		near(t, "a scalar's gradient", tensor.Grad(totals.Sum(), scalar)[0], 0, -1)
		near(t, "a scalar index", f32(5, 6).Select(0, tensor.New(-1)), 0, 6)
		if shape := scalar.Nonzero().Shape(); !slices.Equal(shape, []int{1, 0}) {
			t.Errorf("Nonzero of a scalar has shape %v", shape)
		}
	})
}

func TestRangesAndStorage(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		near(t, "Range", tensor.Range(5, -2, -3), 0, 5, 2, -1)
		near(t, "of floats", tensor.Range(0, 1, 0.25), 0, 0, 0.25, 0.5, 0.75)
		near(t, "backwards", tensor.Range(3, 0, 1), 0)
		near(t, "large", tensor.Range(1<<62, 1<<62+2, 1).Sub(1<<62), 0, 0, 1)
		near(t, "Eye", tensor.EyeOffset(2, 3, -1), 0, 0, 0, 0, 1, 0, 0)
		x := tensor.Arange(6).Reshape(2, 3).Eval()
		got := []bool{x.IsContiguous(), x.T().IsContiguous(), x.Flatten().SharesStorage(x), x.Flip().SharesStorage(x), x.T().Flatten().SharesStorage(x)}
		if !slices.Equal(got, []bool{true, false, true, true, false}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestDrawsAreFairAndTheSameOnEveryDevice(t *testing.T) {
	weights := []float32{0, 2, 0, 3, 5, 0, 1e-30, 0, 0, 0, 0, 0}
	draws := func(d tensor.Device) *T {
		m := tensor.On(d).From(tensor.NewGenerator(7))
		return tensor.Concat(0, m.Perm(1500), m.RandInt(-2, 3, 500), m.Categorical(m.New(weights, 2, 6), 500).Flatten())
	}
	want := draws(tensor.CPU).Float64s()
	ondevice.GPUs(t, func(t *testing.T) { near(t, "draws", draws(tensor.DefaultDevice()), 0, want...) })
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		const n = 60000
		m := tensor.Maker{}.From(tensor.NewGenerator(8))
		shares := func(x *T, size int) *T { return tensor.Zeros(size).IndexAdd(0, x, 1).Div(x.Len()) }
		chosen := m.Categorical(m.New(weights, 2, 6), n)
		near(t, "Categorical", shares(chosen.Index(0, 0), 6), 0.006, 0, 0.2, 0, 0.3, 0.5, 0)
		near(t, "weights of zero", shares(chosen.Index(0, 0), 6).Select(0, ints(0, 2, 5)), 0, 0, 0, 0)
		near(t, "one tiny weight", chosen.Index(0, 1).Max(), 0, 0)
		near(t, "RandInt", shares(m.RandInt(-2, 2, n).Add(2), 4), 0.006, 0.25, 0.25, 0.25, 0.25)
		places := drawn(3000, func() float64 { return m.Perm(3).ArgMin().Item() })
		near(t, "where Perm puts 0", shares(tensor.Of(tensor.Int64).New(places), 3), 0.025, 1.0/3, 1.0/3, 1.0/3)
		tensor.Seed(1)
		rows := tensor.Arange(200).Reshape(100, 2)
		shuffled := rows.Shuffle(0)
		near(t, "Shuffle keeps rows", shuffled.Select(0, shuffled.Index(1, 0).ArgSort(0)), 0, rows.Float64s()...)
		if shuffled.AllClose(rows, 0, 0) {
			t.Error("Shuffle moved nothing")
		}
	})
}

func TestBadIndicesAreErrorsOnEveryDevice(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		x := tensor.Ones(2, 3)
		for want, f := range map[string]func() *T{
			"Select: index 2":                 func() *T { return x.Select(0, ints(0, 2)) },
			"Gather: index -4":                func() *T { return x.Gather(1, ints(0, -4).Unsqueeze(0)) },
			"ScatterAdd: index 1099511627776": func() *T { return x.ScatterAdd(1, ints(0, 1<<40).Unsqueeze(0), 1) },
			"IndexAdd: index 0":               func() *T { return tensor.Ones(0).IndexAdd(0, ints(0, 0), 1) },
		} {
			refused(t, map[string]func(){want + " is outside": func() {
				if y := f(); y.Device() == tensor.CUDA { // which reports it at the next read
					y.Float64s()
				}
			}})
		}
		near(t, "afterwards", x.Select(1, ints(0, -3)).Sum(), 0, 4)
	})
}

func refused(t *testing.T, misuses map[string]func()) {
	t.Helper()
	for want, f := range misuses {
		if err := tensor.Catch(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLibraryMisuseSaysWhatAndWhy(t *testing.T) {
	ondevice.On(t, tensor.CPU, func(t *testing.T) {
		x, image := tensor.Ones(2, 3), tensor.Ones(1, 4, 5, 5)
		refused(t, map[string]func(){
			"float32, not integers":      func() { x.Select(0, f32(0)) },
			"as many axes":               func() { x.Gather(0, ints(0)) },
			"does not broadcast":         func() { x.IndexAdd(0, ints(0), x) },
			"the mask is float32":        func() { x.MaskedSelect(x) },
			"a step of 0":                func() { x.Step(0, 0) },
			"sizes [1 1] do not add up":  func() { x.Split(1, 1, 1) },
			"sizes [-1 -1] do not":       func() { x.Split(1, -1, -1) },
			"into 4 parts":               func() { x.Chunk(1, 4) },
			"-1 before":                  func() { x.Pad(0, -1, 0) },
			"given twice":                func() { x.Unsqueeze(0, -4) },
			"is not a matrix":            func() { f32(1).Tril(0) },
			"by 0":                       func() { tensor.Range(0, 1, 0) },
			"to NaN":                     func() { tensor.Range(0, nan, 1) },
			"cannot take 4":              func() { x.TopK(1, 4) },
			"q is 50":                    func() { x.Quantile(50) },
			"the correction is -1":       func() { x.Var(-1) },
			"the limit is -1":            func() { x.ClipNorm(-1) },
			"not negative":               func() { tensor.Categorical(f32(1, -1), 1) },
			"must be finite":             func() { tensor.Categorical(f32(1, nan), 1) },
			"one above 0":                func() { tensor.Categorical(f32(0, 0), 1) },
			"from 3 up to 3":             func() { tensor.RandInt(3, 3, 1) },
			"must be square":             func() { x.SolveLower(x) },
			"names 2 operands":           func() { tensor.Einsum("ij,jk", x) },
			"names 3 axes":               func() { tensor.Einsum("ijk", x) },
			"has size 2, and one of the": func() { tensor.Einsum("ij,jk", x, x) },
			"has size 3, and one of the": func() { tensor.Einsum("ii", x) },
			"the result's 'k'":           func() { tensor.Einsum("ij->k", x) },
			"only letters":               func() { tensor.Einsum("i.", x) },
			"must pair off":              func() { x.TensorDot(x, []int{0}, []int{1}) },
			"in 3 groups":                func() { image.Conv2D(tensor.Ones(3, 1, 1, 1), tensor.Conv{Groups: 3}) },
			"spans 7 pixels":             func() { image.Conv2D(tensor.Ones(1, 4, 3, 3), tensor.Conv{Dilation: []int{3}}) },
			"Stride [0]":                 func() { image.Conv2D(image, tensor.Conv{Stride: []int{0}}) },
		})
	})
}
