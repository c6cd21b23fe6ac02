package nn_test

import (
	"fmt"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

func ExampleSelfAttention_Extend() {
	layer := nn.NewSelfAttention(64, 4, nn.Heads{Causal: true})
	x := tensor.Randn(1, 10, 64).Inference()

	var cache nn.Cache
	layer.Extend(x.Slice(1, 0, 9), &cache)          // the prompt
	last := layer.Extend(x.Slice(1, 9, 10), &cache) // one more token
	fmt.Println(last.AllClose(layer.Forward(x).Slice(1, 9, 10), 1e-4, 1e-4), cache.Held().Shape())
	// Output: true [1 8 10 16]
}

func ExampleLatentAttention() {
	layer := nn.NewLatentAttention(64, 4, 16)
	var cache nn.Cache
	y := layer.Extend(tensor.Randn(1, 10, 64).Inference(), &cache)
	fmt.Println(y.Shape(), cache.Held().Shape())
	// Output: [1 10 64] [1 1 10 16]
}

func ExampleExperts() {
	var experts []nn.Layer
	for _, weight := range [][]float32{{2, 0, 0, 2}, {1, 1, 1, -1}, {0.5, 0, 0, 0.5}, {1, 0, 0, 1}} {
		experts = append(experts, &nn.Linear{Weight: tensor.New(weight, 2, 2)})
	}
	mixture := nn.NewExperts(2, 2, experts...)
	mixture.Gate.Weight.Set(tensor.New([][]float32{{1, 0, -1, 0}, {0, 1, 0, -1}}))

	y, routing := mixture.Mix(tensor.New([]float32{1, 2}))
	fmt.Printf("%v %.4f %.4f\n", routing.Chosen.Int64s(), routing.Weights.Float64s(), y.Float64s())
	// Output: [1 0] [0.7311 0.2689] [2.7311 0.3447]
}
