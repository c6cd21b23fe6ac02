package driver

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// launchFrame is what cuLaunchKernel reads, all of it before it returns. It is on the heap, which does not move.
type launchFrame struct {
	args     [11]uintptr
	data     []byte
	pointers []uintptr // to each argument in data
	early    bool      // then args are cuLaunchKernelEx's
	config   launchConfig
}

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	grid, block [3]uint32
	shared      uint32
	stream      uintptr
	attributes  *[18]uint32
	count       uint32
}

// startEarly is a CUlaunchAttribute: PROGRAMMATIC_STREAM_SERIALIZATION, allowed.
var startEarly = [18]uint32{0: 6, 2: 1}

func (d Dim) narrow() [3]uint32 { return [3]uint32{uint32(d.X), uint32(d.Y), uint32(d.Z)} }

func (f *launchFrame) fill(function uintptr, l *Launch) {
	f.data, f.pointers = append(f.data[:0], l.Args.Data...), f.pointers[:0]
	for _, offset := range l.Args.Offsets {
		f.pointers = append(f.pointers, uintptr(unsafe.Pointer(&f.data[offset])))
	}
	f.pointers = append(f.pointers, 0)
	if f.early = l.Early; f.early {
		f.config = launchConfig{l.Grid.narrow(), l.Block.narrow(), uint32(l.Shared), handleOf(l.Stream), &startEarly, 1}
		f.args = [11]uintptr{uintptr(unsafe.Pointer(&f.config)), function, uintptr(unsafe.Pointer(&f.pointers[0]))}
		return
	}
	f.args = [...]uintptr{
		function, uintptr(l.Grid.X), uintptr(l.Grid.Y), uintptr(l.Grid.Z), uintptr(l.Block.X), uintptr(l.Block.Y), uintptr(l.Block.Z),
		uintptr(l.Shared), handleOf(l.Stream), uintptr(unsafe.Pointer(&f.pointers[0])), 0,
	}
}

// queue hands launches to the driver from another core. The driver spends longer on a launch than the rest of a small op
// takes, so the caller gains by getting on with the next one. Every other call to the card empties the queue first, and
// does that work itself if need be, so no order changes and nobody waits for the courier to wake.
type queue struct {
	send func(*launchFrame) error

	frames      [queueLength]launchFrame
	adding      sync.Mutex
	added       atomic.Uint64
	_           [64]byte // the two ends are on different cores
	sending     sync.Mutex
	sent        atomic.Uint64
	senders     atomic.Int32          // goroutines in sendUpTo
	awake       atomic.Bool           // a courier is running
	undelivered atomic.Pointer[error] // the first refusal that nobody has been told of
}

const (
	queueLength = 64
	// patience is how long the courier polls an empty queue before it ends. Starting another costs a few microseconds.
	patience = 100 * time.Microsecond
)

func (q *queue) add(function uintptr, l *Launch) {
	q.adding.Lock()
	at := q.added.Load()
	for at-q.sent.Load() == queueLength {
		q.sendUpTo(at - queueLength/2)
	}
	q.frames[at%queueLength].fill(function, l)
	q.added.Store(at + 1)
	q.adding.Unlock()
	if !q.awake.Load() && q.awake.CompareAndSwap(false, true) {
		go q.courier()
	}
}

func (q *queue) courier() {
	for {
		for last := time.Now(); time.Since(last) < patience; {
			if end := q.added.Load(); end != q.sent.Load() {
				q.sendUpTo(end)
				last = time.Now()
			}
		}
		// A launch that was added just now saw a courier awake, and started none.
		if q.awake.Store(false); q.added.Load() == q.sent.Load() || !q.awake.CompareAndSwap(false, true) {
			return
		}
	}
}

// sendUpTo returns once so many launches in all have been sent.
func (q *queue) sendUpTo(end uint64) {
	if q.sent.Load() >= end {
		return
	}
	// Beside the sender only one caller spins. A crowd of them would take the cores that the sender needs.
	crowded := q.senders.Add(1) > 2
	defer q.senders.Add(-1)
	for waited := 0; q.sent.Load() < end; waited++ {
		if !crowded && waited < 1<<14 { // whoever holds the lock is sending these; sleeping on it would cost more than a launch
			if !q.sending.TryLock() {
				continue
			}
		} else {
			q.sending.Lock() // the card's own queue may be full
		}
		for at := q.sent.Load(); at < end; at++ {
			if err := q.send(&q.frames[at%queueLength]); err != nil {
				refusal := fmt.Errorf("an earlier launch: %w", err)
				q.undelivered.CompareAndSwap(nil, &refusal)
			}
			q.sent.Store(at + 1)
		}
		q.sending.Unlock()
	}
}

// empty sends every launch that has been added, and reports any that the driver refused.
func (q *queue) empty() error {
	q.sendUpTo(q.added.Load())
	if q.undelivered.Load() != nil {
		if err := q.undelivered.Swap(nil); err != nil {
			return *err
		}
	}
	return nil
}

// worthQueueing reports whether the courier can have a core that the program and the collector do not need.
var worthQueueing = sync.OnceValue(func() bool { return runtime.GOMAXPROCS(0) >= 4 })
