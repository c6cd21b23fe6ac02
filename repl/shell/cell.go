package shell

import (
	"context"
	"strings"

	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/show"
)

// RunCell evaluates a notebook's cell, and stops at the first error. Unlike Run, it takes all the Go between two
// commands as one input, so that none of it runs unless all of it compiles. If the cell ends in an expression, its value
// goes to result, which runs as the user's code does.
func (sh *Shell) RunCell(ctx context.Context, cell engine.Input, result func(show.Output)) error {
	lines := strings.Split(cell.Text, "\n")
	var follower Lines
	done, inCommand, hasMain := 0, false, false
	runTo := func(end int, shown func([]any)) error {
		in := engine.Input{Name: cell.Name, Line: cell.Line + done, Text: strings.Join(lines[done:end], "\n")}
		if done = end; strings.TrimSpace(in.Text) == "" {
			return nil
		} else if ctx.Err() != nil {
			return engine.ErrInterrupted
		}
		if hasMain && !IsCommand(in.Text) && !follower.open { // as a program, whose main does not wait for a missing name
			in.Text += "\npackage main"
		}
		return sh.run(ctx, in, shown)
	}
	for i, line := range lines {
		var err error
		hasMain = hasMain || !follower.open && strings.HasPrefix(line, "func main(")
		if !follower.open && IsCommand(line) {
			inCommand, err = true, runTo(i, display)
		}
		if finished := follower.Add(line); finished && inCommand && err == nil {
			inCommand, err = false, runTo(i+1, display)
		}
		if err != nil {
			return err
		}
	}
	return runTo(len(lines), func(values []any) {
		if outputs := outputsOf(values); len(outputs) == 1 {
			result(outputs[0])
		} else if len(outputs) > 1 {
			result(show.Join(outputs...))
		}
	})
}
