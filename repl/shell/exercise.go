package shell

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/show"
)

const maxAnswerBytes = 1 << 20

func exerciseCommand() command {
	return command{
		name: "exercises", argument: "[NAME]", summary: "list the exercises, or show one; with a file's name too, write its starter there",
		complete: completeExercise,
		run: func(_ context.Context, sh *Shell, argument engine.Input) error {
			name, file := cutCommand(argument.Text)
			if name == "" {
				return sh.listExercises()
			}
			e, err := sh.exercise(name)
			if err != nil {
				return err
			}
			if file = strings.TrimSpace(file); file == "" {
				present(e)
				return nil
			}
			if err := create(Path(file), e.Starter); err != nil {
				return err
			}
			say("Edit it, and then :check %s %s", e.Name, file)
			return nil
		},
	}
}

func hintCommand() command {
	return command{
		name: "hint", argument: "[NAME]", summary: "give a hint for an exercise, or for the latest", complete: completeExercise,
		run: func(_ context.Context, sh *Shell, argument engine.Input) error {
			e, err := sh.exercise(argument.Text)
			if err == nil {
				say("%s", prose(e.Hint))
			}
			return err
		},
	}
}

func solutionCommand() command {
	return command{
		name: "solution", argument: "[NAME]", summary: "show an answer that passes", complete: completeExercise,
		run: func(_ context.Context, sh *Shell, argument engine.Input) error {
			e, err := sh.exercise(argument.Text)
			if err == nil {
				say("%s", e.Solution)
			}
			return err
		},
	}
}

func checkCommand() command {
	return command{
		name: "check", argument: "NAME [FILE|CODE]", summary: "mark an answer to an exercise; with only the name, it reads up to :end",
		takesCUDA: true, named: true, complete: completeExercise,
		run: func(ctx context.Context, sh *Shell, argument engine.Input) error {
			name, answer := cutCommand(argument.Text)
			e, err := sh.exercise(name)
			if err != nil {
				return err
			}
			answer = strings.TrimSpace(strings.TrimSuffix(answer, endMark))
			if kernel := sh.kernelCalled(answer); kernel != nil && e.Func == "" {
				return sh.mark(ctx, e, kernel)
			}
			file, function := "answer", e.Func
			switch isFile := isFileName(answer); {
			case isFile && e.Func != "" && token.IsIdentifier(answer):
				function, answer = answer, ""
			case isFile:
				file = Path(answer)
				if answer, err = readAnswer(file); err != nil {
					return err
				}
			}
			if e.Func == "" {
				return sh.mark(ctx, e, answer)
			}
			if answer != "" && !strings.Contains(answer, e.Func) { // an earlier answer would be marked in its place
				return fmt.Errorf("%s does not define %s", file, e.Func)
			}
			if err := sh.define(ctx, file, answer); err != nil {
				return err
			}
			argument.Text = function
			return withValue(ctx, sh, argument, func(f any) error { return sh.mark(ctx, e, f) })
		},
	}
}

// define evaluates an answer in Go. A function that is left waiting for a name has not replaced the one before it, so
// that is an error here.
func (sh *Shell) define(ctx context.Context, name, source string) error {
	before := len(sh.notes)
	err := sh.Run(ctx, name, strings.NewReader(source), nil)
	if err == nil && len(sh.notes) > before {
		return sh.Session.Unresolved()
	}
	return err
}

// mark displays the verdict on an answer. One that is wrong is no error, so a script goes on.
func (sh *Shell) mark(ctx context.Context, e Exercise, answer any) error {
	evidence.Take()
	verdict, passed := e.Check(answer)
	if ctx.Err() != nil {
		return engine.ErrInterrupted
	}
	show.Emit(verdict)
	show.Evidence()
	if sh.reading.passed == nil {
		sh.reading.passed = map[string]bool{}
	}
	sh.reading.passed[e.Name] = passed
	return nil
}

// exercise finds one by name, and makes it the latest. No name means the latest.
func (sh *Shell) exercise(name string) (Exercise, error) {
	if name == "" {
		name = sh.reading.exercise
	}
	switch {
	case book == nil:
		return Exercise{}, errNoBook
	case name == "":
		return Exercise{}, errors.New("name an exercise; :exercises lists them")
	}
	all := book.Exercises()
	i := slices.IndexFunc(all, func(e Exercise) bool { return strings.EqualFold(e.Name, name) })
	if i < 0 {
		return Exercise{}, fmt.Errorf("there is no exercise %s; :exercises lists them", name)
	}
	sh.reading.exercise = all[i].Name
	return all[i], nil
}

func (sh *Shell) listExercises() error {
	if book == nil {
		return errNoBook
	}
	var rows [][]string
	for _, e := range book.Exercises() {
		state := ""
		if passed, tried := sh.reading.passed[e.Name]; passed {
			state = "passed"
		} else if tried {
			state = "not yet"
		}
		rows = append(rows, []string{e.Chapter, e.Name, e.Title, state})
	}
	show.Table([]string{"chapter", "name", "exercise", "this session"}, rows)
	return nil
}

// present shows an exercise, and the ways to answer it.
func present(e Exercise) {
	file := e.Name + ".cu"
	if e.Func != "" {
		file = e.Name + ".go"
	}
	say("%s\n\n%s\n\n"+
		"To edit this in a file:   :exercise %[3]s %[4]s   and then   :check %[3]s %[4]s\n"+
		"To paste an answer:       :check %[3]s   then the answer, and then   :end\n"+
		"If you are stuck:         :hint   or   :solution",
		prose("### Exercise: "+e.Title+"\n\n"+e.Statement), quoted(e.Starter), e.Name, file)
}

// create writes a new file, and never replaces one, which may hold an answer.
func create(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: choose another name, or remove it", path)
	} else if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func readAnswer(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxAnswerBytes+1))
	if len(text) > maxAnswerBytes {
		return "", fmt.Errorf("%s is over 1 MiB, which is too large for an answer", path)
	}
	return string(text), err
}

// completeExercise completes a name, and then a file.
func completeExercise(words string) (candidates []string) {
	if name, file, ok := strings.Cut(words, " "); ok {
		for _, path := range completePath(file) {
			candidates = append(candidates, name+" "+path)
		}
	} else if book != nil {
		for _, e := range book.Exercises() {
			candidates = append(candidates, e.Name)
		}
	}
	return candidates
}
