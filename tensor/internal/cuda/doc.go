// Package cuda runs the fusion graph's kernels through a driver.Device, which may be a card or the simulator.
//
// All its work goes to the device's default stream, in order. That is what lets the allocator hand a dropped buffer
// out again at once: the kernels that still read it are ahead in the queue.
//
// Read backend.go; source.go and generate.go for how a fused kernel is written; launch.go, reduce.go and arrivals.go for how
// it is run; then allocator.go, which lends memory, and allocator_collect.go, which takes it back.
// staging.go copies to and from the host.
//
// plain.go and job.go launch the hand-written kernels. Each has a file named after its work, such as softmax.go, sort.go and
// attention.go. A matrix product goes from matmul_problem.go through matmul_choose.go and matmul_plan.go to matmul.go,
// and a convolution from convolution.go through convolution_plan.go.
//
// A captured step's launches go through record.go and recording.go, get their memory in workspace.go, are ordered by
// schedule.go, and run again in replay.go. That sees only launches, so a primitive does nothing else on the device, takes
// all its memory from the allocator and as arguments, and declares const what it only reads.
package cuda
