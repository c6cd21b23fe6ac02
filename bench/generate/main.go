// Command generate writes the wide benchmark's ops as Go functions.
package main

import (
	"fmt"
	"go/format"
	"log"
	"os"

	"github.com/weft/weft/bench/internal/optable"
)

const head = `// Code generated from internal/optable/ops.txt. DO NOT EDIT.

package bench

import (
	"runtime"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// compiledOps binds each op's text to operands.
var compiledOps = map[string]func(in operands) func() *tensor.Tensor{
`

func main() {
	source := []byte(head)
	for _, op := range optable.All() {
		body := "return " + op.Go
		if op.Has('h') {
			body = "runtime.KeepAlive(" + op.Go + "); return nil"
		}
		source = fmt.Appendf(source, "%q: func(in operands) func() *tensor.Tensor {\n%sreturn func() *tensor.Tensor { %s }\n},\n", op.Go, optable.Prelude(op.Go), body)
	}
	source, err := format.Source(append(source, '}'))
	if err == nil {
		err = os.WriteFile("wide_gen.go", source, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
