package tensor_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/kernels"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// used returns the different kernels that f runs.
func used(f func()) []evidence.Kernel {
	evidence.Take()
	f()
	return evidence.Take().Kernels
}

func launches(f func()) int {
	before := tensor.DefaultDevice().Launches()
	f()
	return tensor.DefaultDevice().Launches() - before
}

func source(t *testing.T, x *T) string {
	t.Helper()
	text, err := x.Kernel()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestWhatFusesIntoOneKernel(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		x, row := tensor.Randn(5, 8).Eval(), tensor.Randn(8).Eval()
		a, b, scale := x.Detach().RequireGrad(), x.Neg().RequireGrad(), tensor.Ones().RequireGrad()
		for name, f := range map[string]func(){
			"a chain with casts, views and draws": func() {
				x.Add(row).Exp().T().As(tensor.Float64).Slice(0, 1, 4).Mul(tensor.Randn(3, 5)).Eval()
			},
			"a chain into a reduction": func() { x.Sub(row).Pow(2).Sum(1) },
			"a softmax":                func() { x.Softmax(1) },
			"a transposing copy":       func() { x.T().Contiguous() },
			"several results":          func() { tensor.Eval(x.Exp(), x.Exp().Add(1), x.Gt(row)) },
			"a loss and all its gradients": func() {
				a.Mul(b).Exp().Div(b.Mul(scale)).Sum().Backward()
			},
		} {
			if got := launches(f); got != 1 {
				t.Errorf("%s took %d launches", name, got)
			}
		}
	})
}

func TestSizesAndNumbersCompileNothing(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		step := func(batch int, rate float64) {
			w := tensor.Randn(7, 5).RequireGrad()
			tensor.Randn(batch, 7).MatMul(w).Softmax(1).Max(1).Mean().Backward()
			w.Set(w.Sub(w.Grad().Mul(rate)))
		}
		first := used(func() { step(8, 0.1) })
		for _, k := range used(func() { step(3001, 0.02) }) {
			if !slices.Contains(first, k) && !strings.Contains(k.Recipe, `"Name":"matmul_`) { // a product's kernel is chosen by its shape
				t.Errorf("another batch size took another kernel: %s", k.Recipe)
			}
		}
		for _, k := range used(func() { step(8, 0.02) }) {
			if !slices.Contains(first, k) {
				t.Errorf("another rate took another kernel: %s", k.Recipe)
			}
		}
		for _, k := range first {
			if digest, err := tensor.KernelDigest(k.Recipe); digest != k.Digest {
				t.Errorf("the recipe %s gives %q, %v; want %q", k.Recipe, digest, err, k.Digest)
			}
		}
	})
}

func TestBadRecipesAreErrors(t *testing.T) {
	for _, recipe := range []string{"", "{}", `{"Fused":{"Code":[{"Action":3,"Op":"Gone"}]}}`, `{"Fused":{"Code":[{"Ref":9}]}}`} {
		if _, err := tensor.KernelDigest(recipe); err == nil {
			t.Errorf("%q was accepted", recipe)
		}
	}
}

func TestWorkIsNotRepeatedWithoutBound(t *testing.T) {
	x := tensor.Randn(4, 4).Eval()
	shared := x.Exp()
	for range 3 {
		shared.Add(1).Eval()
	}
	if text := source(t, shared.Add(2)); strings.Contains(text, "exp(") {
		t.Errorf("a value used by three kernels is still computed in a fourth:\n%s", text)
	}
	if text := source(t, x.Index(0, 0).Exp().Add(x)); !strings.Contains(text, "Kernel 2 of 2") {
		t.Errorf("a costly value is computed again for each row that it is broadcast to:\n%s", text)
	}
	// Fusing a stencil into itself would double the code at each step.
	y := tensor.Of(tensor.Float64).Ones(41).Eval()
	for range 40 {
		y = y.Slice(0, 1, y.Len()).Add(y.Slice(0, 0, -1))
	}
	near(t, "stencil", y, 0, 1<<40)
}

func TestLongChainsAndDeepGraphs(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		steps := map[bool]int{true: 100000, false: 1000}[tensor.DefaultDevice() == tensor.CPU]
		x := f64(1).RequireGrad()
		y := x
		for range steps {
			y = y.Add(x)
		}
		y.Backward()
		near(t, "value", y, 0, float64(steps+1))
		near(t, "gradient", x.Grad(), 0, float64(steps+1))
	})
}

func TestKernelsCompileForEveryCard(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles many kernels")
	}
	need.Tool(t, nvrtc.Supports("sm_80"))
	x := tensor.On(tensor.CPU).Randn(8, 8).RequireGrad()
	huge := tensor.On(tensor.CPU).Arange(1<<33).Reshape(2, -1).Mul(x.Max())
	sources := []string{
		source(t, x.Detach().As(tensor.BFloat16).Add(tensor.Like(x).Randn(8, 8)).As(tensor.Float16)),
		source(t, x.Sum(0)), source(t, x.Max(1)), source(t, tensor.On(tensor.CPU).Arange(1<<33).Add(1)),
		"#define ELEMENT float\n" + kernels.File("matmul_tiled.cu"), kernels.File("matmul_pipelined.cu"),
	}
	if !strings.Contains(source(t, huge), "using Index = long long") {
		t.Error("a kernel over 2^33 elements has 32-bit indices")
	}
	for _, target := range []string{"sm_70", "sm_75", "sm_90", "sm_120"} {
		if nvrtc.Supports(target) != nil {
			continue // CUDA 13 has dropped sm_70, and 12.6 does not know sm_120
		}
		for _, s := range sources {
			r, err := nvrtc.Compile(nvrtc.Request{Source: s, Headers: kernels.Headers(s), Target: target})
			if err != nil {
				t.Fatalf("%s: %v\n%s", target, err, s)
			}
			if strings.Contains(r.Log, "warning #") { // numbered warnings are of the source
				t.Errorf("%s: %s", target, r.Log)
			}
		}
	}
}

// The assembler may move a read-only load above the wait for earlier kernels, which would then read stale memory.
func TestAKernelThatStartsEarlyHasNoReadOnlyLoad(t *testing.T) {
	need.Tool(t, nvrtc.Supports("compute_90"))
	x := tensor.On(tensor.CPU).Randn(64, 64).Eval()
	sources := []string{source(t, x.Exp()), source(t, x.T().Add(x)), source(t, x.Add(x.Index(0, 3)))}
	w := x.Detach().RequireGrad() // a reduction with a history stays pending
	sources = append(sources, source(t, w.Sum(0)), source(t, w.Sum(1)))
	for _, s := range sources {
		loadsOnlyAfterWaiting(t, s)
	}
}

func loadsOnlyAfterWaiting(t *testing.T, s string, options ...string) {
	t.Helper()
	r, err := nvrtc.Compile(nvrtc.Request{Source: s, Headers: kernels.Headers(s), Target: "compute_90", Options: options})
	succeed(t, err)
	ptx := string(r.Image)
	if wait := strings.Index(ptx, "griddepcontrol.wait"); wait < 0 || strings.Index(ptx, "ld.global") < wait || strings.Contains(ptx, "ld.global.nc") {
		t.Errorf("it may load before it has waited:\n%s", s)
	}
}
