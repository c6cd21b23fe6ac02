// Package bench measures weft beside PyTorch and JAX, doing the same work on the same machine in one run. Every result is
// checked against a computation on the host before it is timed.
//
// Read workload.go, a topic such as basics.go with its twins in Python, and then run.go. The wide benchmark, of every op,
// starts at internal/optable/ops.txt and wide.go.
package bench
