// Package optable reads the wide benchmark's table of ops. They are text so that compiled Go, the REPL and a notebook all
// run the same words.
package optable

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed ops.txt
var text string

// Op is a row of ops.txt, whose head explains the marks.
type Op struct{ Name, Marks, Go, PyTorch string }

// Has reports whether the op has a mark.
func (o Op) Has(mark rune) bool { return strings.ContainsRune(o.Marks, mark) }

// All returns the rows in order.
func All() (ops []Op) {
	gap := regexp.MustCompile(`  +`)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			f := gap.Split(line, 4)
			ops = append(ops, Op{f[0], f[1], f[2], f[3]})
		}
	}
	return ops
}

// Prelude declares, given a variable "in" of type map[string]*tensor.Tensor, the variables that some Go expressions use.
func Prelude(expressions string) string {
	var lines []string
	seen := map[string]bool{"tensor": true, "nn": true, "finance": true, "int": true, "true": true, "nil": true}
	unquoted := regexp.MustCompile(`"[^"]*"`).ReplaceAllString(expressions, "")
	for _, match := range regexp.MustCompile(`(?:^|[^.\w])([a-z]\w*)`).FindAllStringSubmatch(unquoted, -1) {
		name := match[1]
		if seen[name] {
			continue
		}
		value, special := map[string]string{
			"r": `in["y"].Dim(0)`, "c": `in["y"].Dim(1)`, "host": `in["y"].Float32s()`,
			"first": `func(t, _ *tensor.Tensor) *tensor.Tensor { return t }`,
		}[name]
		if seen[name] = true; !special {
			value = `in["` + name + `"]`
		}
		lines = append(lines, name+" := "+value+"\n")
	}
	return strings.Join(lines, "")
}
