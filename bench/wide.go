package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/bench/internal/optable"
	"github.com/weft/weft/tensor"
)

//go:generate go run ./generate

// Case is one op on one kind of operand, and its figures. Times are in seconds, and 0 if not measured.
type Case struct {
	Op       optable.Op
	Size     Size
	Layout   string
	Backward bool // the op and then its gradient

	Time, Eager float64
	Prompts     map[string]float64 // its time at each Prompt
	Kernels     int                // launched by one run
	Memory      int                // the bytes that one run asks for

	digest digest
}

// Wide says what the wide benchmark is to time.
type Wide struct {
	Ops     []string // names or patterns; all by default
	Sizes   []string // likewise
	PyTorch *Library // if set, every result is compared with its own
	Prompts []Prompt
}

const (
	wideBatch   = 2 * time.Millisecond
	wideBatches = 3
)

// Run times the ops on the default device, and returns PyTorch's version too.
func (w Wide) Run(ctx context.Context) (cases []*Case, version string, err error) {
	dir, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	failed := tensor.Catch(func() {
		err = timeable(tensor.DefaultDevice())
		for _, size := range sizesOn(tensor.DefaultDevice()) {
			if some := w.cases(size); err == nil && len(some) > 0 {
				cases, err = append(cases, some...), w.measure(some, filepath.Join(dir, size.Name+".npz"))
			}
		}
	})
	if err = errors.Join(err, failed); err == nil && len(cases) == 0 {
		err = fmt.Errorf("nothing matches the ops %q and sizes %q; ops are named as in Go, such as Exp or 'Sum*', and the sizes are %s",
			w.Ops, w.Sizes, strings.Join([]string{tiny, middling, large, huge}, ", "))
	}
	for _, p := range w.Prompts {
		if err == nil {
			err = p.measure(cases, dir)
		}
	}
	if err == nil && w.PyTorch != nil {
		version, err = w.compare(ctx, dir, cases)
	}
	return cases, version, err
}

func (w Wide) cases(size Size) (cases []*Case) {
	for _, op := range optable.All() {
		if !chosen(w.Ops, op.Name) || !chosen(w.Sizes, size.Name) {
			continue
		}
		for _, layout := range []string{contiguous, transposed, broadcast} {
			if layout != contiguous && (!op.Has('l') || size.Name == large) {
				break
			}
			if cases = append(cases, &Case{Op: op, Size: size, Layout: layout}); op.Has('g') {
				cases = append(cases, &Case{Op: op, Size: size, Layout: layout, Backward: true})
			}
		}
	}
	return cases
}

// String names the case.
func (c *Case) String() string {
	return fmt.Sprintf("%s %s, %s, %s", c.Op.Name, c.pass(), c.Size.Name, c.Layout)
}

func (c *Case) pass() string {
	if c.Backward {
		return "backward"
	}
	return "forward"
}

// work returns a function that runs the case once, and returns its evaluated result, or nil if that is no tensor.
func (c *Case) work(in operands) func() *tensor.Tensor {
	in = in.laid(c.Layout)
	x, forward := in["x"], compiledOps[c.Op.Go](in)
	switch {
	case c.Op.Has('h'):
		return forward
	case !c.Backward:
		return func() *tensor.Tensor { return forward().Eval() }
	}
	y := forward()
	grad := weights(y).As(y.DType()).Eval()
	x.RequireGrad()
	return func() *tensor.Tensor {
		x.ZeroGrad()
		forward().Eval().BackwardFrom(grad)
		return x.Grad()
	}
}

// measure times cases of one size, and saves their operands for others to use.
func (w Wide) measure(cases []*Case, file string) error {
	device, in := tensor.DefaultDevice(), cases[0].Size.draw()
	var compiling errgroup.Group // the first runs are mostly that
	compiling.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range cases {
		compiling.Go(func() error {
			return tensor.Catch(func() {
				if result := c.work(in)(); result != nil {
					c.digest = digestOf(result)
				}
			})
		})
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	for _, c := range cases {
		work := c.work(in)
		launches, memory := device.Launches(), tensor.Allocated()
		work()
		c.Kernels, c.Memory = device.Launches()-launches, tensor.Allocated()-memory
		// The time is taken again while weft is still growing its cache of the card's memory, as it does at each new size.
		for free, tries := -1, 0; free != freeMemory(device) && tries < 4; tries++ {
			free = freeMemory(device)
			c.Time, _ = median(1, func(n int) error {
				for range n {
					work()
				}
				device.Synchronize()
				return nil
			})
		}
	}
	if w.PyTorch == nil && w.Prompts == nil {
		return nil
	}
	saved := in.laid(contiguous)
	for _, name := range []string{"half", "halfHeads"} {
		saved[name] = in[name].As(tensor.Float32) // NumPy has no bfloat16
	}
	return tensor.SaveAll(file, saved)
}

// freeMemory returns a card's free bytes, or 0.
func freeMemory(device tensor.Device) (free int) {
	if card, err := device.Driver(); err == nil {
		free, _, _ = card.Memory()
	}
	return free
}

// median returns the time of one run in seconds. It doubles the runs in a batch, from n, until a batch is long enough.
func median(n int, batch func(n int) error) (float64, error) {
	var times []float64
	for len(times) < wideBatches {
		start := time.Now()
		if err := batch(n); err != nil {
			return 0, err
		}
		if took := time.Since(start); took < wideBatch {
			n, times = 2*n, nil
		} else {
			times = append(times, took.Seconds()/float64(n))
		}
	}
	slices.Sort(times)
	return times[wideBatches/2], nil
}

// compare has PyTorch run the cases on the operands saved in dir.
func (w Wide) compare(ctx context.Context, dir string, cases []*Case) (version string, err error) {
	asked, err := json.Marshal(cases)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "cases.json"), asked, 0o600)
	}
	var reply struct {
		Version string
		Cases   []struct {
			Time    float64
			Failure string
			digest
		}
	}
	if err == nil {
		err = w.PyTorch.run(ctx, "wide.py", []string{dir, fmt.Sprint(wideBatch.Seconds()), fmt.Sprint(wideBatches)}, &reply)
	}
	for i, peer := range reply.Cases {
		c := cases[i]
		if c.Eager = peer.Time; peer.Failure != "" {
			err = errors.Join(err, fmt.Errorf("%v failed in PyTorch: %s", c, peer.Failure))
		} else if right := c.Op.Has('h') || c.Op.Has('r') && c.digest.Len == peer.Len || c.digest.agrees(peer.digest); !right {
			err = errors.Join(err, fmt.Errorf("%v gave %+v, and PyTorch %+v", c, c.digest, peer.digest))
		}
	}
	return reply.Version, err
}
