// Package jupyter runs weft's notebooks: in JupyterLab or JupyterHub, through other jupyter commands, or cell by cell as Go programs.
//
// It uses the Jupyter and the kernels that `weft setup` found or installed, and never writes over a notebook that
// a user has changed.
//
// Read command.go, cells.go, workspace.go, then lab.go with copies.go, settings.go and address.go, and hub.go.
package jupyter
