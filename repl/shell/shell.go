package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/repl/engine"
)

// Shell is a session with commands.
type Shell struct {
	Session *engine.Session

	options engine.Options
	notes   []engine.Note
	replay  []string        // what :save writes
	saved   map[string]bool // the files that :save has written, and may write again
	loading int             // how many :load commands are in progress
	reading reading
}

// New returns a shell with an empty session.
func New(options engine.Options) (*Shell, error) {
	session, err := engine.New(options)
	return &Shell{Session: session, options: options, saved: map[string]bool{}}, err
}

// Run evaluates what r holds, each statement or command as soon as it has arrived, and stops at the first error.
// Messages call the text name. After each piece it calls then, unless that is nil.
func (sh *Shell) Run(ctx context.Context, name string, r io.Reader, then func()) error {
	for chunk, err := range chunks(ctx, name, r) {
		if err == nil {
			err = sh.run(ctx, chunk, display)
		}
		if then != nil {
			then()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// run takes one command, or some Go whose values go to shown.
func (sh *Shell) run(ctx context.Context, in engine.Input, shown func([]any)) error {
	if !IsCommand(in.Text) {
		err := sh.eval(ctx, in, func(work engine.Work) { shown(work.Run()) })
		if err == nil && strings.TrimSpace(in.Text) != "" && in.Text != endOfProgram {
			if sh.replay = append(sh.replay, in.Text); engine.StartsProgram(in.Text) {
				sh.replay = append(sh.replay, endOfProgram)
			}
		}
		return err
	}
	c, argument, err := parseCommand(in)
	if err == nil {
		err = c.run(ctx, sh, argument)
	}
	if err == nil && c.replayed {
		sh.replay = append(sh.replay, in.Text)
	}
	if _, located := errors.AsType[*engine.Error](err); err == nil || located || errors.Is(err, ErrQuit) || errors.Is(err, engine.ErrInterrupted) {
		return err
	}
	source, _, _ := strings.Cut(in.Text, "\n")
	return &engine.Error{Message: err.Error(), Places: []engine.Place{{Name: in.Name, Line: in.Line + 1, Column: 1, Source: source}}}
}

func (sh *Shell) eval(ctx context.Context, in engine.Input, handler engine.Handler) error {
	notes, err := sh.Session.Eval(ctx, in, handler)
	sh.notes = append(sh.notes, notes...)
	return advise(err)
}

// withValue evaluates an expression of type T for a command, and hands it to use, which runs as the user's code does.
func withValue[T any](ctx context.Context, sh *Shell, expression engine.Input, use func(T) error) error {
	var want T
	problem := make(chan error, 1)
	err := sh.eval(ctx, expression, func(work engine.Work) {
		if !work.IsExpression {
			return
		}
		values := append(work.Run(), nil)
		if v, ok := values[0].(T); ok {
			problem <- use(v)
		} else {
			problem <- fmt.Errorf("the command takes a %T, and this is of type %T", want, values[0])
		}
	})
	if err != nil {
		return err
	}
	select {
	case err = <-problem:
		return err
	default:
		return fmt.Errorf("the command takes an expression of type %T", want)
	}
}

// Notes returns the notes since it was last called, without those about declarations that have stopped waiting.
func (sh *Shell) Notes() (notes []engine.Note) {
	for _, note := range sh.notes {
		if note.Kind != engine.Waiting || sh.Session.Unresolved() != nil {
			notes = append(notes, note)
		}
	}
	sh.notes = nil
	return notes
}
