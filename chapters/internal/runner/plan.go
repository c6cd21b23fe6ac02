package runner

import (
	"time"

	"github.com/weft/weft/jupyter/ipynb"
)

// ProgramVariable is the environment variable that makes the binary one of its programs.
const ProgramVariable = "WEFT_BOOK_PROGRAM"

// Plan is what a binary runs.
type Plan struct {
	Chapters []Chapter
	Timeout  time.Duration // for each step
}

// Chapter is cells that share a folder and an environment.
type Chapter struct {
	Name  string
	Cells []Cell
}

// Cell is one code cell.
type Cell struct {
	Place string // file:line
	Hash  string
	Steps []Step
	Alone bool // its output varies, as a timing does, so no other cell may run beside it
}

// Kind is a kind of step.
type Kind string

// The kinds of step.
const (
	Write   Kind = "write"   // Text to the file Args[0]
	Append  Kind = "append"  // likewise, at its end
	Env     Kind = "env"     // set the variable Args[0] to Args[1]
	Shell   Kind = "shell"   // run Args with Text as its input
	Program Kind = "program" // run the program numbered Text, with Args
)

// Step is one thing that a cell does.
type Step struct {
	Kind Kind
	Args []string
	Text string
}

// Results is the results file.
type Results struct {
	Weft     string              `json:"weft"` // the version that ran
	Chapters map[string][]Result `json:"chapters"`
}

// Result is what one cell did.
type Result struct {
	Hash    string         `json:"hash"`
	Outputs []ipynb.Output `json:"outputs,omitempty"`
	Error   string         `json:"error,omitempty"`
	Wrote   bool           `json:"wrote,omitempty"` // its program changed files, which later cells may read
}
