package cells

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/token"
	"strings"

	"github.com/weft/weft/chapters/internal/runner"
)

// Session is what gonb remembers from cell to cell. The zero value is a fresh kernel.
type Session struct {
	declared declarations
	blanks   int           // how many variables were called _; each is kept, as none replaces another
	history  []runner.Step // the earlier commands, which may have left files or variables behind
}

// Cell is what a cell does.
type Cell struct {
	Steps   []runner.Step // its commands, in order
	Program *Program      // what runs after them; nil if the cell has no Go
	Args    []string      // the program's arguments
	Go      string        // the cell's own code, line for line, with %% made into func main
	Line    int           // where that starts

	// Hash covers the cell, the declarations before it, and the commands and files before it. Where the cell stands in
	// its file is no part of it.
	Hash string
}

// Add takes the next cell, whose first line is at the given place. first is a statement to put after %%, or "".
func (s *Session) Add(at token.Position, source, first string) (Cell, error) {
	var c Cell
	code, err := s.commands(&c, at, strings.Split(source, "\n"), first)
	if err != nil {
		return c, err
	}
	var remembered string
	if code != "" {
		c.Go, c.Line = code, at.Line
		code = fmt.Sprintf("package main\n//line %s:%d\n%s", at.Filename, at.Line, code)
		if c.Program, err = s.declare(code); err != nil {
			return c, err
		}
		remembered = c.Program.text(c.Program.imports, false)
	}
	c.Hash = Hash(source, remembered, s.history)
	s.history = append(s.history, c.Steps...)
	return c, nil
}

// Hash returns a digest of values that JSON can hold.
func Hash(parts ...any) string {
	data, err := json.Marshal(parts)
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
