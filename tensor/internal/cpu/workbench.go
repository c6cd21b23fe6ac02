package cpu

import (
	"sync"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
)

// bench is one goroutine's room to work in, for the kernels that are not fused ones.
type bench struct {
	notes  simd.Notes
	factor uint64
	rooms  [6][]byte
}

// The first four rooms are for a kernel's own use, and these two for the products that it asks for.
const (
	roomForA = 4 + iota
	roomForB
)

var benches = sync.Pool{New: func() any { return new(bench) }}

func (w *bench) note(i int) unsafe.Pointer { return unsafe.Pointer(&w.notes[i]) }

// space returns one of the bench's rooms, with whatever it held.
func (w *bench) space(room, bytes int) unsafe.Pointer {
	if len(w.rooms[room]) < bytes {
		w.rooms[room] = scratch[byte](bytes)
	}
	return unsafe.Pointer(&w.rooms[room][0])
}

// atBenches shares numbered tasks among the cores, with a bench for each.
func atBenches(tasks, work int, do func(w *bench, task int)) error {
	stop, each := interruptible(work), max(1, tasks/(16*workers(work)))
	shareUntil(stop, ceil(tasks, each), work, func(next func() (int, bool)) {
		w := benches.Get().(*bench)
		defer benches.Put(w)
		for several, ok := next(); ok; several, ok = next() {
			for task := several * each; task < min((several+1)*each, tasks) && stop.Err() == nil; task++ {
				do(w, task)
			}
		}
		fence()
	})
	return stop.Err()
}
