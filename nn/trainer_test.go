package nn_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// A card gets sizes at which its own kernels, with tensor maps and clusters, are chosen.
func sized(small, large int) int {
	if tensor.DefaultDevice() == tensor.CUDA {
		return large
	}
	return small
}

func TestATrainerIsThePlainLoop(t *testing.T) {
	transformer := func(d tensor.DType) func() (nn.Layer, func() (x, y *tensor.Tensor)) {
		return func() (nn.Layer, func() (x, y *tensor.Tensor)) {
			config := nn.TransformerConfig{Symbols: 16, Length: sized(4, 256), Width: sized(8, 384), Heads: sized(2, 6), Layers: sized(1, 2), Dropout: 0.1, DType: d}
			return nn.NewTransformer(config), nn.NewWindows(sized(2, 16), config.Length, 1, tensor.RandInt(0, 16, 1000).Eval()).Next
		}
	}
	for name, model := range map[string]func() (nn.Layer, func() (x, y *tensor.Tensor)){
		"MLP": func() (nn.Layer, func() (x, y *tensor.Tensor)) {
			inputs, width, batch := sized(6, 784), sized(8, 256), sized(5, 256)
			return nn.Sequential{nn.NewLinear(inputs, width), nn.ReLU(), nn.NewDropout(0.2), nn.NewLinear(width, 10)},
				func() (x, y *tensor.Tensor) { return tensor.Randn(batch, inputs), tensor.RandInt(0, 10, batch) }
		},
		"transformer":             transformer(tensor.Float32),
		"transformer in bfloat16": transformer(tensor.BFloat16),
	} {
		train := func(t *testing.T, captured bool) (kept []*tensor.Tensor) {
			t.Helper()
			tensor.Seed(1)
			net, next := model()
			o := nn.NewAdamW(net.Parameters(), 0.01)
			o.ClipNorm, o.Schedule = 0.5, nn.Warmup(5, nn.Cosine(30, 0.1))
			o.NoDecay(net.Parameters()[1])
			loss := func(x, y *tensor.Tensor) *tensor.Tensor { return nn.CrossEntropy(net.Forward(x), y) }
			trainer := nn.NewTrainer(o, loss)
			var saved map[string]*tensor.Tensor
			for step := range 24 {
				if captured {
					kept = append(kept, trainer.Step(next()))
				} else {
					kept = append(kept, loss(next()))
					kept[len(kept)-1].Backward()
					o.Step()
				}
				switch step {
				case 6:
					o.Rate, saved = 0.02, o.State()
					kept = append(kept, net.Parameters()[0].Detach(), o.GradNorm())
				case 15:
					if err := o.SetState(saved); err != nil {
						t.Fatal(err)
					}
				case 19:
					o.WeightDecay = 0.3
				}
			}
			if captured && tensor.DefaultDevice() != tensor.CPU && trainer.Replays() < 14 {
				t.Errorf("%d of 24 steps were replays", trainer.Replays())
			}
			return append(kept, net.Parameters()...)
		}
		t.Run(name, func(t *testing.T) {
			ondevice.Each(t, func(t *testing.T) {
				if want, got := train(t, false), train(t, true); !slices.EqualFunc(want, got, sameBits) {
					t.Errorf("the losses are\n%v\nwant\n%v", tensor.Pack(got[:7]...), tensor.Pack(want[:7]...))
				}
			})
		})
	}
}

// halving is an optimiser of the user's own, with a setting that it does not declare.
type halving struct {
	*nn.Adam
	decay *float64
}

func (h halving) Step() {
	h.WeightDecay = *h.decay
	h.Rate /= 2
	h.Adam.Step()
	h.Rate *= 2
}

func TestATrainerFollowsItsOptimiserOrRefuses(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			wrapped, inside, refused bool
		}{"assigned over": {}, "changed by the loss": {inside: true, refused: true}, "the user's own": {wrapped: true, refused: true}} {
			train := func(captured bool) (weights []*tensor.Tensor, err error) {
				tensor.Seed(1)
				net, decay := nn.NewLinear(3, 2), 0.0
				adam := nn.NewAdam(net.Parameters(), 0.1)
				var o nn.Optimiser = adam
				if c.wrapped {
					o = halving{adam, &decay}
				}
				loss := func(x, y *tensor.Tensor) *tensor.Tensor {
					if c.inside {
						adam.WeightDecay = decay
					}
					return nn.MSE(net.Forward(x), y)
				}
				step := func(x, y *tensor.Tensor) *tensor.Tensor { loss(x, y).Backward(); o.Step(); return nil }
				if captured {
					step = nn.NewTrainer(o, loss).Step
				}
				err = tensor.Catch(func() {
					for run := range 16 {
						if run == 10 && c.refused {
							decay = 0.5
						} else if run == 10 {
							*adam = *nn.NewAdam(net.Parameters(), 0.1)
						}
						step(tensor.Randn(4, 3), tensor.Randn(4, 2))
						weights = append(weights, net.Weight.Detach())
					}
				})
				return weights, err
			}
			want, _ := train(false)
			got, err := train(true)
			if c.refused {
				want = want[:10]
			}
			if errors.Is(err, tensor.ErrNotReplayable) != c.refused || !slices.EqualFunc(got, want, sameBits) {
				t.Errorf("%s: %d steps, of which some may be wrong, and %v", name, len(got), err)
			}
		}
	})
}

func TestARefusedStepLeavesItsOptimiserWhole(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		a, b, frozen := nn.NewLinear(3, 3), nn.NewLinear(3, 2), true
		o, scaler := nn.NewAdam(nn.Sequential{a, b}.Parameters(), 0.1), nn.NewLossScaler(4)
		step := tensor.Capture(func(in ...*tensor.Tensor) []*tensor.Tensor {
			h := a.Forward(in[0])
			if frozen {
				h = h.Detach()
			}
			scaler.Backward(b.Forward(h).Pow(2).Sum())
			scaler.Step(o)
			return nil
		})
		for run := range 24 {
			frozen = run < 20
			if err := tensor.Catch(func() { step.Run(tensor.Randn(4, 3)) }); errors.Is(err, tensor.ErrNotReplayable) != (run == 20) {
				t.Fatalf("run %d gave %v", run, err)
			}
		}
		if steps := o.State()["steps"].Item(); steps != 23 {
			t.Errorf("%v steps were counted, and 23 taken", steps)
		}
	})
}

func TestACapturedStepScalesItsLoss(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		train := func(captured bool) (*tensor.Tensor, int) {
			tensor.Seed(1)
			net, scaler := nn.Sequential{nn.Cast(tensor.Float16), nn.NewLinear(4, 3)}, nn.NewLossScaler(65536)
			o := nn.NewAdam(net.Parameters(), 0.01)
			scaler.Interval = 2
			step := func(in ...*tensor.Tensor) []*tensor.Tensor {
				scaler.Backward(nn.CrossEntropy(net.Forward(in[0]), in[1]))
				scaler.Step(o)
				return nil
			}
			if captured {
				step = tensor.Capture(step).Run
			}
			for range 24 {
				step(tensor.Randn(5, 4).Mul(4), tensor.RandInt(0, 3, 5))
			}
			return tensor.Pack(net.Parameters()...), scaler.Skipped()
		}
		want, skipped := train(false)
		if got, n := train(true); !sameBits(got, want) || n != skipped || n < 3 || n > 20 {
			t.Errorf("%d steps were skipped, giving\n%v\nwant %d and\n%v", n, got, skipped, want)
		}
	})
}
