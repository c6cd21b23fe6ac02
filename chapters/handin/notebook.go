package handin

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/jupyter/ipynb"
)

// notebook gathers the answers in the cells of either kernel. It does not mind cells that would not run.
type notebook struct {
	code    goCode
	written map[string]string // the files that cells wrote
	kernels []string          // the names of those in %%cuda cells
	answers []Answer
}

func inNotebook(file, text string) ([]Answer, error) {
	nb, err := ipynb.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	var n notebook
	for i, cell := range nb.Cells {
		if cell.Type == ipynb.Code {
			n.add(fmt.Sprintf("%s, cell %d", file, i+1), plain(string(cell.Source)))
		}
	}
	// Cells are run in any order, so a function's last definition may stand below its check. A chapter's own functions
	// can share a name with another chapter's exercise, so they count only in a notebook that checks nothing.
	checked := slices.Clone(n.answers)
	for _, a := range n.code.functions(file) {
		if !isChapter(nb) || slices.ContainsFunc(checked, func(c Answer) bool { return c.Exercise == a.Exercise }) {
			n.answers = append(n.answers, a)
		}
	}
	if len(n.answers) == 0 && !isChapter(nb) && !strings.Contains(file, "0-contents") {
		return nil, errors.New("it answers no exercise")
	}
	return n.answers, nil
}

// isChapter reports whether a notebook began as one of the book's, whose cells carry the mark of their recording.
func isChapter(nb *ipynb.Notebook) bool {
	return slices.ContainsFunc(nb.Cells, func(c ipynb.Cell) bool { return c.Metadata["weft"] != nil })
}

var (
	checkCommand = pattern(`(?m)^[ \t]*:check[ \t]+([\w-]+)`)
	mainLine     = pattern(`(?m)^(%%|%main)( .*)?$`)
)

func (n *notebook) add(from, source string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(source, "\n"), "\n")
	switch words := append(strings.Fields(first), ""); words[0] {
	case "%%cuda":
		answers, _ := inCUDA(from, rest) // most kernels are experiments
		n.answers, n.kernels = append(n.answers, answers...), append(n.kernels, landmarks(rest)...)
		return
	case "%%writefile":
		file := words[len(words)-2]
		if n.written == nil {
			n.written = map[string]string{}
		}
		n.written[file] = rest
		return
	}
	commands := checkCommand().FindAllStringSubmatchIndex(source, -1)
	commands = append(commands, []int{len(source)})
	n.addGo(from, source[:commands[0][0]])
	for i, at := range commands[:len(commands)-1] {
		argument, after, _ := strings.Cut(source[at[1]:commands[i+1][0]], ":end")
		n.addCommand(from, source[at[2]:at[3]], strings.TrimSpace(argument))
		n.addGo(from, after)
	}
}

// addGo takes a cell's declarations, and then its calls of exercise.Check.
func (n *notebook) addGo(from, source string) {
	declared, inMain := source, ""
	if at := mainLine().FindStringIndex(source); at != nil {
		declared, inMain = source[:at[0]], source[at[1]:]
	}
	top, statements := lex(declared), lex(inMain)
	main := n.code.add(top)
	calls := append(checks(top), checks(statements)...)
	if len(calls) == 0 {
		return
	}
	scope := goCode{slices.Clip(n.code.items), maps.Clone(n.code.byName)} // main's variables end with the cell
	scope.add(main)
	scope.add(statements)
	for _, call := range calls {
		e, err := exercise.Find(call.name)
		if err != nil {
			continue
		}
		a := scope.answer(e, from, call.argument)
		if e.Func == "" && a.Source == "" && a.Go == "" && slices.Contains(n.kernels, a.Value) {
			continue // its %%cuda cell is the answer
		}
		for file, text := range n.written {
			if e.Func == "" && a.Source == "" && strings.Contains(a.Go+a.Value, `"`+file+`"`) {
				a = cudaAnswer(e, from, text)
			}
		}
		n.answers = append(n.answers, a)
	}
}

// addCommand takes the live kernel's :check, whose argument is code, a function's name or a file's.
func (n *notebook) addCommand(from, name, argument string) {
	e, err := exercise.Find(name)
	if err != nil {
		return
	}
	first, _, _ := strings.Cut(argument, "\n")
	if text, ok := n.written[strings.TrimSpace(first)]; ok {
		argument = text
	}
	switch isCode := strings.Contains(argument, "{"); {
	case e.Func == "" && isCode:
		n.answers = append(n.answers, cudaAnswer(e, from, argument))
	case e.Func != "" && isCode:
		n.code.add(lex(argument))
		n.answers = append(n.answers, n.code.answer(e, from, e.Func))
	case e.Func != "" && n.code.has(argument):
		n.answers = append(n.answers, n.code.answer(e, from, argument))
	}
}
