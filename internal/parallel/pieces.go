package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Pieces splits [0, n) into pieces of a size, and has up to so many workers, numbered from 0, take them in turn. It stops
// at the first error.
func Pieces(n, size, workers int, do func(worker, start, end int) error) error {
	if n <= size {
		return do(0, 0, n)
	}
	var group errgroup.Group
	var taken atomic.Int64
	for worker := range min(workers, runtime.GOMAXPROCS(0), (n+size-1)/size) {
		group.Go(func() error {
			for {
				start := int(taken.Add(1)-1) * size
				if start >= n {
					return nil
				}
				if err := do(worker, start, min(start+size, n)); err != nil {
					taken.Store(int64(n/size + 1))
					return err
				}
			}
		})
	}
	return group.Wait()
}
