package shell

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/repl/engine"
)

func cudaCommand() command {
	return command{
		name: "cuda", argument: "[FILE|CODE]", summary: "compile CUDA C++, a variable for each kernel; alone, it reads up to :end",
		takesCUDA: true, replayed: true, complete: completePath,
		run: func(_ context.Context, sh *Shell, argument engine.Input) error {
			return sh.defineKernels(argument.Text)
		},
	}
}

// CompileCUDA does what :cuda does with some CUDA C++.
func (sh *Shell) CompileCUDA(source string) error {
	err := sh.defineKernels(source + "\n" + endMark)
	if err == nil {
		sh.replay = append(sh.replay, ":cuda\n"+strings.TrimSpace(source)+"\n"+endMark)
	}
	return err
}

func (sh *Shell) defineKernels(argument string) error {
	m, err := compile(argument)
	if err != nil {
		return err
	}
	module := "kernels"
	for n := 2; sh.Session.Shadow(module, m) != nil; n++ { // chapter 18 imports a package of that name
		if module = fmt.Sprint("kernels", n); n > 100 {
			return errors.New("no name is free for the module; use cudakern.Compile instead")
		}
	}
	var lines []string
	for _, name := range m.Kernels() {
		line := m.Kernel(name).String()
		if sh.Session.Define(name, m.Kernel(name)) != nil {
			line += fmt.Sprintf("\n    is %s.Kernel(%q), since that name is not free in Go", module, name)
		}
		lines = append(lines, line)
	}
	if lines == nil {
		lines = []string{"no plain kernel; an instance of a template is " + module + `.Kernel("name<16>")`}
	}
	say("%s", strings.TrimSpace(m.Warnings()+"\n"+strings.Join(lines, "\n")))
	return nil
}

// kernelCalled returns the kernel in the session's variable of that name, or nil.
func (sh *Shell) kernelCalled(name string) *cudakern.Kernel {
	for _, v := range sh.Session.Variables() {
		if kernel, ok := v.Value.(*cudakern.Kernel); ok && v.Name == name {
			return kernel
		}
	}
	return nil
}

// compile compiles the argument of a command that takes CUDA C++.
func compile(argument string) (*cudakern.Module, error) {
	if isFileName(argument) {
		return cudakern.CompileFile(Path(argument))
	}
	return cudakern.Compile(strings.TrimSuffix(argument, endMark) + "\n")
}

const endMark = ":end"

// fileName matches one word, or words that end in a file's extension.
var fileName = regexp.MustCompile(`^([^\s#{}();]+|[^\n#{};]+\.\w+["']?)$`)

func isFileName(text string) bool {
	return fileName.MatchString(text) && text != endMark && text != "template" && !strings.HasPrefix(text, "__") && !strings.HasPrefix(text, "//")
}

// cudaLines follows the CUDA C++ of a command. It is a file's name; or starts on the command's line and ends with its
// first pair of braces; or starts on the next line and ends at :end.
type cudaLines struct {
	lines []string
}

var commentOrLiteral = regexp.MustCompile(`"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'|//.*|/\*(?s:.*?)(\*/|$)`)

// add takes the next line, of which the first is the rest of the command's own, and reports whether it is the last.
func (c *cudaLines) add(line string) (finished bool) {
	c.lines = append(c.lines, strings.TrimSpace(line))
	if c.lines[len(c.lines)-1] == endMark || isFileName(c.lines[0]) {
		return true
	}
	if c.lines[0] == "" || !strings.Contains(line, "}") {
		return false
	}
	code := commentOrLiteral.ReplaceAllString(strings.Join(c.lines, "\n"), "")
	return strings.Contains(code, "{") && strings.Count(code, "{") <= strings.Count(code, "}")
}

var mainFunction = regexp.MustCompile(`\b(int|auto)\s+main\s*\(`)

// HasMain reports whether some CUDA C++ is a whole program.
func HasMain(source string) bool {
	return mainFunction.MatchString(commentOrLiteral.ReplaceAllString(source, " "))
}
