package keep

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/packed"
)

// function is a running function, found in the source of its package. Each cell is another binary, so only the source
// can show that two of them have the same function.
type function struct {
	declaration
	pkg      string
	fset     *token.FileSet
	declared map[string][]declaration // by name; a type's include its methods
}

type declaration struct {
	ast.Node
	file *ast.File
	text []byte // the file's
}

func locate(v reflect.Value) (*function, error) {
	if session := packed.Interpreter.Load(); session != nil {
		return interpreted(session.Files(v.Interface()))
	}
	running := runtime.FuncForPC(v.Pointer())
	name := running.Name()
	file, line := running.FileLine(running.Entry())
	folders := strings.LastIndex(name, "/") + 1
	pkg, _, _ := strings.Cut(name[folders:], ".")
	f := &function{pkg: name[:folders] + pkg, fset: token.NewFileSet(), declared: map[string][]declaration{}}
	if _, known := sealedPackage(f.pkg); known || f.pkg == "reflect" || strings.HasSuffix(name, "-fm") {
		return nil, errors.New("the function must be a func of your own, and not a method")
	}
	files, err := f.parse(file)
	if err != nil {
		return nil, fmt.Errorf("the function's source cannot be read as it was compiled: %w", err)
	}
	var found []declaration
	for _, in := range files {
		f.index(in)
		ast.Inspect(in.file, func(n ast.Node) bool {
			named, isNamed := n.(*ast.FuncDecl)
			if _, isLiteral := n.(*ast.FuncLit); isLiteral || isNamed && named.Recv == nil && named.Type.TypeParams == nil {
				if at := f.fset.Position(n.Pos()); at.Line == line && filepath.Base(at.Filename) == filepath.Base(file) {
					found = append(found, declaration{n, in.file, in.text})
				}
			}
			return true
		})
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%d plain functions start at %s:%d; give this one a line of its own, and no type parameters", len(found), filepath.Base(file), line)
	}
	f.declaration = found[0]
	return f, nil
}

// interpreted finds a function that starts the first of some files. It is given no package, so that no argument's type
// is followed: a value may have a type that has since been declared again.
func interpreted(sources []string) (*function, error) {
	if sources == nil {
		return nil, errors.New("at the prompt and in the live kernel, the function must be one that func NAME declared, with no type parameters")
	}
	f := &function{fset: token.NewFileSet(), declared: map[string][]declaration{}}
	for i, source := range sources {
		file, err := parser.ParseFile(f.fset, "", source, 0)
		if err != nil {
			return nil, err
		}
		if f.index(declaration{file, file, []byte(source)}); i == 0 {
			f.declaration = declaration{file.Decls[len(file.Imports)], file, []byte(source)}
		}
	}
	return f, nil
}

// parse returns the files of the package that has the given one.
func (f *function) parse(own string) (files []declaration, err error) {
	if packed.Source != "" {
		file, err := parser.ParseFile(f.fset, "cell.go", packed.Source, 0)
		return []declaration{{file, file, []byte(packed.Source)}}, err
	}
	if !filepath.IsAbs(own) {
		return nil, fmt.Errorf("%s has no folder, as after -trimpath", own)
	}
	beside, err := os.ReadDir(filepath.Dir(own))
	if err != nil {
		return nil, err
	}
	head, err := parser.ParseFile(f.fset, own, nil, parser.PackageClauseOnly)
	if err != nil {
		return nil, err
	}
	for _, entry := range beside {
		name := filepath.Join(filepath.Dir(own), entry.Name())
		if clause, err := parseClause(name); err != nil || clause != head.Name.Name {
			continue
		}
		text, err := readAsCompiled(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(f.fset, name, text, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, declaration{file, file, text})
	}
	return files, nil
}

func parseClause(name string) (pkg string, err error) {
	if filepath.Ext(name) != ".go" {
		return "", nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly)
	if err != nil {
		return "", err
	}
	return file.Name.Name, nil
}

func (f *function) index(in declaration) {
	add := func(name string, n ast.Node) {
		f.declared[name] = append(f.declared[name], declaration{n, in.file, in.text})
	}
	for _, d := range in.file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			add(cmp.Or(receiverOf(d), d.Name.Name), d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec.Name.Name, spec)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						add(name.Name, d) // all of it, since a constant may take its value from its place in the group
					}
				}
			}
		}
	}
	// A method may be declared on an alias of its type.
	for _, d := range in.file.Decls {
		ast.Inspect(d, func(n ast.Node) bool {
			if alias, ok := n.(*ast.TypeSpec); ok && alias.Assign.IsValid() {
				add(firstName(alias.Type), alias)
			}
			return true
		})
	}
}

