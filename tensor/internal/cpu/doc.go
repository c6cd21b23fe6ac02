// Package cpu runs the fusion graph's kernels on the host.
//
// It compiles nothing. It steps through a program once for each block of elements, and each step is a tight loop over
// that block, so intermediate values stay in cache much as they stay in registers on a card. A loop is package simd's
// where the processor allows, and otherwise its twin in Go. Sizes alone decide the order of a sum, so a result's bits
// never depend on the number of cores.
//
// Read blocks.go, machine.go and access.go for a fused kernel, fold.go for its reductions, and share.go for the cores.
// prefetch.go and stream.go hide the wait for memory. workbench.go is the other kernels' scratch memory. matmul.go is the
// product that linear.go, attention.go and convolution.go build on. softmax.go, norm.go, entropy.go, rolling.go and find.go
// make passes along rows, and rows.go, sort.go, index.go and add_index.go move elements about.
package cpu
