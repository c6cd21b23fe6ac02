package tensor_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/interrupt"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// unrolled is Scan as an ordinary loop.
func unrolled(steps int, state []*T, step func(i *T, state []*T) []*T) []*T {
	for i := range steps {
		state = step(tensor.Of(tensor.Int64).Full(i), state)
	}
	return state
}

func scanned(steps int, state []*T, step func(i *T, state []*T) []*T) []*T {
	return tensor.Scan(steps, state, func(s tensor.Step, state []*T) []*T { return step(s.Index, state) })
}

func TestScanMatchesTheUnrolledLoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, steps := range []int{0, 1, 6} {
			var results [2][]*T
			for way, loop := range []func(int, []*T, func(*T, []*T) []*T) []*T{unrolled, scanned} {
				m := tensor.Of(tensor.Float64).From(tensor.NewGenerator(1))
				x, k, damping := m.Randn(2, 5).RequireGrad(), m.Rand(5).RequireGrad(), m.Rand(2, 5).RequireGrad()
				squared := damping.Mul(damping) // one source computed from another
				last := loop(steps, []*T{x, m.Ones(2, 5), x.Gt(9), x.Mul(k.Sum())}, func(i *T, s []*T) []*T {
					v := s[1].Sub(s[0].Sin().Mul(k)).Mul(damping).Add(squared.Mul(k).Div(i.Add(1).As(tensor.Float64)))
					return []*T{s[0].Add(v), v, s[2].Or(v.Gt(0.5)), s[0]}
				})
				y := last[0].Mul(last[3]).Add(tensor.Where(last[2], last[1], 0)).Sin().Sum().Add(damping.Sum())
				first := tensor.Grad(y, x, k, damping)
				second := tensor.Grad(first[1].Pow(2).Sum(), k, damping)
				y.Backward()
				results[way] = append(append(last, second...), first[0], x.Grad(), k.Grad(), damping.Grad())
			}
			for i, want := range results[0] {
				near(t, "result "+string(rune('0'+i)), results[1][i], 1e-11, want.Float64s()...)
			}
		}
	})
}

func TestScanIsOneKernelAndKeepsNothing(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		device := tensor.DefaultDevice()
		rate, x := tensor.Full(1e-4).RequireGrad(), tensor.Ones(64).Eval()
		allocations := func(steps int) int {
			before := device.Memory()
			var y *T
			if n := launches(func() {
				y = tensor.Scan(steps, []*T{x}, func(_ tensor.Step, s []*T) []*T { return []*T{s[0].Add(s[0].Mul(rate))} })[0]
			}); n != 1 {
				t.Errorf("%d launches", n)
			}
			rate.ZeroGrad()
			y.Mean().Backward()
			near(t, "gradient", rate.Grad(), 1e-3, float64(steps)*math.Pow(1.0001, float64(steps-1)))
			after := device.Memory()
			return after.Hits + after.Misses - before.Hits - before.Misses
		}
		if few, many := allocations(3), allocations(3000); few != many {
			t.Errorf("%d allocations for 3 steps, and %d for 3000", few, many)
		}
	})
}

func TestScanDrawsAfreshAtEachStep(t *testing.T) {
	walk := func(on tensor.Device) *T {
		g := tensor.NewGenerator(3)
		return tensor.Scan(25, []*T{tensor.On(on).Zeros(2001)}, func(s tensor.Step, x []*T) []*T {
			return []*T{x[0].Add(s.From(g).Randn()).Sub(s.From(g).Randn())}
		})[0]
	}
	ondevice.Each(t, func(t *testing.T) {
		ends := walk(tensor.DefaultDevice())
		near(t, "variance over 50", ends.Pow(2).Mean().Div(50), 0.06, 1)
		near(t, "on the CPU", ends, 1e-5, walk(tensor.CPU).Float64s()...)

		schedule := tensor.New([][]float32{{1, 2}, {3, 4}, {5, 6}})
		total := tensor.Scan(3, []*T{tensor.Zeros(2, 2)}, func(s tensor.Step, x []*T) []*T { return []*T{x[0].Mul(10).Add(s.At(schedule))} })
		near(t, "schedule", total[0], 0, 135, 246, 135, 246)
	})
}