func receiverOf(d *ast.FuncDecl) string {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return ""
	}
	return firstName(d.Recv.List[0].Type)
}

func firstName(typ ast.Expr) string {
	for n := range ast.Preorder(typ) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// code returns the text of the function and of all that it, or a method of one of its arguments' types, can reach.
func (f *function) code(types []reflect.Type) ([]string, error) {
	r := reach{function: f, seen: map[ast.Node]bool{}, texts: map[string]bool{}}
	for _, t := range types {
		if _, known := sealedPackage(t.PkgPath()); known {
			continue
		}
		if t.PkgPath() != f.pkg {
			return nil, fmt.Errorf("an argument holds a %v, from a package whose code is not followed; pass plain numbers, text or tensors", t)
		}
		name, _, _ := strings.Cut(t.Name(), "[")
		r.followAll(f.declared[name])
	}
	r.follow(f.declaration)
	return append(slices.Sorted(maps.Keys(r.texts)), f.tokens(f.declaration)), r.err
}

// reach gathers declarations, and the first reason why their text does not settle what they do.
type reach struct {
	*function
	seen  map[ast.Node]bool
	texts map[string]bool
	err   error
}

func (r *reach) refuse(n ast.Node, format string, args ...any) {
	at := r.fset.Position(n.Pos())
	r.err = cmp.Or(r.err, fmt.Errorf("%s (%s:%d)", fmt.Sprintf(format, args...), filepath.Base(at.Filename), at.Line))
}

func (r *reach) followAll(all []declaration) {
	for _, d := range all {
		r.follow(d)
	}
}

func (r *reach) follow(d declaration) {
	if r.seen[d.Node] {
		return
	}
	r.seen[d.Node], r.texts[r.tokens(d)] = true, true
	var visit func(n ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body == nil {
				r.refuse(n, "%s is not written in Go", n.Name)
			}
		case *ast.SelectorExpr:
			r.selector(d, n)
			ast.Inspect(n.X, visit)
			return false
		case *ast.Ident:
			r.name(d, n)
		}
		return true
	}
	ast.Inspect(d.Node, visit)
	for _, spec := range d.file.Imports {
		if spec.Name != nil && spec.Name.Name == "." {
			r.refuse(spec, "a dot import hides where names come from")
		}
	}
}

// name follows a name to its declaration. go/types would need every import, and the parser's resolution is enough:
// where it errs, as on a field's name in a literal, it only makes the reach wider.
func (r *reach) name(in declaration, name *ast.Ident) {
	if o := name.Obj; o != nil && in.file.Scope.Lookup(name.Name) != o {
		if in.Node == r.Node && (o.Pos() < in.Pos() || o.Pos() >= in.End()) && o.Pos().IsValid() {
			r.refuse(name, "the function captures %s; pass it as an argument", name)
		}
		return
	}
	if name.Name == "_" {
		return
	}
	for _, d := range r.declared[name.Name] {
		if group, ok := d.Node.(*ast.GenDecl); ok && group.Tok == token.VAR {
			r.refuse(name, "the function uses the variable %s, which may have changed; pass it as an argument, or make it a const or a func", name)
			return
		}
		r.follow(d)
	}
}

func (r *reach) selector(in declaration, s *ast.SelectorExpr) {
	if reachesOutside(s.Sel.Name) {
		r.refuse(s, "%s reaches outside the program; call it first, and pass what it gives as an argument", s.Sel)
	}
	name, ok := s.X.(*ast.Ident)
	if !ok || name.Obj != nil || r.declared[name.Name] != nil {
		return
	}
	pkg := name.Name
	for _, spec := range in.file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil && spec.Name.Name == name.Name || spec.Name == nil && path.Base(strings.TrimSuffix(imported, "/v2")) == name.Name {
			pkg, r.texts[name.Name+" is "+imported] = imported, true
		}
	}
	if allows, known := sealedPackage(pkg); name.Name != "error" && (!known || !allows(s.Sel.Name)) {
		r.refuse(s, "what %s.%s gives may change with no change to the code; call it first, and pass that as an argument", name, s.Sel)
	}
}

// tokens returns a declaration without its comments and layout.
func (f *function) tokens(d declaration) string {
	in := f.fset.File(d.Pos())
	text := d.text[in.Offset(d.Pos()):in.Offset(d.End())]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	var b strings.Builder
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind == token.SEMICOLON {
			word = ""
		}
		fmt.Fprintf(&b, "%d%q", kind, word)
	}
	return b.String()
}
