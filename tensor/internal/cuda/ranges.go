package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/gpu/driver"
)

// ranges is where kernels report bad indices: see in_range.cuh. Each op has a record of its own, so that it can be named.
type ranges struct {
	mu      sync.Mutex
	ops     []reporter
	records [][2]atomic.Int64 // in pinned memory
}

// reporter is an op that has a record, and what a report there means if it is not a bad index.
type reporter struct {
	name  string
	fault error
}

// mostRanges is how many ops get a record. Any more share the last.
const mostRanges = 256

// RangeRecord returns the address at which an op's kernel reports a bad index.
func (b *Backend) RangeRecord(op string) (driver.Ptr, error) {
	return b.reportAddress(reporter{name: op})
}

func (b *Backend) reportAddress(op reporter) (driver.Ptr, error) {
	r := &b.ranges
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records == nil {
		pinned, err := b.Device.AllocPinned(16 * mostRanges)
		if err != nil {
			return 0, err
		}
		clear(pinned)
		r.records = unsafe.Slice((*[2]atomic.Int64)(unsafe.Pointer(&pinned[0])), mostRanges)
	}
	if len(r.ops) >= mostRanges-1 && !slices.Contains(r.ops, op) {
		op = reporter{name: "op"}
	}
	i := slices.Index(r.ops, op)
	if i < 0 {
		i, r.ops = len(r.ops), append(r.ops, op)
	}
	return driver.Ptr(uintptr(unsafe.Pointer(&r.records[i]))), nil
}

// CheckRanges reports a bad index at once on the simulator, whose kernels have finished. On a card that is left to the
// next wait, so that where a program fails does not depend on timing.
func (b *Backend) CheckRanges() error {
	if !b.simulated {
		return nil
	}
	return b.ranges.take("")
}

// waited returns the error of a wait for the device or, failing that, any bad index that kernels have met.
func (b *Backend) waited(err error) error {
	if err != nil {
		return err
	}
	return b.ranges.take("; a GPU reports that only when it is next waited for, and what it computed since is wrong")
}

// take forgets all reports, and returns the first.
func (r *ranges) take(note string) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, op := range r.ops {
		if record := &r.records[i]; record[0].Load() != 0 {
			if index, size := record[0].Swap(0), record[1].Load(); err == nil {
				err = fmt.Errorf("%s: %w%s", op.name, cmp.Or(op.fault, OutOfRange(index, size)), note)
			}
		}
	}
	return err
}

// OutOfRange describes a bad index, in the same words on every device.
func OutOfRange(index, size int64) error {
	return fmt.Errorf("index %d is outside an axis of size %d", index, size)
}