func TestScanRefusesWhatItCannotTrace(t *testing.T) {
	var kept *T
	for want, step := range map[string]func(s tensor.Step, x *T) *T{
		"use the Step's own":  func(_ tensor.Step, x *T) *T { return x.Add(tensor.Randn(2, 2)) },
		"every step would":    func(_ tensor.Step, x *T) *T { return x.Add(tensor.Randn(2).Eval()) },
		"Scan: a value":       func(_ tensor.Step, x *T) *T { return x.Add(x.Sum()) },
		"cannot be read":      func(_ tensor.Step, x *T) *T { return x.Add(x.At(0, 0)) },
		"element-wise ops":    func(_ tensor.Step, x *T) *T { kept = x; return x.Exp().T() },
		"MatMul: a value":     func(_ tensor.Step, x *T) *T { return x.MatMul(x) },
		"makes it [2 2] floa": func(_ tensor.Step, x *T) *T { return x.As(tensor.Float64) },
		"must have 3 entries": func(s tensor.Step, _ *T) *T { return s.At(tensor.Ones(2)) },
		"requires a gradient": func(s tensor.Step, _ *T) *T { return s.At(tensor.Ones(3).RequireGrad()) },
	} {
		err := tensor.Catch(func() {
			tensor.Scan(3, []*T{tensor.Ones(2, 2)}, func(s tensor.Step, x []*T) []*T { return []*T{step(s, x[0])} })
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := tensor.Catch(func() { kept.Add(1).Eval() }); err == nil {
		t.Error("a state was used after its Scan")
	}
}

func TestALongScanRunsInSlicesAndCanBeStopped(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		schedule := tensor.Randn(11).Eval()
		walk := func(steps int) *T {
			g := tensor.NewGenerator(3)
			return tensor.Scan(steps, []*T{tensor.Zeros(9)}, func(s tensor.Step, x []*T) []*T {
				if steps != schedule.Len() {
					return []*T{x[0].Add(1)}
				}
				return []*T{x[0].Mul(s.At(schedule)).Add(s.From(g).Randn())}
			})[0]
		}
		whole := walk(11).Float64s()
		defer func(work int) { *tensor.SliceWork = work }(*tensor.SliceWork)
		*tensor.SliceWork = 4 << 18
		if n := launches(func() { near(t, "in slices", walk(11), 0, whole...) }); n != 3 {
			t.Errorf("%d launches", n)
		}

		ended := make(chan error)
		go func() { ended <- tensor.Catch(func() { walk(tensor.MaxSteps) }) }()
		for {
			select {
			case err := <-ended:
				if err == nil || !strings.Contains(err.Error(), "interrupted") {
					t.Error(err)
				}
				return
			case <-time.After(50 * time.Millisecond):
				interrupt.Raise()
			}
		}
	})
}

func TestSmoothnessOf(t *testing.T) {
	for want, functions := range map[tensor.Smoothness][]func(x *T) *T{
		tensor.Constant: {func(x *T) *T { return tensor.Like(x).Randn().ReLU() }},
		tensor.Smooth:   {(*T).Sqrt, func(x *T) *T { return tensor.Where(tensor.Like(x).Rand(3).Gt(0.5), x.Exp(), x.As(tensor.Float64)) }},
		tensor.Kinked:   {(*T).ReLU, (*T).Abs, func(x *T) *T { return x.Minimum(1).Exp() }},
		tensor.Jumpy:    {(*T).Floor, (*T).Detach, func(x *T) *T { return x.Mul(x.Gt(0)) }, func(x *T) *T { return x.ReLU().Mul(2).Sqrt() }},
	} {
		for i, f := range functions {
			if got := tensor.SmoothnessOf(f, tensor.On(tensor.CPU).Zeros(3)); got != want {
				t.Errorf("function %d is %v, want %v", i, got, want)
			}
		}
	}
}

func TestFindRootDoesNotWanderInRoundingNoise(t *testing.T) {
	m := tensor.On(tensor.CPU).Of(tensor.Float64).From(tensor.NewGenerator(1))
	p := m.Rand(500).Add(2).Eval()
	root := tensor.FindRoot(func(x *T) *T { return x.Exp().Add(300).Sub(300).Sub(p.Mul(0.999)) }, m.Zeros(), 3)
	if near(t, "roots", root.X, 1e-13, p.Mul(0.999).Log().Float64s()...); root.Iterations > 30 {
		t.Errorf("%d iterations", root.Iterations)
	}
}
