package tensor_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

func either[V any](changed bool, usual, other V) V {
	if changed {
		return other
	}
	return usual
}

// world is what lasts from one run of a changing step to the next.
type world struct {
	w, v, table, a, b *T
	descent, other    nn.Optimiser
}

func newWorld() *world {
	tensor.Seed(1)
	o := &world{w: tensor.Randn(4, 8).RequireGrad(), v: tensor.Randn(8).RequireGrad(), table: tensor.Randn(64).Eval(), a: tensor.Zeros(4, 8), b: tensor.Zeros(4, 8)}
	o.descent, o.other = nn.NewSGD([]*T{o.w, o.v}, 0.1), nn.NewAdam([]*T{o.w, o.v}, 0.2)
	return o
}

func (o *world) state(result *T) []byte { return tensor.Pack(result, o.w, o.v, o.a, o.b).Bytes() }

// learn takes a step on a loss that is a function of a product.
func (o *world) learn(x *T, opt nn.Optimiser, f func(h *T) *T) *T {
	loss := f(x.Mul(o.w)).Mul(o.v).Sum()
	loss.Backward()
	if opt != nil {
		opt.Step()
	}
	return loss
}

// changes is the ways in which a step's Go code can come to ask for other work, each with a part of its refusal.
var changes = map[string]struct {
	reason string
	step   func(o *world, x *T, changed bool) *T
}{
	"a number":  {"a Go number", func(_ *world, x *T, c bool) *T { return x.Mul(either(c, 2, 2.5)) }},
	"an op":     {"other ops", func(_ *world, x *T, c bool) *T { return either(c, x.Sin, x.Cos)() }},
	"an axis":   {"other ops", func(_ *world, x *T, c bool) *T { return x.Sum(either(c, 0, 1)) }},
	"a view":    {"", func(_ *world, x *T, c bool) *T { return x.Slice(0, either(c, 0, 2), either(c, 2, 4)) }},
	"Go data":   {"Go data", func(_ *world, x *T, c bool) *T { return x.Add(tensor.New([]float32{either[float32](c, 1, 2)})) }},
	"a tensor":  {"another tensor", func(o *world, x *T, c bool) *T { return x.Add(o.table.Slice(0, either(c, 0, 8), either(c, 8, 16))) }},
	"an order":  {"", func(o *world, x *T, c bool) *T { w := o.w.Detach(); return either(c, x, w).MatMul(either(c, w, x).T()) }},
	"a draw":    {"other ops", func(_ *world, x *T, c bool) *T { return x.Add(either(c, tensor.Rand, tensor.Randn)(8)) }},
	"a window":  {"", func(_ *world, x *T, c bool) *T { return x.RollingSum(either(c, 2, 3), 1) }},
	"a softmax": {"", func(_ *world, x *T, c bool) *T { return either(c, x.Softmax, x.LogSoftmax)(-1) }},
	"smoothing": {"a Go number", func(_ *world, x *T, c bool) *T { return x.CrossEntropy(x.ArgMax(1), nil, either(c, 0.1, 0.2)) }},
	"a range": {"a Go number", func(_ *world, x *T, c bool) *T {
		return x.ArgMax(1).InRange("Mine", either(c, 8, 9)).As(tensor.Float32)
	}},
	"a read": {"reads a tensor's elements", func(_ *world, x *T, c bool) *T {
		if c {
			_ = x.String()
		}
		return x.Neg()
	}},
	"a device": {"on both", func(_ *world, x *T, c bool) *T {
		if c {
			tensor.On(tensor.CPU).Ones(1).Eval()
		}
		return x.Neg()
	}},
	"what is Set": {"another tensor", func(o *world, x *T, c bool) *T {
		sum := o.a.Add(o.b).Add(x)
		either(c, o.a, o.b).Set(sum)
		return sum
	}},
	"what is frozen": {"", func(o *world, x *T, c bool) *T {
		return o.learn(x, o.descent, func(h *T) *T { return either(c, h, h.Detach()) })
	}},
	"a rule": {"a Go number", func(o *world, x *T, c bool) *T {
		reversed := tensor.Op{
			Forward:  func(in []*T) (*T, error) { return in[0], nil },
			Backward: func(g *T, _ []*T, _ *T) ([]*T, error) { return []*T{g.Mul(either(c, -1, -2))}, nil },
		}
		return o.learn(x, o.descent, func(h *T) *T { return reversed.Apply(h) })
	}},
	"what a scan freezes": {"", func(o *world, x *T, c bool) *T {
		return o.learn(x, o.descent, func(h *T) *T {
			return tensor.Scan(3, []*T{h}, func(_ tensor.Step, s []*T) []*T { return []*T{s[0].Tanh().Add(either(c, s[0], s[0].Detach()))} })[0]
		})
	}},
	"one of two uses": {"", func(o *world, x *T, c bool) *T {
		return o.learn(x, o.descent, func(h *T) *T { return h.Tanh().Add(either(c, h, h.Detach())) })
	}},
	"a dropped gradient": {"", func(o *world, x *T, c bool) *T {
		loss := o.learn(x, nil, (*T).Tanh)
		if c {
			o.w.ZeroGrad()
		}
		o.descent.Step()
		return loss
	}},
	"which weights are read": {"another tensor", func(o *world, x *T, c bool) *T {
		before := o.w.Detach()
		o.learn(x, o.descent, (*T).Tanh)
		return either(c, before, o.w.Detach()).Neg()
	}},
	"the optimiser":    {"", func(o *world, x *T, c bool) *T { return o.learn(x, either(c, o.descent, o.other), (*T).Tanh) }},
	"whether it steps": {"", func(o *world, x *T, c bool) *T { return o.learn(x, either(c, o.descent, nil), (*T).Tanh) }},
}

