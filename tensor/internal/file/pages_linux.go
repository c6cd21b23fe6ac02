package file

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for 2 MiB pages for memory that is about to be filled. Most of a program's first load is
// otherwise spent in a fault for every 4 KiB.
func preferHugePages(b []byte) {
	if len(b) >= 4<<20 {
		toPage := -uintptr(unsafe.Pointer(&b[0])) % uintptr(os.Getpagesize())
		_ = unix.Madvise(b[toPage:], unix.MADV_HUGEPAGE) // only advice
	}
}
