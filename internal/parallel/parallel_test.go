package parallel_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/internal/parallel"
)

func upTo(n int) (jobs []int) {
	for i := range n {
		jobs = append(jobs, i)
	}
	return jobs
}

func TestResultsKeepTheirOrder(t *testing.T) {
	for _, n := range []int{0, 1, 2, 300} {
		got := slices.Collect(parallel.Map(slices.Values(upTo(n)), func(i int) int {
			time.Sleep(time.Duration(2-i%3) * 100 * time.Microsecond)
			return i
		}))
		if !slices.Equal(got, upTo(n)) {
			t.Errorf("%d jobs gave %v", n, got)
		}
	}
}

func TestLeavingTheLoopEndsTheWork(t *testing.T) {
	var started, ended atomic.Int64
	most := 4 * runtime.GOMAXPROCS(0)
	for range parallel.Map(slices.Values(upTo(10*most)), func(i int) int64 {
		started.Add(1)
		time.Sleep(time.Duration(min(i, 5)) * time.Millisecond)
		return ended.Add(1)
	}) {
		break
	}
	if n := started.Load(); n > int64(most) || n != ended.Load() {
		t.Errorf("%d jobs started, of at most %d, and %d have ended", n, most, ended.Load())
	}
}
