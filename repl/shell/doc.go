// Package shell is the REPL without its terminal: it cuts text into Go and :commands, evaluates the one and runs the
// other. Everything that it displays goes through package show, so a notebook kernel can use it as it is.
//
// Read shell.go, then chunks.go, cell.go and commands.go. To add a command, give it a file and a row in commands.go.
package shell
