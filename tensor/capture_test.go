package tensor_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

type stepFunc = func(in ...*T) []*T

// twice runs a program with its step as written, and again with the step captured. Everything that it keeps must have the
// same bits both times, when read at the very end.
func twice(t *testing.T, replays int, program func(wrap func(stepFunc) stepFunc) (kept []*T)) {
	t.Helper()
	tensor.Seed(1)
	want := program(func(step stepFunc) stepFunc { return step })
	tensor.Seed(1)
	var captured []*tensor.Captured
	got := program(func(step stepFunc) stepFunc {
		captured = append(captured, tensor.Capture(step))
		return captured[len(captured)-1].Run
	})
	for i := range want {
		if want[i].IsNaN().Any().Item() != 0 || !bytes.Equal(got[i].Bytes(), want[i].Bytes()) {
			t.Fatalf("kept tensor %d of %d is\n%v\nwant\n%v", i, len(want), got[i], want[i])
		}
	}
	if n := captured[0].Replays(); tensor.DefaultDevice() != tensor.CPU && n < replays || tensor.DefaultDevice() == tensor.CPU && n != 0 {
		t.Errorf("%d replays, want %d on a GPU", n, replays)
	}
}

// descend is a step with random draws, a rate that changes, a gradient and state.
func descend(w *T, rate *float64) stepFunc {
	return func(in ...*T) []*T {
		loss := in[0].Mul(tensor.Rand(in[0].Shape()...)).MatMul(w).Tanh().Pow(2).Mean()
		loss.Backward()
		w.Set(w.Detach().Sub(w.Grad().Mul(tensor.Varying(func() float64 { return *rate }))))
		w.ZeroGrad()
		return []*T{loss}
	}
}

func TestAReplayIsThePlainLoop(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 30, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			w, data, rate := tensor.Randn(4, 3).RequireGrad(), tensor.Randn(100, 4).Eval(), 0.0
			step := wrap(descend(w, &rate))
			for i := range 50 {
				rate = 1 / float64(i+1)
				batch := data.Slice(0, i, i+8)
				switch i {
				case 12, 13, 20:
					kept = append(kept, w.Detach(), w.T(), w.Mul(2)) // a value, a view and a pending expression
				case 16:
					w.Set(tensor.Randn(4, 3))
				case 18:
					tensor.Seed(5)
				case 25, 30, 35, 40:
					batch = batch.Slice(0, 0, 5)
				case 45:
					batch = tensor.Randn(4, 8).Eval().T()
				}
				kept = append(kept, step(batch)[0])
			}
			return append(kept, w, tensor.Rand(2))
		})
	})
}

