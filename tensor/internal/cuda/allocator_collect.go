package cuda

import (
	"errors"
	"runtime"
	"slices"
	"time"
)

// sweep takes back the blocks of buffers that some collection has found dead.
func (a *allocator) sweep() (err error) {
	a.lent = slices.DeleteFunc(a.lent, func(l loan) bool {
		dead := l.owner.Value() == nil
		if dead {
			err = errors.Join(err, a.reclaim(l.block))
		}
		return dead
	})
	a.sweepFor = len(a.lent) + len(a.lent)/4 + 16 // so a sweep's cost is spread over as many loans
	a.collectAt = min(a.collectAt, a.allowance(a.stats.Live))
	return err
}

// allowance is how far the lent bytes may grow, from so many, before a collection.
func (a *allocator) allowance(alive int) int { return alive + max(a.slack, alive/2) }

// past reports whether so many more bytes would take the garbage beyond a part of its slack: 1 for all, 2 for half.
func (a *allocator) past(part, bytes int) bool {
	loans := manyLoans
	if a.stats.Live > a.needed+worthReturning/part {
		loans = someLoans
	}
	return a.stats.Live+bytes > a.collectAt-a.slack+a.slack/part || len(a.lent) > a.survivors+max(loans, a.survivors/2)/part
}

// due reports whether to wait for a collection before asking the driver for a block.
func (a *allocator) due(size int) bool {
	return a.past(1, size) || !a.exact && (a.growFor < 0 || !a.cheapAt.IsZero() && time.Now().After(a.cheapAt))
}

// refill looks among the garbage for a block of a size that the cache has run out of.
func (a *allocator) refill(size int) (err error) {
	// To look at a weak pointer during a collection would keep its buffer alive.
	if a.pending == nil && len(a.lent) >= a.sweepFor {
		err = a.sweep()
	} else if a.pending != nil && a.due(size) {
		err = a.finish(a.pending)
	}
	if err == nil && len(a.cache[size]) == 0 && a.due(size) {
		err = a.collect()
	}
	return err
}

// collection is one run of Go's collector, and what was lent when it began.
type collection struct {
	bytes, loans int
	start        time.Time
	took         chan time.Duration
}

func (a *allocator) begin() *collection {
	return &collection{a.stats.Live, len(a.lent), time.Now(), make(chan time.Duration, 1)}
}

func (c *collection) run() {
	runtime.GC()
	c.took <- time.Since(c.start)
}

// collectAhead begins a collection half the slack short of the limit, on another core, so that a busy loop need never stop for one.
func (a *allocator) collectAhead() error {
	if a.pending != nil && len(a.pending.took) > 0 {
		return a.finish(a.pending)
	}
	if a.pending == nil && !a.exact && a.past(2, 0) {
		a.pending = a.begin()
		go a.pending.run()
	}
	return nil
}

func (a *allocator) collect() error {
	c := a.begin()
	c.run()
	return a.finish(c)
}

// finish waits for a collection, takes back what it found, and sets the limits for the next.
func (a *allocator) finish(c *collection) error {
	took := <-c.took
	if a.pending = nil; !a.exact {
		// While the host collects, the card must have queued work to get on with. A card fills its memory in over
		// fillTime, so this much slack is that long's worth of results.
		a.slack = min(max(int(float64(a.total)*took.Seconds()/fillTime.Seconds()), a.total/32), a.total/8)
	}
	laterBytes, laterLoans := a.stats.Live-c.bytes, len(a.lent)-c.loans // these are not known to be needed
	err := a.sweep()
	alive := max(a.stats.Live-laterBytes, 0)
	a.collectAt, a.survivors = a.allowance(alive), max(len(a.lent)-laterLoans, 0)
	a.growFor, a.cheapAt, a.needed = 2*took, c.start.Add(32*took), max(a.needed, alive)
	return err
}

// release gives the driver back the cached blocks that entered the cache before the given age.
func (a *allocator) release(before int) (err error) {
	for size, blocks := range a.cache {
		a.cache[size] = slices.DeleteFunc(blocks, func(b block) bool {
			if b.since < before {
				a.stats.Cached -= size
				a.released[size]++
				err = errors.Join(err, a.drop(b))
			}
			return b.since < before
		})
		if len(a.cache[size]) == 0 {
			delete(a.cache, size)
		}
	}
	return err
}

func (a *allocator) trim() error {
	err := errors.Join(a.collect(), a.release(a.age+1))
	a.releasedAt, a.patience, a.needed = a.held(), 0, 0
	clear(a.released)
	return err
}

// A program that has allocated nothing for idleTime gives back what it does not need. Otherwise each notebook that is left
// open on a shared card would keep gigabytes of garbage.
const (
	idleTime       = 2 * time.Second
	worthReturning = 256 << 20
)

func (a *allocator) watch() {
	a.watching = true
	seen := a.stats.Hits + a.stats.Misses
	time.AfterFunc(idleTime, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.stats.Hits+a.stats.Misses != seen {
			a.watch()
			return
		}
		a.watching, a.idleError = false, a.trim()
	})
}

// Trim gives the driver back all memory that no live buffer holds.
func (a *allocator) Trim() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.trim()
}

// Stats collects first, so that Live counts only buffers that are still reachable.
func (a *allocator) Stats() (Stats, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.collect()
	return a.stats, err
}
