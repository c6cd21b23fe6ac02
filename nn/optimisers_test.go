package nn_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

type maker = func(p []*tensor.Tensor) nn.Optimiser

func sgdWith(change func(o *nn.SGD)) maker {
	return func(p []*tensor.Tensor) nn.Optimiser { o := nn.NewSGD(p, 0.1); change(o); return o }
}

func TestOptimisersMatchPyTorch(t *testing.T) {
	var want map[string][]float64
	text, err := os.ReadFile("testdata/optimisers.json")
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]maker{
		"SGD":                 sgdWith(func(*nn.SGD) {}),
		"momentum":            sgdWith(func(o *nn.SGD) { o.Momentum = 0.9 }),
		"Nesterov with decay": sgdWith(func(o *nn.SGD) { o.Momentum, o.Nesterov, o.WeightDecay = 0.9, true, 0.2 }),
		"clipped norm":        sgdWith(func(o *nn.SGD) { o.ClipNorm = 1.6 }),
		"clipped value":       sgdWith(func(o *nn.SGD) { o.ClipValue = 0.3 }),
		"warm-up and cosine":  sgdWith(func(o *nn.SGD) { o.Schedule = nn.Warmup(3, nn.Cosine(6, 0.1)) }),
		"linear decay":        sgdWith(func(o *nn.SGD) { o.Schedule = nn.LinearDecay(5, 0.2) }),
		"step decay":          sgdWith(func(o *nn.SGD) { o.Schedule = nn.StepDecay(3, 0.5) }),
		"Adam":                func(p []*tensor.Tensor) nn.Optimiser { return nn.NewAdam(p, 0.1) },
		"AdamW":               func(p []*tensor.Tensor) nn.Optimiser { return nn.NewAdamW(p, 0.1) },
		"Adam with decay": func(p []*tensor.Tensor) nn.Optimiser {
			o := nn.NewAdam(p, 0.1)
			o.Beta1, o.Beta2, o.Epsilon, o.WeightDecay = 0, 0.95, 1e-3, 0.2
			return o
		},
		"AdamW but for the bias": func(p []*tensor.Tensor) nn.Optimiser {
			o := nn.NewAdamW(p, 0.1)
			o.NoDecay(p[1])
			return o
		},
	}
	ondevice.Each(t, func(t *testing.T) {
		for name, optimiser := range cases {
			w, bias, gain := tensor.New([][]float64{{1, -2, 0.5}, {0, 3, -1}}), tensor.New([]float64{0.5, 0, -0.25}), tensor.New([]float64{2, -1, 1})
			params := []*tensor.Tensor{w.RequireGrad(), bias.RequireGrad(), gain.RequireGrad(), w} // a shared weight moves once
			o := optimiser(params)
			for step := range 8 {
				logits := w.Add(bias)
				if step%2 == 1 {
					logits = logits.Mul(gain)
				}
				nn.CrossEntropy(logits, tensor.New([]int{1, 2})).Backward()
				if o.Step(); step == 4 { // and a new optimiser carries on from the state
					state := o.State()
					if o = optimiser(params); o.SetState(state) != nil {
						t.Fatal(o.SetState(state))
					}
				}
			}
			near(t, name, tensor.Pack(w, bias, gain), 1e-13, want[name]...)
		}
	})
}

func TestAnUpdateIsTwoKernels(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		net := nn.MLP(5, 4, 4, 4, 3)
		o, d := nn.NewAdamW(net.Parameters(), 0.1), tensor.DefaultDevice()
		for step := range 3 {
			net.Forward(tensor.Randn(2, 5)).Sum().Backward()
			before := d.Launches()
			if o.Step(); step > 0 && d.Launches() != before+2 {
				t.Errorf("step %d launched %d kernels", step, d.Launches()-before)
			}
		}
	})
}

func TestSmallStepsAddUpInSixteenBits(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		w := tensor.Of(tensor.BFloat16).Ones(2).RequireGrad()
		o := nn.NewSGD([]*tensor.Tensor{w}, 1.0/1024) // a quarter of the gap below 1
		steps := func(n int) {
			for range n {
				w.Sum().Backward()
				o.Step()
			}
		}
		steps(16)
		near(t, "after 16 steps", w, 0, 1-1.0/64, 1-1.0/64)
		w.Set(tensor.Like(w).Full(0.75, 2))
		steps(4)
		near(t, "after Set and 4 more", w, 0, 0.75-1.0/256, 0.75-1.0/256)
	})
}

func TestAScaledStepThatOverflowsIsSkipped(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		train := func(factors ...float64) (*tensor.Tensor, *nn.Adam) {
			w := tensor.New([]float32{1, -2, 3}).RequireGrad()
			o := nn.NewAdamW([]*tensor.Tensor{w}, 0.1)
			o.ClipNorm = 1
			for _, factor := range factors {
				if w.Pow(2).Sum().Mul(factor).Backward(); factor == 1 {
					o.Step()
				} else if finite := o.StepScaled(tensor.Full(64)).Item() == 1; finite != (factor == 64) {
					t.Errorf("with a factor of %v, finite is %v", factor, finite)
				}
			}
			return w, o
		}
		want, plain := train(1, 1, 1)
		got, scaled := train(math.Inf(1), 64, math.NaN(), 64, 64)
		near(t, "the parameter", got, 1e-6, want.Float64s()...)
		near(t, "the norm", scaled.GradNorm(), 1e-6, plain.GradNorm().Item())
		_, once := train(1)
		near(t, "the first norm", once.GradNorm(), 1e-6, 2*math.Sqrt(14))
	})
}

func TestAStateThatDoesNotFitChangesNothing(t *testing.T) {
	w := tensor.On(tensor.CPU).Ones(3).RequireGrad()
	o := nn.NewAdam([]*tensor.Tensor{w}, 0.1)
	w.Sum().Backward()
	o.Step()
	for reason, spoil := range map[string]func(s map[string]*tensor.Tensor){
		`lacks "0.square"`:        func(s map[string]*tensor.Tensor) { delete(s, "0.square") },
		`no use for "0.velocity"`: func(s map[string]*tensor.Tensor) { s["0.velocity"] = w },
		"for another model":       func(s map[string]*tensor.Tensor) { s["0.square"] = tensor.Like(w).Ones(4) },
		"-1 steps":                func(s map[string]*tensor.Tensor) { s["steps"] = tensor.New(-1) },
	} {
		before := o.State()
		state := maps.Clone(before)
		state["rate"], state["0.mean"] = tensor.New(7.0), tensor.Like(w).Zeros(3)
		if spoil(state); o.SetState(state) == nil || !strings.Contains(o.SetState(state).Error(), reason) {
			t.Errorf("the error is %v, want one with %q", o.SetState(state), reason)
		}
		if !maps.EqualFunc(before, o.State(), sameBits) {
			t.Errorf("%s: the state changed", reason)
		}
	}
}

func sameBits(a, b *tensor.Tensor) bool {
	return a.IsNaN().Any().Item() == 0 && bytes.Equal(a.Bytes(), b.Bytes())
}
