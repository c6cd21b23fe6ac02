package parallel_test

import (
	"errors"
	"fmt"
	"io"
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

func TestPiecesCoverEverythingOnce(t *testing.T) {
	for _, n := range []int{0, 6, 7, 8, 700} {
		seen, busy := make([]int, n), make([]atomic.Bool, 3)
		err := parallel.Pieces(n, 7, len(busy), func(worker, start, end int) error {
			if busy[worker].Swap(true) || end-start > 7 {
				return fmt.Errorf("worker %d was given %d to %d", worker, start, end)
			}
			for i := start; i < end; i++ {
				seen[i]++
			}
			busy[worker].Store(false)
			return nil
		})
		if err != nil || !slices.Equal(seen, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d: %v, %v", n, seen, err)
		}
	}
}

func TestPiecesStopAtAnError(t *testing.T) {
	var calls atomic.Int64
	err := parallel.Pieces(1000, 1, 3, func(int, int, int) error {
		calls.Add(1)
		return io.ErrUnexpectedEOF
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) || calls.Load() > 3 {
		t.Errorf("%v, after %d pieces", err, calls.Load())
	}
}
