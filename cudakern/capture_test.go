package cudakern_test

import (
	"errors"
	"testing"

	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestACapturedStepRefusesALaunch(t *testing.T) {
	m, err := cudakern.Compile(`__global__ void bump(float* x) { *x += 1; }`)
	need.Tool(t, err)
	ondevice.Each(t, func(t *testing.T) {
		x := tensor.Zeros(1)
		bump := func(...*tensor.Tensor) []*tensor.Tensor {
			_, err = m.Kernel("bump").Launch(cudakern.Grid(1), cudakern.Block(1), x)
			return nil
		}
		bump()
		refusal := tensor.Catch(func() { tensor.Capture(bump).Run() })
		if !errors.Is(err, tensor.ErrNotReplayable) || !errors.Is(refusal, tensor.ErrNotReplayable) {
			t.Errorf("the launch gave %v, and the step %v", err, refusal)
		}
		ondevice.Near(t, "x", x, 0, 1)
	})
}
