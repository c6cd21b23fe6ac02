// Package packed tells a cell of a packed book, or interpreted code, what a gonb cell would find on disk.
package packed

import "sync/atomic"

// Source is the running cell's Go source, set before its variables are initialised. In any other program it is empty.
var Source string

// Interpreter is the session of the REPL or the live kernel that last declared something. Elsewhere it holds nil.
var Interpreter atomic.Pointer[Session]

// Session is the source of interpreted code.
type Session struct {
	// Files returns a Go file for each declaration, starting with that of the function f; or nil, if f is not one of them.
	Files func(f any) []string
	// Library returns a digest of weft's source.
	Library func() (string, error)
}

// ScratchVariable is gonb's environment variable for a folder that lasts as long as the notebook's run.
const ScratchVariable = "GONB_TMP_DIR"
