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
	a.collectAt = min(a.collectAt, a.allowance())
	return err
}

// allowance is how far the lent bytes may grow from here before a collection.
func (a *allocator) allowance() int { return a.stats.Live + max(a.slack, a.stats.Live/2) }

// due reports whether to collect before asking the driver for a block.
func (a *allocator) due(size int) bool {
	loans := manyLoans
	if a.stats.Live > a.needed+worthReturning {
		loans = someLoans
	}
	return a.stats.Live+size > a.collectAt || len(a.lent) > a.survivors+max(loans, a.survivors/2) ||
		!a.exact && (a.growFor < 0 || !a.cheapAt.IsZero() && time.Now().After(a.cheapAt))
}

func (a *allocator) collect() error {
	start := time.Now()
	runtime.GC()
	if !a.exact {
		// While the host collects, the card must have queued work to get on with. A card fills its memory in over
		// fillTime, so this much slack is that long's worth of results.
		a.slack = min(max(int(float64(a.total)*time.Since(start).Seconds()/fillTime.Seconds()), a.total/32), a.total/8)
	}
	err := a.sweep()
	a.collectAt, a.survivors = a.allowance(), len(a.lent)
	took := time.Since(start)
	a.growFor, a.cheapAt, a.needed = 2*took, start.Add(32*took), max(a.needed, a.stats.Live)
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

// collectEarly is for when the host is about to wait for the card anyway. A collection that is nearly due costs nothing
// now; just after the wait, the card would stand idle through it.
func (a *allocator) collectEarly() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.exact || a.stats.Live <= a.collectAt-a.slack/2 {
		return nil
	}
	return a.collect()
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
