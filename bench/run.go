package bench

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor"
)

// Result is one workload's figures. A time of zero was not measured.
type Result struct {
	Name              string
	Size              int
	Bytes, Operations int
	Kernels           int           // how many different GPU kernels one run uses
	First             time.Duration // the first run, which compiles them
	Timing            evidence.Timing
	Peers             []Peer
}

// Peer is another library's time for the same work in one of its modes, such as eager or compiled.
type Peer struct {
	Mode        string
	Time, First float64 // in seconds
	Failure     string  // why there is no time
}

// Names lists the workloads.
func Names() []string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// chosen reports whether a name is among some names, or patterns such as matmul*. With none, every name is.
func chosen(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matched
	})
}

// Run measures the named workloads, or all, on the default device, with their sizes divided by shrink.
func Run(names []string, shrink int) (results []Result, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(workloads, func(w workload) bool { return chosen([]string{name}, w.name) }) {
			return nil, fmt.Errorf("there is no workload %q: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	failed := tensor.Catch(func() {
		device := tensor.DefaultDevice()
		wanted := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool {
			return w.size(device) == 0 || !chosen(names, w.name) || !w.possible()
		})
		results = make([]Result, len(wanted))
		if err = timeable(device); err == nil && len(wanted) == 0 {
			err = fmt.Errorf("%s cannot be timed here on %v", strings.Join(names, ", "), device)
		}
		// Black-Scholes goes first, so that its first run also pays for starting the compiler, as a user's would.
		for _, early := range []bool{true, false} {
			for i, w := range wanted {
				if err == nil && (w.name == blackScholesName) == early {
					results[i], err = w.measure(device, shrink)
				}
			}
		}
	})
	return results, errors.Join(err, failed)
}

func timeable(device tensor.Device) error {
	if device == tensor.Sim {
		return errors.New("the simulator gives no times: choose cpu or cuda")
	}
	return nil
}

func (w workload) size(device tensor.Device) int {
	if device == tensor.CUDA {
		return w.gpu
	}
	return w.cpu
}

func (w workload) measure(device tensor.Device, shrink int) (Result, error) {
	r := Result{Name: w.name, Size: w.size(device)}
	if r.Size = max(r.Size/shrink, min(r.Size, 64)); w.bytes != nil {
		r.Bytes = w.bytes(r.Size)
	}
	if w.operations != nil {
		r.Operations = w.operations(r.Size)
	}
	dir, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	tensor.Seed(1)
	work, check := w.start(dir, r.Size)
	device.Synchronize()
	evidence.Take()
	start := time.Now()
	result := work().Eval()
	device.Synchronize()
	r.First, r.Kernels = time.Since(start), len(evidence.Take().Kernels)
	if err := check(result); err != nil {
		return r, fmt.Errorf("%s gave a wrong result: %w", w.name, err)
	}
	r.Timing = device.Time(work)
	return r, nil
}