// Whenever the change comes, and whether or not it lasts, a step gives the plain loop's bits until it is refused.
func TestALateChangeIsRefusedAtThatRun(t *testing.T) {
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			ondevice.GPUs(t, func(t *testing.T) {
				for _, at := range []int{5, 6, 7, 23} {
					var want [][]byte
					for o := newWorld(); len(want) < at; {
						want = append(want, o.state(change.step(o, tensor.Randn(4, 8).Eval(), false)))
					}
					o, changed := newWorld(), false
					step := tensor.Capture(func(in ...*T) []*T { return []*T{change.step(o, in[0], changed)} })
					var last *T
					for run := range at {
						if last = step.Run(tensor.Randn(4, 8))[0]; !bytes.Equal(o.state(last), want[run]) {
							t.Fatalf("run %d is not the plain loop's", run)
						}
					}
					changed = true
					err := tensor.Catch(func() { step.Run(tensor.Randn(4, 8)) })
					if !errors.Is(err, tensor.ErrNotReplayable) || !strings.Contains(err.Error(), change.reason) || step.Replays() != at-4 {
						t.Fatalf("a change at run %d, after %d replays, gave %v; want a refusal with %q", at, step.Replays(), err, change.reason)
					}
					if !bytes.Equal(o.state(last), want[at-1]) || o.w.Grad() != nil {
						t.Fatalf("the refused run %d changed a tensor", at)
					}
				}
			})
		})
	}
}

func TestAChangeAtTheFirstReplayIsRefusedByTheSixthRun(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		unreplayable(t, "may have missed", 5, func(i int, x *T) *T { return x.Mul(either(i >= 3, 2, 3)) })
		unreplayable(t, "may have missed", 6, func(i int, x *T) *T { return x.Mul(either(i == 3, 2, 3)) })
		unreplayable(t, "done as written", 5, func(i int, x *T) *T { return x.Mul(either(i == 4, 2, 3)) })
	})
}

func TestARefusedStepCanGoOn(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		total, by := tensor.Zeros(), 1
		step := tensor.Capture(func(...*T) []*T { total.Set(total.Add(by)); return nil })
		refusals := 0
		for run := range 21 {
			by = either(run >= 10, 1, 100)
			if tensor.Catch(func() { step.Run() }) != nil {
				refusals++
			}
		}
		if near(t, "the total", total, 0, 1010); refusals != 1 || step.Replays() < 12 {
			t.Errorf("%d refusals and %d replays", refusals, step.Replays())
		}
	})
}

func TestARefusalSpoilsNoCache(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for _, finish := range []func(*T) *T{(*T).Eval, (*T).Neg} {
			var mask *T
			step := tensor.Capture(func(in ...*T) []*T {
				if mask == nil {
					mask = finish(tensor.Ones(3, 3).Tril(0))
				}
				return []*T{in[0].Mul(mask).Abs().Sum()}
			})
			for run := range 16 {
				if run == 8 {
					mask = nil
				}
				err := tensor.Catch(func() { near(t, "the sum", step.Run(tensor.Ones(3, 3))[0], 0, 6) })
				if errors.Is(err, tensor.ErrNotReplayable) != (run == 8) {
					t.Fatalf("run %d gave %v", run, err)
				}
			}
		}
	})
}

