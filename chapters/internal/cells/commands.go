package cells

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft/weft/chapters/internal/runner"
	"github.com/weft/weft/jupyter/magic"
)

// commands fills in the cell's steps, and returns the rest as Go, or "" if nothing is left.
func (s *Session) commands(c *Cell, at token.Position, lines []string, statement string) (string, error) {
	fail := func(i int, err error) (string, error) {
		return "", fmt.Errorf("%s:%d: %w", at.Filename, at.Line+i, err)
	}
	if magic.IsSpecial(lines[0]) {
		command, _ := magic.Command(lines[:1], 0)
		step, err := special(magic.Words(command), lines[1:])
		if err != nil {
			return fail(0, err)
		}
		c.Steps = append(c.Steps, step)
		return "", nil
	}

	// Every line of the cell stays one line of the file, so that errors point into the chapter.
	code, hasGo, closing := make([]string, len(lines)), false, ""
	for i := 0; i < len(lines); i++ {
		line, first := lines[i], i
		switch isPackage := strings.HasPrefix(line, "package"); {
		case !magic.IsCommand(line) && !isPackage:
			code[i], hasGo = line, hasGo || strings.TrimSpace(line) != ""
			continue
		case insideText(code[:i]):
			return fail(i, errors.New("gonb takes a line that starts with %, ! or package out of the cell, even in a string or comment: indent it"))
		case isPackage:
			continue
		}
		var command string
		var err error
		command, i = magic.Command(lines, i)
		switch words := magic.Words(command[1:]); {
		case len(words) == 0:
			err = errors.New("the command is empty")
		case strings.HasPrefix(command, "!*"):
			err = errors.New("!* works in gonb's own folder, which a chapter cannot rely on")
		case command[0] == '!':
			c.Steps = append(c.Steps, runner.Step{Kind: runner.Shell, Args: []string{"/bin/bash", "-c", strings.TrimSpace(command[1:])}})
		case magic.OpensMain(line):
			code[first], closing, c.Args = "func main() { flag.Parse(); "+statement, "}", words[1:]
			hasGo = hasGo || statement != ""
		case words[0] == "exec" && len(words) > 1:
			code[first], c.Args = "func main() { flag.Parse(); "+words[1]+"() }", words[2:]
		default:
			err = s.configure(c, words)
		}
		if err != nil {
			return fail(first, err)
		}
	}
	if !hasGo { // gonb runs nothing then, not even after %exec
		return "", nil
	}
	return strings.Join(code, "\n") + "\n" + closing, nil
}

// configure obeys a % command.
func (s *Session) configure(c *Cell, words []string) error {
	switch name, args := words[0], words[1:]; {
	case name == "args":
		c.Args = args
	case name == "autoget", name == "noautoget": // the book imports only what weft's workspace holds
	case name == "reset" && len(args) == 0:
		s.declared = nil
	case name == "rm", name == "remove":
		for _, key := range args {
			if !s.declared.remove(key) {
				return fmt.Errorf("%%%s: nothing is called %s", name, key)
			}
		}
	case name == "env":
		variable, value, err := magic.Env(args)
		if err != nil {
			return err
		}
		c.Steps = append(c.Steps, runner.Step{Kind: runner.Env, Args: []string{variable, value}})
	case strings.HasPrefix(name, "%"):
		return fmt.Errorf("%%%s works only as a cell's first line", name)
	default:
		return fmt.Errorf("the book cannot record %%%s; it knows %%%%, %%main, %%exec, %%args, %%env, %%rm, %%reset and %%noautoget", strings.Join(words, " "))
	}
	return nil
}

// special returns the one step of a cell that is not Go.
func special(words, body []string) (runner.Step, error) {
	var step runner.Step
	for _, line := range body {
		step.Text += line + "\n"
	}
	switch name, args := words[0], words[1:]; {
	case name == "%%writefile":
		step.Kind = runner.Write
		if len(args) > 1 && args[0] == "-a" {
			step.Kind, args = runner.Append, args[1:]
		}
		if step.Args = args; len(args) != 1 || !filepath.IsLocal(args[0]) || args[0][0] == '~' || strings.Contains(args[0], "$") {
			return step, errors.New("%%writefile takes one file name, inside the notebook's folder")
		}
	case (name == "%%bash" || name == "%%sh") && len(args) == 0:
		step.Kind, step.Args = runner.Shell, []string{name[2:]}
	case name == "%%script" && len(args) > 0:
		step.Kind, step.Args = runner.Shell, args
	default:
		return step, fmt.Errorf("the book cannot record %s; it knows %%%%writefile FILE, %%%%bash, %%%%sh and %%%%script PROGRAM", strings.Join(words, " "))
	}
	return step, nil
}

// insideText reports whether the lines end within a raw string or a comment.
func insideText(lines []string) (inside bool) {
	src := []byte(strings.Join(lines, "\n"))
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, func(_ token.Position, problem string) {
		inside = inside || problem == "raw string literal not terminated" || problem == "comment not terminated"
	}, 0)
	for {
		if _, t, _ := s.Scan(); t == token.EOF {
			return inside
		}
	}
}

// WithoutNotices removes the lines with which gonb confirms a command. They are the kernel's words, not a result.
func WithoutNotices(stream string) string {
	return regexp.MustCompile(`(?m)^(Cell contents (written|appended) to ".*"\.|Set: \S+=".*"|\* State reset: .*|\. removed \w+ \S+)\n`).
		ReplaceAllString(stream, "")
}
