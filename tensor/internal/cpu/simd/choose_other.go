//go:build !amd64

package simd

// Usable returns the sets that this processor can run.
func Usable() []*Set { return []*Set{Plain} }
