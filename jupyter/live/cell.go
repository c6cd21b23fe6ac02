package live

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/jupyter/magic"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
)

// cell is a cell's text, with its % and ! commands taken out.
type cell struct {
	lines    []string // as many as the text has, so that positions hold; a command leaves a blank one
	commands []command
	open     bool // whether it ends within a statement
}

type command struct {
	line int // from 0
	text string
}

func linesOf(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
}

// special returns the line that makes a cell something other than Go, as %%cuda does, or -1.
func special(lines []string) int {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 || !magic.IsSpecial(lines[first]) {
		return -1
	}
	return first
}

// parse takes a line for a command only between statements, so a raw string can hold anything.
func parse(lines []string) cell {
	c := cell{lines: make([]string, len(lines))}
	var follower shell.Lines
	for i := 0; i < len(lines); i++ {
		if c.open || !magic.IsCommand(lines[i]) {
			c.lines[i], c.open = lines[i], !follower.Add(lines[i])
			continue
		}
		text, last := magic.Command(lines, i)
		c.commands, i = append(c.commands, command{i, text}), last
	}
	return c
}

// main returns the index of the command that makes a func main, as gonb's %% does, or -1.
func (c cell) main() int {
	return slices.IndexFunc(c.commands, func(c command) bool { return magic.OpensMain(c.text) || strings.HasPrefix(c.text, "%exec ") })
}

func (k *kernel) runCell(ctx context.Context, e *execution) error {
	if name, asks := question(e.Code); asks {
		d, err := k.shell.Session.Describe(name)
		e.payload = append(e.payload, wire.Object{"source": "page", "start": 0, "data": wire.Object{"text/plain": d.Text}})
		return err
	}
	lines := linesOf(e.Code)
	if at := special(lines); at >= 0 {
		text, _ := magic.Command(lines[:at+1], at)
		return e.placed(command{at, text}, k.runSpecial(ctx, magic.Words(text), at, strings.Join(lines[at+1:], "\n")))
	}
	c := parse(lines)
	if main := c.main(); main >= 0 {
		return k.runWithMain(ctx, e, c, main)
	}
	done := 0
	for _, command := range c.commands {
		if err := k.runGo(ctx, e, done, c.lines[done:command.line]); err != nil {
			return err
		}
		if err := e.placed(command, k.obey(ctx, command.text)); err != nil {
			return err
		}
		done = command.line
	}
	return k.runGo(ctx, e, done, c.lines[done:])
}

// question reads a cell such as ?x.MatMul or x.MatMul?.
func question(code string) (name string, ok bool) {
	code = strings.TrimSpace(code)
	name = strings.Trim(code, "?")
	return name, name != code && name != "" && !strings.ContainsAny(name, " \n/!%:")
}

// runWithMain runs a cell in gonb's order: every command, then the declarations, then main.
func (k *kernel) runWithMain(ctx context.Context, e *execution, c cell, main int) error {
	opener := c.commands[main]
	for _, command := range slices.Delete(c.commands, main, main+1) {
		if err := e.placed(command, k.obey(ctx, command.text)); err != nil {
			return err
		}
	}
	words := magic.Words(opener.text)
	declarations, body := c.lines[:opener.line], slices.Concat([]string{"func() {"}, c.lines[opener.line+1:], []string{"}()"})
	if c.open { // then the error is about the cell's own last line
		body = body[:len(body)-1]
	}
	if words[0] == "%exec" && len(words) > 1 {
		declarations, body, words = c.lines, []string{words[1] + "()"}, words[1:]
	}
	if err := k.runGo(ctx, e, 0, declarations); err != nil {
		return err
	}
	if len(words) > 1 {
		os.Args = append(os.Args[:1], words[1:]...)
	}
	defer func() { os.Args = os.Args[:1] }()
	flag.VisitAll(func(f *flag.Flag) { _ = f.Value.Set(f.DefValue) }) // one that refuses its default keeps its value
	if err := flag.CommandLine.Parse(os.Args[1:]); err != nil {
		return e.placed(opener, err)
	}
	return k.runGo(ctx, e, opener.line, body)
}

// explainUndefined says so if the name that an error misses was a variable of an earlier cell's main.
func (k *kernel) explainUndefined(err error) error {
	e, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	name, ok := strings.CutPrefix(e.Message, "undefined: ")
	if !ok || !token.IsIdentifier(name) {
		return err
	}
	declares := regexp.MustCompile(`(?m)^(var +` + name + ` |(\w+, *)*` + name + `(, *\w+)* *:=)`)
	for i, earlier := range slices.Backward(k.history[:max(len(k.history)-1, 0)]) {
		c := parse(linesOf(earlier.input))
		if main := c.main(); main >= 0 && declares.MatchString(strings.Join(c.lines[c.commands[main].line:], "\n")) {
			e.Message += fmt.Sprintf("; the %s in In[%d] ended with that cell, as it is under %%%%: delete the %%%% line to keep it", name, i+1)
			break
		}
	}
	return err
}

// runGo runs lines of Go and of the REPL's commands, which come after some others of the cell.
func (k *kernel) runGo(ctx context.Context, e *execution, after int, lines []string) error {
	count := len(k.history)
	return k.shell.RunCell(ctx, engine.Input{Name: e.name, Line: after, Text: strings.Join(lines, "\n")}, func(o show.Output) {
		if ctx.Err() == nil { // else it is the late result of work that was left to finish
			k.out.result(o, count)
		}
	})
}

// placed gives a command's error its line.
func (e *execution) placed(c command, err error) error {
	if _, located := errors.AsType[*engine.Error](err); err == nil || located {
		return err
	}
	return &engine.Error{Message: strings.TrimSpace(err.Error()), Places: []engine.Place{{Name: e.name, Line: c.line + 1, Column: 1, Source: c.text}}}
}
