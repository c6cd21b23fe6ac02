package cpu

import "golang.org/x/sys/unix"

// preferHugePages asks for one fault, and one entry of the TLB, for each 2 MiB in place of each 4 KiB.
func preferHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice, which a kernel may not take
}
