package tensor_test

import (
	"bytes"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/interrupt"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// inOneKernel holds f to the CPU's result from Float64 elements.
func inOneKernel(t *testing.T, what string, x *T, tolerance float64, f func(*T) *T) {
	t.Helper()
	var got *T
	if n := launches(func() { got = f(x).Eval() }); n != 1 {
		t.Errorf("%s of %v %v took %d launches", what, x.DType(), x.Shape(), n)
	}
	near(t, fmt.Sprint(what, " of ", x.DType(), x.Shape()), got, tolerance, f(x.To(tensor.CPU).As(tensor.Float64)).Float64s()...)
}

func TestAReductionAndWhatFollowsItAreOneKernel(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, shape := range [][]int{{7, 13}, {onCard(1030, 70001), 11}, {3, onCard(9001, 900001)}, {onCard(300, 3000), onCard(36, 1500)}} {
			x := tensor.Randn(shape...).Add(3).Eval()
			for _, axes := range [][]int{nil, {0}, {1}} {
				for name, f := range map[string]func(*T) *T{
					"Mean":   func(x *T) *T { return x.Mean(axes...) },
					"Std":    func(x *T) *T { return x.Std(1, axes...) },
					"Norm":   func(x *T) *T { return x.Norm(axes...) },
					"ArgMax": func(x *T) *T { return x.ArgMax(axes...) },
					"ArgMin": func(x *T) *T { return x.T().ArgMin(axes...) },
					"Any":    func(x *T) *T { return x.Gt(6).Any(axes...) },
					"All":    func(x *T) *T { return x.Gt(0).All(axes...) },
				} {
					inOneKernel(t, fmt.Sprint(name, axes), x, 3e-7, f)
				}
			}
		}
	})
}

// With a history, the ops that follow a reduction get a kernel of their own.
func TestFinishingInTheSameKernelChangesNoBits(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, d := range []tensor.DType{tensor.BFloat16, tensor.Float32, tensor.Float64} {
			x := tensor.Of(d).Randn(5, 9001).Eval()
			for _, f := range []func(*T) *T{func(x *T) *T { return x.Mean(1) }, func(x *T) *T { return x.Std(1, 1) }} {
				near(t, d.String(), f(x), 0, f(x.Detach().RequireGrad()).Float64s()...)
			}
		}
	})
}

func TestAnExtremeIsFoundInEveryType(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	ondevice.Each(t, func(t *testing.T) {
		for _, d := range []tensor.DType{tensor.BFloat16, tensor.Float32, tensor.Float64} {
			x := tensor.Of(d).New([][]float64{{inf, -inf, nan, -nan}, {math.Copysign(0, -1), 0, 0, math.Copysign(0, -1)}, {-inf, -inf, inf, inf}, {-2, -1, -3, -1}})
			near(t, "ArgMax", x.ArgMax(1), 0, 2, 0, 2, 1)
			near(t, "ArgMin", x.ArgMin(1), 0, 2, 0, 0, 2)
		}
		x := tensor.New([]int32{0, math.MinInt32, math.MaxInt32, math.MinInt32, math.MaxInt32})
		near(t, "ArgMax", x.ArgMax(), 0, 2)
		near(t, "ArgMin", x.ArgMin(), 0, 1)
		near(t, "ArgMax of bools", x.Gt(0).ArgMax(), 0, 2)
		near(t, "ArgMin of bools", x.Ge(0).ArgMin(), 0, 1)
	})
}

// A variance is measured from the first element, so the worst that can be is for that to be an outlier.
func TestAVarianceInOnePassIsRoundedRightly(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		n := onCard(20001, 1<<26)
		for _, first := range []float64{1e6, -3.3e9, 1e6 + 100} {
			x := tensor.Where(tensor.Arange(n).Eq(0), first, tensor.Randn(n).Add(1e6)).Eval()
			near(t, fmt.Sprint("after ", first), x.Var(1).As(tensor.Float64).Div(x.As(tensor.Float64).Var(1)), 0x1p-24, 1)
		}
		allocated := tensor.Allocated()
		if tensor.Randn(n).Exp().Std(1).Eval(); tensor.Allocated()-allocated > 100 {
			t.Error("a pending input was stored")
		}
	})
}

