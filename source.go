// Package weft holds the library's own source, so that a weft binary can give notebooks something to import wherever
// it is installed. The library itself starts at package tensor.
package weft

import (
	"embed"
	"path/filepath"
	"runtime"
)

// Source is the module's files that a notebook cell can need. A test checks that no importable package is left out.
//
//go:embed go.mod go.sum LICENSE autograd cudakern dataset evidence finance gpu internal nn progress show tensor
//go:embed chapters/exercise chapters/internal/runner jupyter/ipynb
var Source embed.FS

// BuiltIn returns the folder that this program was compiled from, which may since have gone. It is "" after -trimpath.
func BuiltIn() string {
	_, file, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(file) {
		return ""
	}
	return filepath.Dir(file)
}
