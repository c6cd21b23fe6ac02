package cpu

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/pbnjay/memory"

	"github.com/weft/weft/tensor/internal/graph"
)

// line is the bytes in a line of the cache, and in the widest vector.
const line = 64

var totalMemory = sync.OnceValue(memory.TotalMemory)

// ballast is memory that is never touched. The collector runs each time the heap doubles, so in a small program it would
// run every few results and take half the time. With much more, memory leaves the cache before it is used again; but
// more cores have more cache, and lose more by being stopped.
var ballast = sync.OnceValue(func() []byte { return make([]byte, min(max(runtime.GOMAXPROCS(0), 8), 16)*4<<20) })

// Alloc leaves room to the end of a line for a vector loop. It refuses a size that cannot fit, since Go would end the
// process.
func (Backend) Alloc(bytes int) (*graph.Buffer, error) {
	ballast()
	if bytes <= line {
		small := new(struct {
			words [line / 8]uint64
			graph.Buffer
		})
		small.Bytes, small.Host = bytes, Slice[byte](unsafe.Pointer(&small.words), line)[:bytes]
		return &small.Buffer, nil
	}
	if total := totalMemory(); total > 0 && uint64(bytes) > total {
		return nil, fmt.Errorf("out of memory: %d bytes are needed and this machine has %d", bytes, total)
	}
	return &graph.Buffer{Bytes: bytes, Host: uncleared(roundUp(bytes, line))[:bytes]}, nil
}

// Memory collects garbage, and returns the bytes of Go's heap that are in use, idle, and taken from the system.
func Memory() (live, idle, taken int) {
	var m runtime.MemStats
	unused := len(ballast())
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc) - unused, int(m.HeapIdle - m.HeapReleased), int(m.HeapSys) - unused
}

// uncleared returns memory from Go's heap as it was last left. Clearing it would take as long as most kernels do, and
// on one core. A Builder is the standard library's way to such memory. Go aligns a multiple of line to a line.
func uncleared(bytes int) []byte {
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0) // an empty string need not have an address
	return unsafe.Slice(unsafe.StringData(b.String()), bytes)
}

// scratch returns room for n elements, whatever they hold.
func scratch[T any](n int) []T {
	var v T
	return Slice[T](unsafe.Pointer(unsafe.SliceData(uncleared(roundUp(max(n*int(unsafe.Sizeof(v)), 1), line)))), n)
}
