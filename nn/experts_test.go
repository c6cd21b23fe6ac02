package nn_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

func TestExpertsMatchPyTorch(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for k := 1; k <= 2; k++ {
			e := nn.NewExperts(8, k, nn.NewLinear(8, 3), nn.NewLinear(8, 3), nn.NewLinear(8, 3), nn.NewLinear(8, 3))
			matchPyTorch(t, fmt.Sprint("top", k), nn.Named(e), func(x *tensor.Tensor) (_, _ *tensor.Tensor) {
				y, routing := e.Mix(x)
				return y, routing.Balance
			})
		}
	})
}

// tally is an expert that counts the tokens that it is given.
type tally struct {
	nn.Layer
	tokens *int
}

func (e tally) Forward(x *tensor.Tensor) *tensor.Tensor {
	*e.tokens += x.Dim(0)
	return e.Layer.Forward(x)
}

func TestOnlyTheChosenExpertsRun(t *testing.T) {
	tensor.Seed(1)
	seen := make([]int, 8)
	var layers []nn.Layer
	for i := range seen {
		layers = append(layers, tally{nn.NewLinear(4, 5), &seen[i]})
	}
	e := nn.NewExperts(4, 2, layers...)
	y, routing := e.Mix(tensor.Randn(3, 4).As(tensor.BFloat16))
	if !slices.Equal(seen, routing.Counts) || tensor.New(seen).Sum().Item() != 6 || y.DType() != tensor.BFloat16 {
		t.Errorf("the experts saw %v tokens and gave %v; the routing says %v", seen, y.DType(), routing.Counts)
	}
	y.Sum().Backward()
	for i, l := range layers {
		if hasGradient := l.Parameters()[0].Grad() != nil; hasGradient != (seen[i] > 0) {
			t.Errorf("expert %d saw %d tokens; has a gradient: %v", i, seen[i], hasGradient)
		}
	}
	if shape := e.Forward(tensor.Zeros(2, 0, 4)).Shape(); !slices.Equal(shape, []int{2, 0, 5}) {
		t.Errorf("no tokens gave shape %v", shape)
	}
}

func TestBalanceUndoesACollapse(t *testing.T) {
	tensor.Seed(1)
	e := nn.NewExperts(4, 1, nn.ReLU(), nn.ReLU(), nn.ReLU(), nn.ReLU())
	e.Gate.Weight.Set(e.Gate.Weight.Add(tensor.New([]float32{0.5, 0, 0, 0})))
	x := tensor.Rand(400, 4).Eval()
	if counts := e.Route(x).Counts; counts[0] != 400 {
		t.Fatalf("the gate starts with %v", counts)
	}
	optimiser := nn.NewSGD(e.Parameters(), 0.02)
	for range 400 {
		e.Route(x).Balance.Backward()
		optimiser.Step()
	}
	if counts := e.Route(x).Counts; slices.Min(counts) < 70 {
		t.Errorf("the gate ends with %v", counts)
	}
}