func TestATensorThatIsSetDuringARehearsalIsNoChange(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		scale, meddle := tensor.Ones().Eval(), false
		step := tensor.Capture(func(in ...*T) []*T {
			var other sync.WaitGroup
			if meddle {
				other.Go(func() { scale.Set(tensor.Full(2)) })
			}
			other.Wait()
			return []*T{in[0].Mul(scale)}
		})
		for run := range 10 {
			meddle = run == 8
			near(t, "the product", step.Run(tensor.Ones())[0], 0, either(run > 8, 1.0, 2))
		}
	})
}

func TestGradientsFlowThroughAViewMadeOutsideTheStep(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 10, func(wrap func(stepFunc) stepFunc) []*T {
			w := tensor.Randn(4, 4).RequireGrad()
			opt, same := nn.NewSGD([]*T{w}, 0.1), tensor.Op{
				Forward:  func(in []*T) (*T, error) { return in[0], nil },
				Backward: func(g *T, _ []*T, _ *T) ([]*T, error) { return []*T{g}, nil },
			}
			var turned *T
			step := wrap(func(in ...*T) []*T {
				same.Apply(in[0].MatMul(turned)).Tanh().Sum().Backward()
				opt.Step()
				return nil
			})
			for range 16 {
				turned = w.T()
				step(tensor.Randn(2, 4))
			}
			return []*T{w}
		})
	})
}

func TestEachRunCallsTheStepOnce(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 12, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			calls := 0.0
			step := wrap(func(in ...*T) []*T {
				calls++
				defer func() { calls *= 0.9 }() // Varying must have read it by then
				return []*T{in[0].Mul(tensor.Varying(func() float64 { return calls }))}
			})
			for range 16 {
				kept = append(kept, step(tensor.Randn(6))...)
			}
			return kept
		})
	})
}

// Each run has other handles here, to what a replay finds for itself.
func TestWhatIsMadeAfreshOutsideTheStepIsNoChange(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		twice(t, 12, func(wrap func(stepFunc) stepFunc) (kept []*T) {
			w, table := tensor.Randn(4, 4).Eval(), tensor.Randn(8).Eval()
			var turned, pending *T
			step := wrap(func(in ...*T) []*T {
				w.Set(w.Add(turned).Mul(pending).Add(in[0]))
				return []*T{w.Detach()}
			})
			for range 16 {
				turned, pending = w.T(), table.Slice(0, 4, 8).Tanh()
				kept = append(kept, step(tensor.Randn(4))...)
			}
			return kept
		})
	})
}

func TestARehearsalLaunchesAndStoresNothing(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		o, x, d := newWorld(), tensor.Randn(4, 8).Eval(), tensor.DefaultDevice()
		step := tensor.Capture(func(in ...*T) []*T { return []*T{o.learn(in[0], o.descent, (*T).Tanh)} })
		for range 8 {
			step.Run(x)
		}
		launches, allocated := d.Launches(), tensor.Allocated()
		if tensor.Rehearse(step, x); d.Launches() != launches || tensor.Allocated() != allocated {
			t.Errorf("%d launches and %d bytes", d.Launches()-launches, tensor.Allocated()-allocated)
		}
	})
}

// BenchmarkRehearsal times the host's work before each replay, which does not depend on the sizes or the device.
func BenchmarkRehearsal(b *testing.B) {
	before := tensor.DefaultDevice()
	need.Tool(b, tensor.SetDefaultDevice(tensor.Sim))
	defer func() { need.Tool(b, tensor.SetDefaultDevice(before)) }()
	symbols := tensor.On(tensor.CPU).RandInt(0, 10, 2, 4).To(tensor.Sim)
	for name, c := range map[string]struct {
		net  nn.Layer
		x, y *T
	}{
		"MLP":         {nn.MLP(8, 8, 8, 10), tensor.Randn(8, 8).Eval(), symbols.Flatten()},
		"transformer": {nn.NewTransformer(nn.TransformerConfig{Symbols: 10, Length: 4, Width: 16, Heads: 2, Layers: 6, DType: tensor.BFloat16}), symbols, symbols},
	} {
		b.Run(name, func(b *testing.B) {
			trainer := nn.NewTrainer(nn.NewAdamW(c.net.Parameters(), 0.01), func(x, y *T) *T { return nn.CrossEntropy(c.net.Forward(x), y) })
			for range 6 {
				trainer.Step(c.x, c.y)
			}
			b.ReportAllocs()
			for b.Loop() {
				tensor.Rehearse(trainer.Captured, c.x, c.y)
			}
		})
	}
}