func TestSplitReductionsShareTheirCounts(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		x := tensor.Randn(onCard(600, 6000), onCard(40, 400)).Eval()
		step := func(in ...*T) []*T { return []*T{in[0].Mean(), in[0].Sum(0), in[0].Max(), in[0].Var(0, 0)} }
		want := step(x)
		var group sync.WaitGroup
		for _, run := range []stepFunc{step, step, tensor.Capture(step).Run, tensor.Capture(step).Run} {
			group.Go(func() {
				for range onCard(8, 500) {
					for i, got := range run(x) {
						if !bytes.Equal(got.Bytes(), want[i].Bytes()) {
							t.Errorf("result %d is %v, and was %v", i, got, want[i])
							return
						}
					}
				}
			})
		}
		group.Wait()
	})
}

func TestAnInterruptedSumSpoilsNoOther(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates")
	}
	ondevice.On(t, tensor.Sim, func(t *testing.T) {
		sum := func(n int) *T { return tensor.Arange(n).Sum() }
		sum(2) // compiles
		failed := make(chan error)
		go func() { failed <- tensor.Catch(func() { sum(1 << 30) }) }()
		for {
			select {
			case err := <-failed:
				if err == nil {
					t.Fatal("the sum was not interrupted")
				}
				near(t, "the next sum", sum(20001), 0, 20001*10000)
				return
			case <-time.After(300 * time.Millisecond):
				interrupt.Raise()
			}
		}
	})
}

func TestSoftmaxAndRunningSumsAreOneKernel(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, shape := range [][]int{{2, 7, 13}, {1, 36, 331}, {1, 3, 2500}, {1, 2, 4095}} {
			x := tensor.Randn(shape...).Eval()
			for axis := 1; axis <= 2; axis++ {
				inOneKernel(t, fmt.Sprint("Softmax ", axis), x, 3e-7, func(x *T) *T { return x.Softmax(axis) })
				inOneKernel(t, fmt.Sprint("LogSoftmax ", axis), x, 3e-7, func(x *T) *T { return x.LogSoftmax(axis) })
				inOneKernel(t, fmt.Sprint("CumSum ", axis), x.Abs().Eval(), 5e-7, func(x *T) *T { return x.CumSum(axis) })
			}
		}
		for _, length := range []int{5003, 9000, 16383} {
			inOneKernel(t, "LogSoftmax", tensor.Randn(2, length).Eval(), 3e-7, func(x *T) *T { return x.LogSoftmax(1) })
		}
		inOneKernel(t, "CumSum", tensor.Rand(onCard(1, 300), onCard(4096, 60001)).Eval(), 1e-6, func(x *T) *T { return x.CumSum(1) })
	})
}

// Integers add exactly, so each sum must be the last one plus an element, however the rows are cut among blocks.
func TestLongRunningSumsCarryBetweenBlocks(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		length := onCard(5001, 7000001)
		x := tensor.RandInt(-9, 99, 3, length).Eval()
		sums := x.CumSum(1)
		near(t, "wrong steps", sums.Sub(sums.Slice(1, 0, -1).Pad(1, 1, 0)).Ne(x).Sum(), 0, 0)
	})
}

func TestAnInfiniteLogitIsAsInTheComposedForm(t *testing.T) {
	inf := math.Inf(1)
	ondevice.Each(t, func(t *testing.T) {
		for label, want := range []float64{inf, math.NaN()} {
			x, labels := tensor.New([][]float32{{1, float32(inf), 2}}), tensor.New([]int{label})
			near(t, "fused", x.CrossEntropy(labels, nil, 0), 0, want)
			near(t, "composed", x.CrossEntropy(labels, tensor.Ones(1).RequireGrad(), 0), 0, want)
		}
	})
}
