// Package client runs cells in a Jupyter kernel from Go, with no Jupyter installed. The live kernel's tests, its
// benchmark and `weft book check --live` use it.
//
// Read client.go, then start.go.
package client
