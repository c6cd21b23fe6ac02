package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/tensor"
)

// workload is one piece of work. The peers' scripts have twins of the same name.
type workload struct {
	name     string
	gpu, cpu int // its size on each, or 0 to leave it out there
	// bytes and operations count the least memory traffic, or the arithmetic, at a size. Either may be nil.
	bytes, operations func(n int) int
	// prepare makes the inputs, and returns the work and a check of its result.
	prepare func(n int) (work func() *tensor.Tensor, check func(*tensor.Tensor) error)
	// prepareIn replaces prepare for work that needs a folder.
	prepareIn func(dir string, n int) (work func() *tensor.Tensor, check func(*tensor.Tensor) error)
	// needs, if set, says why the work cannot be done here, in which case it is left out.
	needs func() error
	// learns says that the check trains on and judges the model, so it ignores the result that it is given.
	learns bool
	// alone says that no peer has a twin.
	alone bool
}

// workloads has a line for each topic. Its twins are in pytorch_TOPIC.py and, if there are any, jax_TOPIC.py.
var workloads = slices.Concat(
	basics,
	quantitative,
	products,
	training,
	networks,
	onTheHost,
	attention,
	tools,
)

func (w workload) start(dir string, n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	if w.prepareIn != nil {
		return w.prepareIn(dir, n)
	}
	return w.prepare(n)
}

func (w workload) possible() bool { return w.needs == nil || w.needs() == nil }

func floats(perElement int) func(int) int { return func(n int) int { return 4 * perElement * n } }

// sampled returns a check of elements spread over a result, the last among them, to a relative and absolute tolerance.
func sampled(tolerance float64, want func(i int) float64) func(*tensor.Tensor) error {
	return func(result *tensor.Tensor) error {
		flat := result.Reshape(-1)
		for i := flat.Len() - 1; i >= 0; i -= flat.Len()/61 + 1 {
			if got, want := flat.At(i), want(i); !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
				return fmt.Errorf("element %d is %v, and should be %v", i, got, want)
			}
		}
		return nil
	}
}
