// Package parallel spreads reading, writing and copying over the cores.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// Map works on several jobs at once, and yields their results in the jobs' order. It runs only a few jobs ahead of the
// loop over it, so results do not pile up, and none is still running when that loop has ended.
func Map[Job, Result any](jobs iter.Seq[Job], work func(Job) Result) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		queue := make(chan chan Result, 4*runtime.GOMAXPROCS(0))
		var held *Job // the last job stays on this goroutine, so that a small file wakes no other core
		for next := range jobs {
			if held != nil {
				if len(queue) == cap(queue) && !yield(<-<-queue) {
					return
				}
				job, result := *held, make(chan Result, 1)
				queue <- result
				running.Go(func() { result <- work(job) })
			}
			held = &next
		}
		if held == nil {
			return
		}
		last := work(*held)
		for len(queue) > 0 {
			if !yield(<-<-queue) {
				return
			}
		}
		yield(last)
	}
}
