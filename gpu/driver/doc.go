// Package driver is the line between weft and a GPU: an interface shaped like the CUDA driver API, and its
// implementation on NVIDIA's libcuda, which is loaded at run time so that weft builds and starts without it.
//
// Every method may be called from any goroutine, and every failure is returned as an error. Work given to the nil
// stream runs in order, after all earlier work on every stream and before all later work.
//
// Read driver.go, launch.go and errors.go for the interface, and graph.go and tensor_map.go for what a device may add to it.
// Then read the libcuda files for the real card.
package driver
