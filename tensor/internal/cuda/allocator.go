package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"sync"
	"time"
	"weak"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// allocator lends device memory to buffers and takes it back when they become unreachable.
//
// Go's collector cannot see that a small handle holds a gigabyte, and a cleanup may run long after the collection that
// earned it. So the allocator keeps a weak pointer to each buffer, and itself collects and sweeps as usage grows.
// Swept blocks are cached, since the driver's own calls are slow and its Free waits for the card.
type allocator struct {
	device driver.Device
	exact  bool // every block has just the size asked for and none is cached, so that checkers see each stray access
	total  int  // the device's memory
	slack  int  // the growth in bytes that never calls for a collection

	mu     sync.Mutex
	lent   []loan
	cache  map[int][]block // by size
	stats  Stats
	crumbs crumbs

	lowest, highest driver.Ptr // of all the addresses that the driver has given

	age, releasedAt int         // how often old blocks have been released, and the bytes held after the last time
	released        map[int]int // how many of each size
	patience        int

	collectAt int // the lent bytes that call for the next collection
	survivors int // the number of loans that the last one left
	sweepFor  int // the number of loans that calls for the next sweep
	// growFor is how much longer the driver's Alloc may take before a collection is the cheaper way to memory. Each
	// collection then finds a larger cache to fill, so they grow rarer.
	growFor time.Duration
	// cheapAt is when a collection will have become so small a share of the time that the cache need not grow to put it off.
	cheapAt time.Time
	needed  int         // the most that any collection has left alive
	pending *collection // one that is running beside the program, or has ended and not been swept for

	watching  bool  // a timer is looking out for the program to go idle
	idleError error // of giving memory back then
}

type block struct {
	ptr   driver.Ptr
	size  int
	since int // the allocator's age when it entered the cache
}

type loan struct {
	block
	owner weak.Pointer[graph.Buffer]
}

// manyLoans is how many more loans, of any size, call for a collection. Small ones rarely get so far: Go's own
// collections find them first. Once the garbage is worth returning, someLoans do. By then most of a collection's time
// goes on its loans, so to put it off would cost memory and save little.
const (
	manyLoans = 1 << 15
	someLoans = 1 << 12
)

// fillTime is under half of what cards from a T4 to an H100 take to write all their memory once, which leaves the host
// time to queue the work as well.
const fillTime = 10 * time.Millisecond

func newAllocator(device driver.Device) *allocator {
	p := device.Properties()
	// compute-sanitizer sets this variable in the process that it checks.
	_, sanitized := os.LookupEnv("NV_SANITIZER_INJECTION_PORT_BASE")
	a := &allocator{device: device, exact: p.Simulated || sanitized, total: p.TotalMemory, slack: p.TotalMemory / 32, cache: map[int][]block{}, released: map[int]int{}}
	if p.Simulated {
		a.slack = min(a.slack, 64<<20) // its memory is the host's, several times over
	}
	a.collectAt, a.growFor = a.slack, fillTime
	return a
}

// sizeClass rounds a size up, by an eighth or 64 MiB at most, so that similar sizes share blocks.
func sizeClass(bytes int) int {
	step := min(max(512, 1<<bits.Len(uint(bytes))/16), 64<<20)
	return ceil(bytes, step) * step
}

// Alloc returns a buffer whose memory comes back by itself.
func (a *allocator) Alloc(bytes int) (*graph.Buffer, error) {
	buffer := &graph.Buffer{Bytes: bytes}
	if bytes > 0 {
		if err := a.lend(buffer); err != nil {
			return nil, err
		}
	}
	if r := recorder(); r != nil {
		r.slotOf(buffer, made)
	}
	return buffer, nil
}

func (a *allocator) lend(buffer *graph.Buffer) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	b, err := a.take(buffer.Bytes)
	if err == nil {
		buffer.Ptr = b.ptr
		a.lent = append(a.lent, loan{b, weak.Make(buffer)})
	}
	return err
}

