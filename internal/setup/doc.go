// Package setup gets a machine ready for weft: a CUDA toolkit with a C++ compiler, Go, the notebook kernels and JupyterLab.
//
// Each step first looks for something that works, then installs from conda-forge into weft's own folder, and failing
// that says what to install. A step's result counts only once it is whole, so set-up can be repeated, interrupted or
// started twice at once. A step that fails does not stop those that do not depend on it.
//
// Read setup.go, then the steps: cuda.go, live.go, golang.go, kernel.go (with library.go), warm.go and jupyter.go. They
// share conda.go (installing), kernelspec.go, check.go (trying a program) and progress.go. prepare.go fills a folder from
// which kit.go installs with no network, and shared.go has what an installation for many users adds.
package setup
