package cuda

import (
	"errors"
	"sync"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// arrivals holds the counts by which the blocks of a split reduction learn which of them is last: see merge_totals.cuh.
// A kernel leaves them at zero, as it found them, so one set serves all the launches in a stream. In a replay, launches that
// share a set wait for one another, so those of a captured step are dealt several.
type arrivals struct {
	mu   sync.Mutex
	sets [16]*graph.Buffer
}

// arrivalBytes has room for a count for each block along x. A reduction with more than these is not split.
const arrivalBytes = 4 * mostBlocks / 2

// arrivalCounts returns the set for the calling goroutine's next launch.
func (b *Backend) arrivalCounts() (driver.Ptr, error) {
	a, i, r := &b.arrivals, 0, recorder()
	if r != nil {
		i = len(r.launches) % len(a.sets)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sets[i] == nil { // made behind the recorder's back, since it outlasts the step
		set := &graph.Buffer{Bytes: arrivalBytes}
		if err := b.lend(set); err != nil {
			return 0, err
		}
		if err := b.zero(set); err != nil {
			return 0, err
		}
		a.sets[i] = set
	}
	if r != nil {
		r.Uses(a.sets[i]) // its memory may have been the step's scratch a moment ago
	}
	return a.sets[i].Ptr, nil
}

func (b *Backend) zero(set *graph.Buffer) error {
	return b.Device.Upload(set.Ptr, make([]byte, set.Bytes), nil)
}

// launched passes on the error of a launch. On the simulator that may be an interrupt, after which only some blocks have
// arrived, so it clears the counts.
func (b *Backend) launched(err error) error {
	if err == nil || !b.simulated {
		return err
	}
	b.arrivals.mu.Lock()
	defer b.arrivals.mu.Unlock()
	for _, set := range b.arrivals.sets {
		if set != nil {
			err = errors.Join(err, b.zero(set))
		}
	}
	return err
}
