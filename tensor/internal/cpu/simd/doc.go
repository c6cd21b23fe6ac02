// Package simd holds the CPU backend's loops in vector instructions, and chooses among them for the processor at hand.
//
// The assembly is written by the program in generate, where each loop is described once for AVX2 and AVX-512. Both do
// the same roundings in the same order, so they give the same bits, and what an element gives never depends on its
// neighbours. Every loop has a twin in Go, in package cpu or in package tensor's table of ops, which serves where a
// Set has none.
//
// Read set.go, and then generate/main.go.
package simd

//go:generate go run -C generate .
