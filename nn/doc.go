// Package nn is neural-network layers, losses, optimisers and what a training run needs around them, written on package
// tensor's public API alone. They run wherever their tensors live. Misuse panics with a *tensor.Error, as it does there.
//
// There are no modes to switch. A layer is training unless its input is marked by Inference, and computes in its input's
// type if that has 16 bits. A run that a Checkpoint resumes gives the bits of one that never stopped.
//
// Read layers.go, linear.go and parameters.go; then loss.go, optimisers.go, descent.go and cohort.go. The other layers have
// a file each, and transformer.go joins them. trainer.go, batches.go, precision.go, checkpoint.go and metrics.go serve the loop.
package nn
