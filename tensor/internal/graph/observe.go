package graph

import (
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"
)

// Observer watches one goroutine's work while a step is captured. It cannot travel with the operands, as modes do: a
// random draw has none, and a parameter is shared with goroutines that are not being watched.
type Observer interface {
	// Refuse returns the error for something that a replay could not repeat.
	Refuse(what string) error
}

var (
	observing atomic.Int32 // how many goroutines; while none is, asking costs one load
	observers sync.Map     // by goroutine
)

// Observe shows o the calling goroutine's work, until stop is called.
func Observe(o Observer) (stop func()) {
	id := goid.Get()
	observers.Store(id, o)
	observing.Add(1)
	return func() {
		observing.Add(-1)
		observers.Delete(id)
	}
}

// Observed returns the calling goroutine's observer, or nil.
func Observed() Observer {
	if observing.Load() == 0 {
		return nil
	}
	return ownObserver()
}

func ownObserver() Observer {
	o, _ := observers.Load(goid.Get())
	own, _ := o.(Observer)
	return own
}

// Unrepeatable returns an error if the calling goroutine is capturing a step.
func Unrepeatable(what string) error {
	if o := Observed(); o != nil {
		return o.Refuse(what)
	}
	return nil
}
