package driver

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func numbered(n int) *Launch {
	var l Launch
	l.Args.AddBits(uint64(n), 8)
	return &l
}

func TestTheQueueKeepsEachCallersOrder(t *testing.T) {
	const callers, each = 4, 5000
	var next [callers]atomic.Uint64
	q := &queue{send: func(f *launchFrame) error {
		if n := binary.LittleEndian.Uint64(f.data); next[f.args[0]].Add(1) != n+1 {
			return errors.New("out of order")
		}
		return nil
	}}
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			for n := range each {
				if q.add(uintptr(caller), numbered(n)); n%997 == 0 || n == each-1 {
					if err := q.empty(); err != nil || next[caller].Load() != uint64(n+1) {
						t.Errorf("after launch %d, %d had been sent: %v", n, next[caller].Load(), err)
					}
				}
			}
		})
	}
	all.Wait()
}

func TestALaunchIsSentUnaskedAndItsRefusalReportedOnce(t *testing.T) {
	sent := make(chan bool)
	q := &queue{send: func(*launchFrame) error { sent <- true; return ErrInvalidLaunch }}
	for range 3 {
		q.add(0, numbered(0))
		select {
		case <-sent:
		case <-time.After(time.Minute):
			t.Fatal("no courier came")
		}
		if first, second := q.empty(), q.empty(); !errors.Is(first, ErrInvalidLaunch) || second != nil {
			t.Errorf("%v, and then %v", first, second)
		}
		time.Sleep(2 * patience)
	}
}
