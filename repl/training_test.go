package repl_test

import (
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/home"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor"
)

// Each input runs on a goroutine of its own, and the step, its schedule and its variables are interpreted.
func TestACapturedStepAtThePrompt(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	folder, err := home.Dir()
	if err != nil {
		t.Fatal(err)
	}
	cmd := weft(t, append(os.Environ(), "WEFT_DEVICE=sim", "WEFT_HOME="+folder)...)
	cmd.Stdin = strings.NewReader(`w := tensor.Zeros(1).RequireGrad()
		opt := nn.NewSGD([]*tensor.Tensor{w}, 1)
		opt.Schedule = func(step int) float64 { return float64(step) }
		scale, flip, undeclared := 1.0, false, 1.0
		trainer := nn.NewTrainer(opt, func(x, y *tensor.Tensor) *tensor.Tensor {
			if tensor.Watch(&flip); flip {
				x = x.Neg()
			}
			return w.Mul(x).Mul(undeclared).Mul(tensor.Varying(func() float64 { return scale })).Sum()
		})
		one := tensor.Ones(1)
		for range 5 { trainer.Step(one, one) }
		opt.Rate, scale = 2, 10
		_ = trainer.Step(one, one)
		fmt.Println(w.Item(), trainer.Replays())
		flip = true
		_ = trainer.Step(one, one)
		fmt.Println(w.Item(), trainer.Replays())
		flip, undeclared = false, 2
		err := tensor.Catch(func() { trainer.Step(one, one) })
		fmt.Println(w.Item(), errors.Is(err, tensor.ErrNotReplayable))`)
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "-110 2\n10 2\n10 true\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
