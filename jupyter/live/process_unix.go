//go:build unix

package live

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// redirect replaces the process's standard streams, and returns the file that standard error was.
func redirect(stdout, stderr *os.File) (console *os.File, err error) {
	saved, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(saved), "console"), errors.Join(
		unix.Dup2(int(empty.Fd()), unix.Stdin), unix.Dup2(int(stdout.Fd()), unix.Stdout), unix.Dup2(int(stderr.Fd()), unix.Stderr), empty.Close())
}

// awaitEnd returns when a process has ended. A signal still reaches one that is not yet reaped, but its children have
// a new parent by then.
func awaitEnd(pid int) {
	for direct := os.Getppid() == pid; !errors.Is(unix.Kill(pid, 0), unix.ESRCH) && (!direct || os.Getppid() == pid); {
		time.Sleep(250 * time.Millisecond)
	}
}

func commandShell() []string { return []string{"bash", "-c"} }

// stopWhole makes the end of a command's context end what the command has started, too.
func stopWhole(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGTERM) }
}
