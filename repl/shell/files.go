package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/weft/weft/repl/engine"
)

const maxLoadDepth = 32

func loadCommand() command {
	return command{
		name: "load", argument: "FILE", summary: "evaluate a file of REPL input, or a Go program", complete: completePath,
		run: func(ctx context.Context, sh *Shell, argument engine.Input) error {
			if sh.loading == maxLoadDepth {
				return fmt.Errorf("files are loading each other more than %d deep: does one load itself?", maxLoadDepth)
			}
			sh.loading++
			defer func() { sh.loading-- }()
			path := Path(argument.Text)
			text, err := os.ReadFile(path)
			if err == nil {
				err = sh.Run(ctx, path, bytes.NewReader(text), nil)
			}
			if errors.Is(err, engine.ErrReturned) {
				return nil
			}
			return err
		},
	}
}

func saveCommand() command {
	return command{
		name: "save", argument: "FILE", summary: "write the inputs that succeeded, for :load or weft run", complete: completePath,
		run: func(_ context.Context, sh *Shell, argument engine.Input) error {
			path, err := filepath.Abs(Path(argument.Text))
			if err != nil {
				return err
			}
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !sh.saved[path] {
				return fmt.Errorf("%s exists already: choose another name, or remove it", path)
			}
			if err := maybe.WriteFile(path, []byte(strings.Join(sh.replay, "\n")+"\n"), 0o666); err != nil {
				return fmt.Errorf("writing %s: %w", path, err)
			}
			sh.saved[path] = true
			say("saved %s", path)
			return nil
		},
	}
}

// Path reads a file's name as people type it: in quotes or not, and with ~ for their home.
func Path(text string) string {
	text = strings.Trim(text, `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(text, "~/") {
		return home + text[1:]
	}
	return text
}

func completePath(word string) (paths []string) {
	dir, _ := filepath.Split(word)
	entries, _ := os.ReadDir(Path(dir) + ".") // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		if paths = append(paths, dir+entry.Name()); entry.IsDir() {
			paths[len(paths)-1] += "/"
		}
	}
	return paths
}
