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
	portions []portion
	stop     context.Context
	finished chan struct{} // closed by a helper that is the last to leave
	seats    atomic.Int32  // how many more may join
	inside   atomic.Int32  // the owner and its helpers; once 0, it stays so
}

// portion is a run of tasks that one worker starts on. So from one kernel to the next a core works on the same part of a
// tensor, which is still in its own cache, and the cores do not fight over one counter.
type portion struct {
	next atomic.Int64
	end  int64
	_    [line - 16]byte
}

func newJob(stop context.Context, tasks, cores int, worker func(next func() (task int, ok bool))) *job {
	j := &job{worker: worker, portions: make([]portion, cores), stop: stop, finished: make(chan struct{})}
	for i := range j.portions {
		j.portions[i].next.Store(int64(i * tasks / cores))
		j.portions[i].end = int64((i + 1) * tasks / cores)
	}
	j.seats.Store(int32(cores - 1))
	j.inside.Store(1)
	return j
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
	cores := min(workers(work), tasks)
	if cores <= 1 {
		task := -1
		worker(func() (int, bool) {
			task++
			return task, task < tasks && stop.Err() == nil
		})
		return
	}
	j, wanted := newJob(stop, tasks, cores, worker), int32(cores-1)
	latest.Store(j)
	if helpers.Load() < wanted {
		for number := enlist(wanted); number > 0; number = enlist(wanted) {
			go help(number)
		}
		go func() {}() // the scheduler holds back the newest goroutine for this core, which is about to be busy
	}
	j.work(0)
	latest.CompareAndSwap(j, nil)
	// Only those that have joined are waited for, so a core that is slow to wake, or busy elsewhere, delays nothing.
	if j.inside.Add(-1) > 0 && !soon(func() bool { return j.inside.Load() == 0 }) {
		<-j.finished
	}
	j.worker = nil // a helper that is waiting for a core still has the job, and must not keep its tensors alive
}

// work does a numbered portion's tasks, and then whatever is left of the others'.
func (j *job) work(own int) {
	tried := 0
	j.worker(func() (int, bool) {
		for ; tried < len(j.portions) && j.stop.Err() == nil; tried++ {
			p := &j.portions[(own+tried)%len(j.portions)]
			if task := p.next.Add(1) - 1; task < p.end {
				return int(task), true
			}
		}
		return 0, false
	})
}

// enlist counts in one more helper and returns its number, from 1; or 0 if there are enough.
func enlist(enough int32) int {
	for n := helpers.Load(); n < enough; n = helpers.Load() {
		if helpers.CompareAndSwap(n, n+1) {
			return int(n + 1)
		}
	}
	return 0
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
func help(number int) {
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
		if j.join(number); number == 1 && len(j.portions) == runtime.GOMAXPROCS(0) {
			runtime.Gosched() // the collector finds no core free, and garbage piles up for as long as it waits
		}
	}
}

func (j *job) join(portion int) {
	for n := j.inside.Load(); n > 0; n = j.inside.Load() {
		if j.inside.CompareAndSwap(n, n+1) {
			j.work(portion)
			if j.inside.Add(-1) == 0 {
				close(j.finished)
			}
			return
		}
	}
}
