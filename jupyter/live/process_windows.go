package live

import (
	"errors"
	"log"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// redirect replaces the process's standard streams, and returns the file that standard error was.
func redirect(stdout, stderr *os.File) (console *os.File, err error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	console, os.Stdin, os.Stdout, os.Stderr = os.Stderr, empty, stdout, stderr
	log.SetOutput(stderr)
	return console, errors.Join(
		windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(stdout.Fd())),
		windows.SetStdHandle(windows.STD_ERROR_HANDLE, windows.Handle(stderr.Fd())))
}

// awaitEnd returns when a process has ended. Jupyter hands down a handle to it here, and not its number.
func awaitEnd(handle int) {
	if _, err := windows.WaitForSingleObject(windows.Handle(handle), windows.INFINITE); err != nil {
		select {} // a launcher between the two did not pass the handle on
	}
}

func commandShell() []string { return []string{"cmd", "/c"} }

func stopWhole(*exec.Cmd) {}
