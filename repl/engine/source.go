package engine

import (
	"crypto/sha256"
	"fmt"
	"go/types"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/packed"
	"github.com/weft/weft/repl/engine/internal/vm"
)

// publish tells package keep the source of the declarations in force, as it would find a compiled program's on disk.
// It holds on to no binding, since that would keep a shadowed variable alive.
func (s *Session) publish() {
	files, functions := make([]string, len(s.scope.decls)), make([]types.Object, len(s.scope.decls))
	for i, d := range s.scope.decls {
		if files[i] = s.scope.file(d); d.receiver == "" {
			functions[i] = d.function
		}
	}
	packed.Interpreter.Store(&packed.Session{Library: libraryDigest, Files: func(f any) []string {
		declared := vm.Declared(f)
		if i := slices.Index(functions, declared); declared != nil && i >= 0 {
			return slices.Concat(files[i:i+1], files[:i], files[i+1:])
		}
		return nil
	}})
}

// file writes a declaration as a Go file. A name whose meaning the session's text does not settle, because it is a
// variable's or has been shadowed, is declared there as a variable.
func (sc scope) file(d *declaration) string {
	var imports, unsettled string
	for name, b := range d.uses {
		switch {
		case b == nil:
		case b.pkg != nil:
			imports += "import " + name + ` "` + strings.TrimSuffix(b.pkg.Path(), "@patch") + `"; `
		case b.cell != nil || b.id != 0 && !sc.isCurrent(name, b):
			unsettled += "\nvar " + name + " int"
		}
	}
	for _, name := range d.declares {
		if d.receiver == "" && sc.owner(name) != d {
			unsettled += "\nvar " + name + " int"
		}
	}
	return "package main; " + imports + d.directive + d.text + unsettled
}

var libraryDigest = sync.OnceValues(func() (string, error) {
	sum := sha256.New()
	err := fs.WalkDir(weft.Source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := weft.Source.ReadFile(path)
		fmt.Fprintf(sum, "%q %d %s", path, len(text), text)
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil)), err
})
