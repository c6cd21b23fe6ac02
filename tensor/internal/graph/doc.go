// Package graph holds tensor values, stored or still pending, and turns pending ones into fused kernels for a backend.
//
// A Node's value never changes. Only its form does: evaluation replaces a pending expression by storage and drops
// the expression's inputs. That is one atomic swap, so any goroutine may use any node; at worst two of them compute
// the same value.
//
// Callers check shapes and types. The only errors here are a backend's.
//
// Read dtype.go, op.go and node.go for the values; view.go and layout.go for strides; then eval.go, lower.go and
// plan.go, which make the Kernel of kernel.go. bound.go keeps pending expressions small, follow.go lets a result lie as its
// operands do, finish.go ends a reduction with the ops on its totals, and single.go spares one small op all of that.
//
// backend.go, matmul.go, rows.go and substitute.go say what every backend must do. softmax.go, norm.go, attention.go and
// the like each offer it a kernel of its own, and plain.go readies the operands. observe.go watches a captured step,
// and rehearsal.go, with fingerprint.go, is the backend on which one is rehearsed.
package graph
