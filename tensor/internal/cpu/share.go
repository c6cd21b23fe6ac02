package cpu

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/interrupt"
)

// Work is counted in cycles of one core, roughly.
const (
	workerShare = 1 << 14 // the least that is worth calling in another core for
	longWork    = 1 << 26 // the least that a user might want to interrupt
)

// patience is how long a core waits for more work before it sleeps. Waking it takes tens of microseconds, which is
// more than many a kernel does.
const patience = 200 * time.Microsecond

// job is tasks that helpers may join in, until its owner has seen the last one taken.
type job struct {
	worker   func(next func() (task int, ok bool))
	tasks    int
	stop     context.Context
	finished chan struct{} // closed by a helper that is the last to leave
	seats    atomic.Int32  // how many more may join
	inside   atomic.Int32  // the owner and its helpers; once 0, it stays so
	_        [line]byte
	taken    atomic.Int64
}

var (
	latest  atomic.Pointer[job]
	helpers atomic.Int32 // goroutines that are working on a job or waiting for one
)

// workers returns how many cores to use for so much work.
func workers(work int) int {
	if work < 2*workerShare {
		return 1
	}
	return min(work/workerShare, runtime.GOMAXPROCS(0))
}

// share has a worker on each core take tasks, numbered from 0, until none is left.
func share(tasks, work int, worker func(next func() (task int, ok bool))) {
	shareUntil(context.Background(), tasks, work, worker)
}

// interruptible returns the context that ends when the user interrupts so much work.
func interruptible(work int) context.Context {
	if work < longWork {
		return context.Background()
	}
	return interrupt.Context()
}

// shareUntil is share, but gives out no more tasks once stop has ended.
func shareUntil(stop context.Context, tasks, work int, worker func(next func() (task int, ok bool))) {
	j, wanted := &job{worker: worker, tasks: tasks, stop: stop}, int32(min(workers(work), tasks)-1)
	if wanted <= 0 {
		worker(j.next)
		return
	}
	j.finished = make(chan struct{})
	j.seats.Store(wanted)
	j.inside.Store(1)
	latest.Store(j)
	if helpers.Load() < wanted {
		for enlist(wanted) {
			go help()
		}
		go func() {}() // the scheduler holds back the newest goroutine for this core, which is about to be busy
	}
	worker(j.next)
	latest.CompareAndSwap(j, nil)
	// Only those that have joined are waited for, so a core that is slow to wake, or busy elsewhere, delays nothing.
	if j.inside.Add(-1) > 0 && !soon(func() bool { return j.inside.Load() == 0 }) {
		<-j.finished
	}
}

func (j *job) next() (int, bool) {
	task := int(j.taken.Add(1)) - 1
	return task, task < j.tasks && j.stop.Err() == nil
}

// enlist counts in one more helper, unless there are enough.
func enlist(enough int32) bool {
	for n := helpers.Load(); n < enough; n = helpers.Load() {
		if helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

// soon reports whether something comes true within patience.
func soon(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

// help works on jobs until none has wanted it for a while.
func help() {
	var j *job
	seated := func() bool {
		j = latest.Load()
		return j != nil && j.seats.Load() > 0 && j.seats.Add(-1) >= 0
	}
	for {
		if !soon(seated) {
			helpers.Add(-1)
			if !seated() { // a job may just have counted on this helper
				return
			}
			helpers.Add(1)
		}
		j.join()
	}
}

func (j *job) join() {
	for n := j.inside.Load(); n > 0; n = j.inside.Load() {
		if j.inside.CompareAndSwap(n, n+1) {
			j.worker(j.next)
			if j.inside.Add(-1) == 0 {
				close(j.finished)
			}
			return
		}
	}
}
