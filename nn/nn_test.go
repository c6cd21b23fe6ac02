package nn_test

import (
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/dataset"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

var near = ondevice.Near

func TestCrossEntropyOfExtremeLogits(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		logits := tensor.New([]float32{-431, 279, 427, float32(math.Inf(-1))}, 1, 4).RequireGrad()
		loss := nn.CrossEntropy(logits, tensor.New([]int32{0}))
		loss.Backward()
		near(t, "loss", loss, 0, 858)
		near(t, "gradient", logits.Grad(), 0, -1, 0, 1, 0)
		smoothed, small, label := nn.CrossEntropyLoss{Smoothing: 0.1}, tensor.New([]float32{1.125, 0.25, -0.5}, 1, 3), tensor.New([]int32{0})
		near(t, "smoothed, with an offset", smoothed.Of(small.Add(1e6), label), 1e-6, smoothed.Of(small, label).Item())
		if got := nn.Accuracy(tensor.New([][]float64{{math.NaN(), 0}, {1, 0}}), tensor.New([]int{0, 0})); got != 0.5 {
			t.Errorf("accuracy with a NaN is %v", got)
		}
	})
}

func TestDigitsAreLearnt(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		tensor.Seed(2)
		train, test := dataset.SplitDigits()
		net := nn.MLP(64, 64, 10)
		opt := nn.NewAdam(net.Parameters(), 0.01)
		const batch = 120
		for step := range 165 {
			at := step % 12 * batch
			x, y := train.Images.Slice(0, at, min(at+batch, 1438)), train.Labels.Slice(0, at, min(at+batch, 1438))
			nn.CrossEntropy(net.Forward(x), y).Backward()
			opt.Step()
		}
		if accuracy := nn.Accuracy(net.Forward(test.Images), test.Labels); !(accuracy > 0.95) {
			t.Errorf("held-out accuracy %v", accuracy)
		}
	})
}

func TestMisuse(t *testing.T) {
	logits := tensor.Zeros(2, 3)
	for want, misuse := range map[string]func(){
		"index 3 is outside":         func() { nn.CrossEntropy(logits, tensor.New([]int{1, 3})) },
		"labels run from -1":         func() { nn.Accuracy(logits, tensor.New([]int{-1, 0})) },
		"must be integers":           func() { nn.CrossEntropy(logits, tensor.Zeros(2)) },
		"logits [2 3] and labels [3": func() { nn.CrossEntropy(logits, tensor.Arange(3)) },
		"shapes [2 1] and [2]":       func() { nn.MSE(tensor.Zeros(2, 1), tensor.Zeros(2)) },
		"call Backward":              func() { nn.NewSGD(nn.MLP(1, 1).Parameters(), 1).Step() },
		"not a parameter":            func() { nn.NewAdam([]*tensor.Tensor{logits}, 1) },
		"at least those":             func() { nn.MLP(3) },
	} {
		if err := tensor.Catch(misuse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
