package tensor_test

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

func ExampleCapture() {
	total, weight := tensor.Zeros(2), 0.0
	step := tensor.Capture(func(in ...*tensor.Tensor) []*tensor.Tensor {
		// Plain in[0].Mul(weight) would be refused on a GPU, since a replay could not see weight change.
		total.Set(total.Add(in[0].Mul(tensor.Varying(func() float64 { return weight }))))
		return nil
	})
	for weight = 1; weight <= 10; weight++ {
		step.Run(tensor.New([]float32{1, 2}))
	}
	fmt.Println(total.Float64s())
	// Output: [55 110]
}

func ExamplePack() {
	a, b := tensor.New([]float32{1, 2}), tensor.New([][]float32{{3}, {4}})
	tensor.Pack(a, b).Mul(10).Unpack(a, b) // one kernel for both
	fmt.Println(a.Float64s(), b.Float64s(), b.Shape())
	// Output: [10 20] [30 40] [2 1]
}
