package live

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/jupyter/magic"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
)

//go:embed help.txt
var help string

// commandNames are for completion.
var commandNames = []string{
	"%%bash", "%%cuda", "%%script", "%%sh", "%%writefile", "%args", "%cd", "%env", "%exec", "%help", "%ls", "%main", "%reset", "%rm",
}

// obey carries out a line that starts with % or !.
func (k *kernel) obey(ctx context.Context, text string) error {
	if line, ok := strings.CutPrefix(text, "!"); ok {
		if strings.HasPrefix(line, "*") {
			return errors.New("!* works in gonb's own module, and this kernel has none")
		}
		return runProgram(ctx, "", append(commandShell(), line))
	}
	repl := func(command string) error { return k.shell.RunCell(ctx, engine.Input{Text: command}, nil) }
	switch words := magic.Words(text); words[0] {
	case "%help":
		fmt.Println(help)
		return repl(":help")
	case "%ls", "%list":
		return repl(":vars")
	case "%reset":
		if len(words) > 1 { // gonb's %reset go.mod
			return nil
		}
		return repl(":reset")
	case "%rm", "%remove":
		return k.shell.Session.Forget(words[1:]...)
	case "%args":
		os.Args = append(os.Args[:1], words[1:]...)
	case "%env":
		name, value, err := magic.Env(words[1:])
		if err != nil {
			return err
		}
		return os.Setenv(name, value)
	case "%cd":
		return changeFolder(words[1:])
	case "%autoget", "%noautoget": // nothing is ever fetched
	case "%%", "%main", "%exec":
		return errors.New("a cell has one %%, %main or %exec, and %exec names a function")
	default:
		if strings.HasPrefix(words[0], "%%") {
			return fmt.Errorf("%s works only as a cell's first line", words[0])
		}
		return unknown(words[0])
	}
	return nil
}

func unknown(name string) error {
	if plain := strings.TrimLeft(name, "%"); plain == "time" || plain == "timeit" {
		return errors.New("to time code, use :time CODE or :bench CODE")
	}
	return fmt.Errorf("the live kernel has no %s; %%help lists its commands", name)
}

func changeFolder(args []string) error {
	if len(args) > 0 {
		if err := os.Chdir(shell.Path(strings.Join(args, " "))); err != nil {
			return err
		}
	}
	dir, err := os.Getwd()
	if err == nil {
		fmt.Println(dir)
	}
	return err
}

// runSpecial runs a cell that is not Go. Its command is on the given line, from 0, and body is what follows.
func (k *kernel) runSpecial(ctx context.Context, words []string, line int, body string) error {
	switch name, args := words[0], words[1:]; {
	case name == "%%cuda":
		return k.runCUDA(ctx, args, strings.Repeat("\n", line+1)+body) // so that the compiler's lines are the cell's
	case name == "%%writefile":
		return writeFile(args, body+"\n")
	case name == "%%bash" || name == "%%sh":
		return runProgram(ctx, body+"\n", append([]string{name[2:]}, args...))
	case name == "%%script" && len(args) > 0:
		return runProgram(ctx, body+"\n", args)
	case name == "%%script":
		return errors.New("%%script takes a program, to which the cell is given as input")
	default:
		return unknown(name)
	}
}

func writeFile(args []string, text string) error {
	mode, verb := os.O_TRUNC, "written"
	if len(args) > 1 && args[0] == "-a" {
		mode, verb, args = os.O_APPEND, "appended", args[1:]
	}
	if len(args) != 1 {
		return errors.New("usage: %%writefile [-a] FILE")
	}
	path := shell.Path(os.ExpandEnv(args[0]))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err == nil {
		fmt.Printf("Cell contents %s to %q.\n", verb, path) // as gonb says it, which the book's checker knows
	}
	return err
}

func runProgram(ctx context.Context, input string, words []string) error {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), os.Stdout, os.Stderr, time.Second
	stopWhole(cmd)
	return child.Run(cmd)
}
