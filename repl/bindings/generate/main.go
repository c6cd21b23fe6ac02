// Command generate writes the tables through which the evaluator calls compiled packages. Run it with
// go generate ./repl/bindings after changing the API or the documentation of one of them.
package main

import (
	"log"
	"os"

	"github.com/weft/weft/internal/version"
)

// target is one generated file.
type target struct {
	file     string // relative to repl/bindings
	header   string // the package clause, and the imports that do not depend on paths
	function string // the name of the function that returns the packages
	typeName string
	paths    []string
	docs     bool
}

func targets() []target {
	weft := target{
		file:     "weft_gen.go",
		header:   "package bindings\n\nimport \"" + version.Module + "/repl/engine\"",
		function: "generated", typeName: "engine.Package", docs: true,
	}
	// To offer another package, add it here.
	for _, name := range []string{
		"cudakern", "cudakern/inspect", "cudakern/program", "gpu/driver", "gpu/kernels", "gpu/nvrtc", "gpu/sim", "gpu/sim/report",
		"dataset", "evidence", "finance", "nn", "progress", "show", "tensor", "tensor/keep", "tensor/matrix", "tensor/quant",
	} {
		weft.paths = append(weft.paths, version.Module+"/"+name)
	}
	// ixgo brings the other standard packages. It would interpret this one, and log.Fatal could not be caught.
	standard := target{file: "../engine/standard_gen.go", header: "package engine", function: "generated", typeName: "Package", paths: []string{"log"}}
	// The book is above the REPL, so its tables are kept with it.
	book := weft
	book.file, book.paths = "../../chapters/prompt/exercise_gen.go", []string{version.Module + "/chapters/exercise"}
	book.header = "package prompt\n\nimport \"" + version.Module + "/repl/engine\""
	return []target{weft, standard, book}
}

func main() {
	for _, t := range targets() {
		source, err := t.source()
		if err == nil {
			err = os.WriteFile(t.file, source, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
