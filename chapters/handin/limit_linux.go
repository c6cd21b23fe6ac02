package handin

import (
	"errors"
	"os/exec"
	"runtime/debug"
	"syscall"
)

// limit binds this process, and each that it starts, to so many bytes of memory and of any one file.
func limit(bytes int64) error {
	debug.SetMemoryLimit(bytes / 2) // garbage must not count against an answer
	most := &syscall.Rlimit{Cur: uint64(bytes), Max: uint64(bytes)}
	return errors.Join(syscall.Setrlimit(syscall.RLIMIT_DATA, most), syscall.Setrlimit(syscall.RLIMIT_FSIZE, most),
		syscall.Setrlimit(syscall.RLIMIT_CORE, new(syscall.Rlimit)))
}

// endGroup kills a worker that was started by child.Shield, and whatever it has started.
func endGroup(worker *exec.Cmd) error { return syscall.Kill(-worker.Process.Pid, syscall.SIGKILL) }
