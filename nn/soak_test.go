package nn_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// learner returns a step, with dropout, clipping and a schedule, whose numbers depend on the seed alone.
func learner(seed int64, captured bool, inputs, width, batch int) func() *tensor.Tensor {
	random := tensor.Of(tensor.Float32).From(tensor.NewGenerator(seed))
	net := nn.MLP(inputs, width, 4)
	for _, p := range net.Parameters() {
		p.Set(random.Randn(p.Shape()...).Mul(0.05))
	}
	o := nn.NewAdamW(net.Parameters(), 0.01)
	o.ClipNorm, o.Schedule = 1, nn.Cosine(1000, 0.1)
	loss := func(x, y *tensor.Tensor) *tensor.Tensor {
		return nn.CrossEntropy(net.Forward(tensor.Where(random.Rand(x.Shape()...).Lt(0.01), 0, x)), y)
	}
	trainer := nn.NewTrainer(o, loss)
	return func() *tensor.Tensor {
		x := random.Randn(batch, inputs).Eval()
		y := x.Slice(1, 0, 4).ArgMax(1)
		if captured {
			return trainer.Step(x, y)
		}
		l := loss(x, y)
		l.Backward()
		o.Step()
		return l.Detach()
	}
}

func TestSoakTrainingInFlatMemory(t *testing.T) {
	for name, captured := range map[string]bool{"plain": false, "captured": true} {
		t.Run(name, func(t *testing.T) {
			ondevice.Each(t, func(t *testing.T) {
				d, steps := tensor.DefaultDevice(), need.Soak(2000, 100_000)
				switch d {
				case tensor.Sim:
					steps = need.Soak(1000, 10_000)
					for range 5000 { // fills its list of freed buffers, which would look like a leak until then
						tensor.Empty(1)
					}
				case tensor.CUDA:
					steps = 100_000 // its cache takes a third of them to fill, and they take only seconds
				}
				step := learner(1, captured, sized(8, 784), sized(8, 256), sized(16, 256))
				var heap, live, held, goroutines []int
				var loss *tensor.Tensor
				for range 10 {
					for range steps / 10 {
						loss = step()
					}
					d.Synchronize()
					m := d.Memory()
					heap, goroutines = append(heap, tensor.CPU.Memory().Live), append(goroutines, runtime.NumGoroutine())
					live, held = append(live, m.Live), append(held, m.Peak)
				}
				t.Logf("%d steps, by tenths\nhost heap %v\ndevice, live %v\ndevice, peak %v", steps, heap, live, held)
				// A leak of a few words a step would pass these at full size. The first tenths fill caches.
				flat := func(what string, sizes []int, slack int) {
					if slices.Min(sizes[7:]) > slices.Max(sizes[2:5])+slack {
						t.Errorf("%s grew: %v", what, sizes)
					}
				}
				flat("the host's heap", heap, 128<<10)
				flat("the number of goroutines", goroutines, 0)
				if d != tensor.CPU {
					flat("live device memory", live, 0)
					flat("the device's peak", held, max(held[4]/4, 64<<20))
				}
				if l := loss.Item(); !(l < 1) {
					t.Errorf("the last loss is %v", l)
				}
			})
		})
	}
}

// Run this one with -race too.
func TestSoakGoroutinesShareADevice(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		const goroutines = 32
		d, steps := tensor.DefaultDevice(), need.Soak(30, 250)
		if d == tensor.Sim {
			steps = need.Soak(6, 100)
		}
		// Each trains a network of its own, half of them captured, and must end where it would have alone.
		train := func(i int, between func()) (loss *tensor.Tensor) {
			step := learner(int64(i%4), i/4%2 == 1, 8, 8, 16)
			for range steps {
				loss = step()
				between()
			}
			return loss
		}
		var want [4]*tensor.Tensor
		for i := range want {
			want[i] = train(i, func() {})
		}
		// They also share a pending expression, a parameter, and a captured step whose state they read as it runs.
		pending, w, count := tensor.Arange(64).Mul(2), tensor.Ones(64).RequireGrad(), tensor.Zeros(64)
		counter := tensor.Capture(func(...*tensor.Tensor) []*tensor.Tensor { count.Set(count.Add(1)); return nil })
		var all sync.WaitGroup
		for i := range goroutines {
			all.Go(func() {
				err := tensor.Catch(func() {
					got := train(i, func() {
						earlier := count.Detach()
						was := earlier.At(0)
						counter.Run()
						w.Mul(pending).Sum().Backward()
						near(t, "a count that was kept", earlier, 0, slices.Repeat([]float64{was}, 64)...)
					})
					if d.Memory(); !sameBits(got, want[i%4]) {
						t.Errorf("goroutine %d ended with a loss of %v, and alone with %v", i, got, want[i%4])
					}
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		near(t, "the count", count.Min(), 0, float64(goroutines*steps))
		near(t, "the shared gradient", w.Grad(), 0, pending.Mul(goroutines*steps).Float64s()...)
	})
}
