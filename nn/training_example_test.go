package nn_test

import (
	"fmt"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

func ExampleTrainer() {
	tensor.Seed(1)
	line := nn.NewLinear(1, 1)
	opt := nn.NewAdamW(line.Parameters(), 0.3)
	opt.WeightDecay, opt.ClipNorm, opt.Schedule = 0, 5, nn.Cosine(300, 0)

	trainer := nn.NewTrainer(opt, func(x, y *tensor.Tensor) *tensor.Tensor { return nn.MSE(line.Forward(x), y) })
	for range 300 {
		x := tensor.Randn(16, 1)
		trainer.Step(x, x.Mul(3).Add(2))
	}
	fmt.Printf("y = %.2fx + %.2f\n", line.Weight.Item(), line.Bias.Item())
	// Output: y = 3.00x + 2.00
}

func ExampleWarmup() {
	schedule := nn.Warmup(2, nn.LinearDecay(4, 0))
	fmt.Println(schedule(0), schedule(1), schedule(2), schedule(3), schedule(100))
	// Output: 0.5 1 1 0.75 0
}
