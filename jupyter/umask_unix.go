//go:build unix

package jupyter

import "syscall"

// readableByAll lets every user read, and none write, what this process and its children go on to create.
func readableByAll() { syscall.Umask(0o022) }