// owner returns the buffer that holds an address, if there is one.
func (a *allocator) owner(p driver.Ptr) *graph.Buffer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p < a.lowest || p > a.highest {
		return nil
	}
	for _, l := range a.lent {
		if p-l.ptr < driver.Ptr(l.size) {
			return l.owner.Value()
		}
	}
	return nil
}

// rounded returns the size of the block that serves so many bytes.
func (a *allocator) rounded(bytes int) int {
	if a.exact {
		return bytes
	}
	return sizeClass(bytes)
}

// borrow returns scratch memory, for giveBack as soon as the work that uses it is queued.
func (a *allocator) borrow(bytes int) (block, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	b, err := a.take(bytes)
	if r := recorder(); r != nil && err == nil {
		r.add(made, b.ptr, bytes)
	}
	return b, err
}

func (a *allocator) giveBack(b block) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reclaim(b)
}

// take finds a block, trying ever costlier ways.
func (a *allocator) take(bytes int) (b block, err error) {
	size := a.rounded(bytes)
	if err, a.idleError = a.idleError, nil; err == nil {
		err = a.collectAhead()
	}
	if err == nil && len(a.cache[size]) == 0 {
		err = a.refill(size)
	}
	if err == nil && len(a.cache[size]) == 0 {
		err = a.makeRoom(size)
	}
	if err != nil {
		return b, err
	}
	if cached := a.cache[size]; len(cached) > 0 {
		b, a.cache[size] = cached[len(cached)-1], cached[:len(cached)-1]
		a.stats.Cached -= size
		a.stats.Hits++
	} else if b, err = a.grow(size, bytes); err != nil {
		return b, err
	}
	a.stats.Live += b.size
	a.stats.Peak = max(a.stats.Peak, a.held())
	if !a.watching && !a.exact && a.held() > worthReturning {
		a.watch()
	}
	return b, nil
}

// makeRoom is called before usage grows. Each time it has grown by some stretch, the blocks that nothing wanted in all
// that time go back to the driver. A size that is then wanted again shows that the stretch is shorter than the
// program's loop, and lengthens it.
func (a *allocator) makeRoom(size int) error {
	if a.released[size] > 0 {
		a.released[size]--
		a.patience = min(a.patience+size, a.total/8+2*a.needed, a.total/2)
	}
	if a.held()+size <= a.releasedAt+a.slack/4+a.patience {
		return nil
	}
	err := a.release(a.age)
	a.age, a.releasedAt = a.age+1, a.held()+size
	return err
}

func (a *allocator) held() int { return a.stats.Live + a.stats.Cached }

// grow asks the driver for size bytes or, if the card is that full, for just those needed.
func (a *allocator) grow(size, needed int) (block, error) {
	a.stats.Misses++
	start := time.Now()
	ptr, err := a.fresh(size)
	a.growFor -= time.Since(start)
	if errors.Is(err, driver.ErrOutOfMemory) {
		if err = a.trim(); err == nil {
			ptr, err = a.fresh(size)
		}
	}
	if errors.Is(err, driver.ErrOutOfMemory) && needed < size {
		size = needed
		ptr, err = a.fresh(size)
	}
	if errors.Is(err, driver.ErrOutOfMemory) {
		free, total, _ := a.device.Memory() // for the message only
		err = fmt.Errorf("%w: %s is needed and %s of %s is free; %v", driver.ErrOutOfMemory, readable(needed), readable(free), readable(total), a.stats)
	}
	if err == nil {
		a.lowest, a.highest = min(cmp.Or(a.lowest, ptr), ptr), max(a.highest, ptr+driver.Ptr(size))
	}
	return block{ptr: ptr, size: size}, err
}

func (a *allocator) reclaim(b block) error {
	a.stats.Live -= b.size
	if a.exact {
		return a.drop(b)
	}
	b.since = a.age
	a.cache[b.size] = append(a.cache[b.size], b)
	a.stats.Cached += b.size
	return nil
}
