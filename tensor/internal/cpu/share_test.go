package cpu

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/internal/interrupt"
)

func TestEachTaskIsDoneOnceAndThenTheHelpersGo(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for tasks := range 200 {
				done := make([]int, tasks)
				share(tasks, longWork, func(next func() (int, bool)) {
					for task, ok := next(); ok; task, ok = next() {
						runtime.Gosched()
						done[task]++
					}
				})
				for task, times := range done {
					if times != 1 {
						t.Errorf("task %d of %d was done %d times", task, tasks, times)
					}
				}
			}
		})
	}
	callers.Wait()
	for deadline := time.Now().Add(time.Minute); helpers.Load() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d helpers are still waiting for work", helpers.Load())
		}
	}
}

func TestEveryCoreJoinsIn(t *testing.T) {
	const cores = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	for range 50 { // with helpers that are new, waiting, and about to go
		var arrived atomic.Int32
		deadline := time.Now().Add(time.Minute)
		share(cores, longWork, func(func() (int, bool)) {
			for arrived.Add(1); arrived.Load() < cores && time.Now().Before(deadline); {
				runtime.Gosched()
			}
		})
		if arrived.Load() != cores {
			t.Fatalf("%d workers came, of %d", arrived.Load(), cores)
		}
		time.Sleep(patience / 2)
	}
}

func TestOnlyLongWorkIsInterrupted(t *testing.T) {
	const tasks = 10000
	for work, want := range map[int]error{longWork: context.Canceled, longWork - 1: nil} {
		var done atomic.Int32
		err := atBenches(tasks, work, func(*bench, int) {
			interrupt.Raise()
			done.Add(1)
		})
		if !errors.Is(err, want) || (done.Load() == tasks) != (want == nil) {
			t.Errorf("work %d: %v after %d tasks", work, err, done.Load())
		}
	}
}

func TestEachWorkerStartsOnItsOwnPortionAndTakesOverTheRest(t *testing.T) {
	var order []int
	j := newJob(context.Background(), 10, 3, func(next func() (int, bool)) {
		for task, ok := next(); ok; task, ok = next() {
			order = append(order, task)
		}
	})
	if j.work(1); !slices.Equal(order, []int{3, 4, 5, 6, 7, 8, 9, 0, 1, 2}) {
		t.Errorf("a worker left alone did the tasks in the order %v", order)
	}
}
