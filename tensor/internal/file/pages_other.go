//go:build !linux

package file

func preferHugePages([]byte) {}
