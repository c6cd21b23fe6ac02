package cpu

import (
	"unsafe"
)

// An ordinary store first reads its line from memory. A result that will have left the cache before it is read is
// written straight past it instead, which saves that read.
const (
	pastCache      = 8 << 20   // bytes in such a result
	shortestStream = 32 * line // a run's ragged ends are stored as usual, so they must be a small part of it
)

// streams reports whether to stream a result of so many bytes.
func streams(bytes int) bool { return Vectors.Stream != nil && bytes >= pastCache }

// stream copies bytes. Other cores may not see them until after a fence.
func stream(dst, src unsafe.Pointer, bytes int) {
	z, a := Slice[byte](dst, bytes), Slice[byte](src, bytes)
	head := min(int(-uintptr(dst)%line), bytes)
	tail := head + (bytes-head)&^(line-1)
	if copy(z[:head], a); tail > head {
		Vectors.Stream(unsafe.Pointer(&z[head]), unsafe.Pointer(&a[head]), tail-head)
	}
	copy(z[tail:], a[tail:])
}

// transfer is copy, on as many cores as that is worth.
func transfer(dst, src []byte) {
	const perCycle, piece = 4, 4 * taskSize // bytes
	if workers(len(src)/perCycle) == 1 && len(src) < pastCache {
		copy(dst, src)
		return
	}
	streamed := streams(len(src))
	share(ceil(len(src), piece), len(src)/perCycle, func(next func() (int, bool)) {
		for task, ok := next(); ok; task, ok = next() {
			if start, n := task*piece, min(piece, len(src)-task*piece); streamed {
				stream(unsafe.Pointer(&dst[start]), unsafe.Pointer(&src[start]), n)
			} else {
				copy(dst[start:], src[start:][:n])
			}
		}
		fence()
	})
}

// fence lets other cores see what this one has streamed. If that is nothing, it costs next to nothing.
func fence() {
	if Vectors.Fence != nil {
		Vectors.Fence()
	}
}