func TestReplaysFollowWhatTheStepUses(t *testing.T) {
	type program = func(wrap func(stepFunc) stepFunc) []*T
	loop := func(step stepFunc, between func(i int) []*T) (kept []*T) {
		for i := range 24 {
			kept = append(kept, step(between(i)...)...)
		}
		return kept
	}
	fresh := func(int) []*T { return []*T{tensor.Randn(6)} }
	for name, p := range map[string]program{
		"a pending tensor that is later Set": func(wrap func(stepFunc) stepFunc) []*T {
			scale := tensor.Full(2, 6)
			return loop(wrap(func(in ...*T) []*T { return []*T{in[0].Mul(scale)} }), func(i int) []*T {
				if i == 8 {
					scale.Set(tensor.Rand(6))
				}
				return fresh(i)
			})
		},
		"an old value beside the handle that had it": func(wrap func(stepFunc) stepFunc) []*T {
			w := tensor.Rand(6).Eval()
			old := w.Add(1)
			return loop(wrap(func(in ...*T) []*T { return []*T{in[0].Mul(w).Add(old)} }), func(i int) []*T {
				if i == 8 {
					w.Set(tensor.Rand(6))
				}
				return fresh(i)
			})
		},
		"state that is passed on, swapped and returned": func(wrap func(stepFunc) stepFunc) []*T {
			a, b := tensor.Zeros(6), tensor.Ones(6)
			return append(loop(wrap(func(in ...*T) []*T {
				old := b.Detach()
				b.Set(a)
				a.Set(old.Add(in[0]))
				return []*T{old, in[0].Slice(0, 2, 4), tensor.New([]int{7, 8})}
			}), fresh), a, b)
		},
		"state that another captured step returns": func(wrap func(stepFunc) stepFunc) (kept []*T) {
			total := tensor.Zeros(6)
			add := wrap(func(in ...*T) []*T { total.Set(total.Add(in[0])); return nil })
			look := wrap(func(...*T) []*T { return []*T{total.Flip(0)} })
			return loop(look, func(i int) []*T { add(fresh(i)...); return nil })[2:]
		},
		"gradients that gather for a step outside": func(wrap func(stepFunc) stepFunc) (kept []*T) {
			w := tensor.Randn(6).RequireGrad()
			loop(wrap(func(in ...*T) []*T { in[0].Mul(w).Tanh().Sum().Backward(); return nil }), func(i int) []*T {
				if i%3 == 2 {
					kept = append(kept, w.Grad())
					w.ZeroGrad()
				}
				return fresh(i)
			})
			return kept
		},
		"a watched flag": func(wrap func(stepFunc) stepFunc) []*T {
			negate := false
			return loop(wrap(func(in ...*T) []*T {
				if tensor.Watch(&negate); negate {
					return []*T{in[0].Neg()}
				}
				return []*T{in[0].Mul(2)}
			}), func(i int) []*T { negate = i%4 == 3; return fresh(i) })
		},
		"overlapping arguments": func(wrap func(stepFunc) stepFunc) []*T {
			text := tensor.Randn(200).Eval()
			return loop(wrap(func(in ...*T) []*T { return []*T{in[0].Sub(in[1])} }), func(i int) []*T {
				return []*T{text.Slice(0, 4*i, 4*i+6), text.Slice(0, 4*i+1+i/20, 4*i+7+i/20)}
			})
		},
		"indices, a sort and scratch memory": func(wrap func(stepFunc) stepFunc) []*T {
			table := tensor.Randn(5, 3).RequireGrad()
			return loop(wrap(func(in ...*T) []*T {
				return []*T{tensor.Grad(table.Select(0, in[0]).Pow(2).Sum(), table)[0], tensor.Rand(9000).Sum()}
			}), func(int) []*T { return []*T{tensor.RandInt(-5, 5, 9)} })
		},
		"many draws in a long chain": func(wrap func(stepFunc) stepFunc) []*T {
			return loop(wrap(func(in ...*T) []*T {
				x := in[0]
				for range 40 { // more numbers than one launch sets, and long enough for memory to be used again
					x = x.Add(tensor.Rand(6)).Eval()
				}
				return []*T{x}
			}), fresh)
		},
	} {
		t.Run(name, func(t *testing.T) { ondevice.Each(t, func(t *testing.T) { twice(t, 8, p) }) })
	}
}

func TestOthersMayWorkDuringACapture(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 8, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			w, rate := tensor.Randn(4, 3).RequireGrad(), 0.1
			inner := descend(w, &rate)
			step := wrap(func(in ...*T) []*T {
				var other sync.WaitGroup
				other.Go(func() { near(t, "another goroutine's sum", w.Detach().Mul(0).Add(1).Sum(), 0, 12) })
				other.Wait()
				return inner(in...)
			})
			for range 16 {
				kept = append(kept, step(tensor.Randn(8, 4))...)
			}
			return kept
		})
	})
}

func TestManyShapesShareTheirMemory(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		const unit = 1024
		d := tensor.DefaultDevice()
		before := d.Memory().Live
		step := tensor.Capture(func(in ...*T) []*T { return []*T{in[0].Add(1).Eval().Slice(0, 0, 1).Neg()} })
		for n := 64; n < 76; n++ {
			for range 4 {
				near(t, "the result", step.Run(tensor.Ones(1).Eval().Expand(n * unit))[0], 0, -2)
			}
		}
		if held := d.Memory().Live - before; held > 4*76*unit*4 || step.Replays() < 12 {
			t.Errorf("%d replays hold %d bytes, and one needs %d", step.Replays(), held, 76*unit*4)
		}
	})
}

func TestReplaysReuseTheMemoryOfUnseenState(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		total := tensor.Zeros(1000)
		step := tensor.Capture(func(...*T) []*T { total.Set(total.Add(1)); return nil })
		allocations := func() int { m := tensor.DefaultDevice().Memory(); return m.Hits + m.Misses }
		for range 70 {
			step.Run()
		}
		before := allocations()
		for range 50 {
			step.Run()
		}
		if n := allocations() - before; n > 0 || step.Kernels() != 1 {
			t.Errorf("%d allocations in 50 replays of %d kernels", n, step.Kernels())
		}
		near(t, "the total", total.Min(), 0, 120)
	})
}

// Pack copies tensors that lie apart and not ones that lie together, so a recording of the one is not of the other.
func TestInputsThatComeToShareMemoryGetTheirOwnRecording(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		a, b := tensor.Zeros(4).Eval(), tensor.Zeros(4).Eval()
		step := tensor.Capture(func(...*T) []*T {
			tensor.Pack(a, b).Add(1).Unpack(a, b)
			return nil
		})
		for run := range 15 {
			if run < 5 {
				a.Set(a.Mul(2))
			}
			step.Run()
		}
		if got := a.Add(b).At(0); got != 41+15 {
			t.Errorf("the total is %v, want 56", got)
		}
	})
}
