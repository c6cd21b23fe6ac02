package exercise

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/show"
)

// Find returns the exercise of a name.
func Find(name string) (*mark.Exercise, error) {
	var names []string
	for _, e := range All() {
		if strings.EqualFold(e.Name, name) {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("there is no exercise %q; the book has %s", name, strings.Join(names, ", "))
}

// named is Find for a cell, where a wrong name is misuse.
func named(name string) *mark.Exercise {
	e, err := Find(name)
	if err != nil {
		panic(err)
	}
	return e
}

// Check marks an answer on the simulator and displays the verdict. The answer is CUDA C++ as a string or a compiled kernel, or a
// function if the exercise is in Go. To have the verdict as a value, use Find and the exercise's own Check.
func Check(name string, answer any) {
	if source, ok := answer.(string); ok {
		answer = strings.TrimPrefix(source, "\n") // so that line 1 is the one after the opening quote
	}
	show.Value(named(name).Check(answer))
}

var codeSpan = regexp.MustCompile("`([^`]*)`")

// Hint displays an exercise's hint.
func Hint(name string) {
	hint := named(name).Hint
	show.Emit(show.Output{Text: hint, HTML: "<div>" + codeSpan.ReplaceAllString(html.EscapeString(hint), "<code>$1</code>") + "</div>"})
}

// Solution displays an answer that passes.
func Solution(name string) {
	show.Emit(show.Output{Text: strings.TrimSpace(named(name).Solution)})
}
