package bench

import (
	"fmt"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// training is a small network's AdamW step, whose time goes on launching kernels more than on running them.
var training = []workload{
	{name: "mlp-step", gpu: 256, cpu: 256, prepare: mlpStep(false), learns: true},
	{name: "mlp-step-replayed", gpu: 256, prepare: mlpStep(true), learns: true},
}

// mlpBatches take turns, so that each step has another. It is odd, so that neither of a replay's two graphs keeps its own.
const mlpBatches = 7

func mlpStep(replayed bool) func(int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return func(batch int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		var images, labels [mlpBatches]*tensor.Tensor
		for i := range images {
			images[i], labels[i] = tensor.Randn(batch, 784).Eval(), tensor.RandInt(0, 10, batch).Eval()
		}
		net := nn.MLP(784, 256, 256, 10)
		opt := nn.NewAdamW(net.Parameters(), 1e-3)
		loss := func(x, y *tensor.Tensor) *tensor.Tensor { return nn.CrossEntropy(net.Forward(x), y) }
		trainer, turn := nn.NewTrainer(opt, loss), 0
		step := func() *tensor.Tensor {
			if turn = (turn + 1) % mlpBatches; replayed {
				return trainer.Step(images[turn], labels[turn])
			}
			l := loss(images[turn], labels[turn])
			l.Backward()
			opt.Step()
			return l
		}
		return step, func(*tensor.Tensor) error {
			for range 100 {
				step()
			}
			if replayed && tensor.DefaultDevice() != tensor.CPU && trainer.Replays() == 0 {
				return fmt.Errorf("none of %d steps was a replay", opt.Steps())
			}
			if l := step().Item(); !(l < 0.1) {
				return fmt.Errorf("the loss is %v after %d steps, which should have learnt the batches by heart", l, opt.Steps())
			}
			return nil
		}
	}
}
