// Package live is the Jupyter kernel "weft (live)". It evaluates cells with the REPL's shell, in one process, so values
// last from cell to cell and no Go toolchain is needed. It also takes gonb's cell commands, so the book runs in it.
//
// A cell's prints, displays and result arrive in the order in which they were made, and before its reply. Nothing that
// lacks the connection's signature is acted on.
//
// Read kernel.go, then channels.go and requests.go. A cell goes through execute.go, cell.go and commands.go or cuda.go;
// what it prints comes back through prints.go and outbox.go. Package client drives a kernel from Go.
package live
