// Package tensor is n-dimensional arrays with automatic differentiation, on the CPU, an NVIDIA GPU or weft's GPU
// simulator.
//
// What it promises:
//
//   - Storage is written once. A *Tensor is a handle to a value, and Set points the handle at another. Views,
//     expressions and gradients hold values, so no update can corrupt them.
//   - Element-wise ops are lazy. They fuse into one kernel when something needs the result: printing or reading it, a
//     reduction, a matrix product, Set, Backward or Eval. Fusion never changes an element's bits.
//   - There are no modes. An op is recorded for differentiation if one of its operands requires a gradient. Any
//     goroutine may use any tensor.
//   - Nothing is freed by hand, on any device, and nothing moves between devices unasked.
//   - Misuse panics with an *Error that names the op and the shapes, so that formulas chain. Files and opening a
//     device return errors.
//
// Read tensor.go, then elementwise.go with ops_arithmetic.go to see how an op and its gradient are defined, then
// view.go, reduce.go, matmul.go, linear.go and grad.go. Fusion is in internal/graph, and the backends are beside it.
//
// scan.go runs a loop as one kernel, root.go solves equations, and rolling.go slides a window. softmax.go, norm.go,
// entropy.go and attention.go each pair a composed form with a backend's own kernel.
//
// capture.go replays a step as a CUDA graph; capture_cell.go, capture_trace.go, capture_rehearsal.go and
// capture_replay.go follow from it.
//
// The ops that look along a whole axis are in sort.go, gather.go and statistics.go. They stand on the three primitives of
// internal/graph/rows.go; einsum.go, solve.go and conv.go stand on MatMul.
package tensor
