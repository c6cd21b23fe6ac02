package engine

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/repl/engine/internal/vm"
)

// statements is a step that runs statements. They become the body of a function:
//
//	func _weft_body(_weft_keep, _weft_show func(...any)) {
//		x := 1
//		_weft_keep(0, &x)
//		_weft_show(x + 1)
//		_weft_keep(-1)
//	}
//
// So a variable is declared as a local one, by Go's own rules, and later steps reach it through its address.
type statements struct {
	piece     vm.Piece
	before    scope
	variables []*variable
	uses      map[string]*binding
	last      bool     // whether it ends the input
	shown     ast.Expr // the expression whose value is wanted, if any
}

type variable struct {
	*binding
	name   string
	offset int // of its name in the function's text
	kept   atomic.Bool
}

// body is the text of such a function, as it is being written.
type body struct {
	strings.Builder
	variables []*variable
	renames   map[int]string // by offset
	ends      []int          // the offset at which each statement ends
	shown     int            // the offset of the call of _weft_show
}

func (s *Session) planStatements(sc scope, items []*item, last bool) (*statements, error) {
	_, show := items[len(items)-1].node.(*ast.ExprStmt)
	show = show && last
	shadow := map[*item]bool{}
	for {
		b := write(sc, items, show, shadow)
		src := &source{resolve: func(name string) *binding { return sc.names[name] }}
		var err error
		if src.file, err = s.parse(items[0].input, 0, b.String()); err != nil {
			return nil, err
		}
		start := src.file.Decls[1].Pos()
		idents := map[int]*ast.Ident{}
		var shown ast.Expr
		for n := range ast.Preorder(src.file) {
			if ident, ok := n.(*ast.Ident); ok {
				idents[int(ident.Pos()-start)] = ident
			} else if call, ok := n.(*ast.CallExpr); ok && show && int(call.Pos()-start) == b.shown {
				shown = call.Args[0]
			}
		}
		for offset, name := range b.renames {
			idents[offset].Name = name
		}
		piece := s.check([]*source{src})
		if src.errs == nil {
			for _, v := range b.variables {
				v.id, v.cell = s.newID(), &vm.Cell{}
				v.obj = s.machine.NewVar(v.name, piece.Info.Defs[idents[v.offset]].Type(), v.cell)
			}
			return &statements{piece, sc, b.variables, src.used(piece, nil), last, shown}, nil
		}
		at, _ := slices.BinarySearch(b.ends, int(src.errs[0].Pos-start))
		culprit := items[min(at, len(items)-1)]
		switch {
		case show && (piece.Info.Types[shown].IsVoid() || strings.Contains(src.errs[0].Msg, "(no value) used as value")):
			show = false
		case len(b.renames) > 0 && !shadow[culprit]: // perhaps a variable that := would reuse has another type
			shadow[culprit] = true
		default:
			return nil, s.typeError(sc, src.errs)
		}
	}
}

func write(sc scope, items []*item, show bool, shadow map[*item]bool) *body {
	b := &body{renames: map[int]string{}}
	fmt.Fprintf(b, "func %s(_weft_keep, _weft_show func(...interface{})) {\n", vm.Body) // any may have been shadowed
	local := map[string]bool{}
	blocks := 1
	for i, it := range items {
		idents := declaredBy(it.node)
		var reused []string
		if !shadow[it] {
			reused = sc.reused(it, local)
		}
		if slices.ContainsFunc(it.declares, func(name string) bool { return local[name] && !slices.Contains(reused, name) }) {
			b.WriteString("{\n")
			blocks++
		}
		// := reuses only a variable of its own block, so one of another step is stood in for by a copy.
		standIn := func(name string) string { return fmt.Sprintf("_weft_%d_%s", i, name) }
		for _, name := range reused {
			fmt.Fprintf(b, "%s := %s\n", standIn(name), name)
		}
		suffix := "\n"
		if show && i == len(items)-1 {
			b.shown, suffix = b.Len(), ")\n"
			b.WriteString("_weft_show(")
		}
		b.WriteString(it.directive)
		start := b.Len()
		b.WriteString(it.text + suffix)
		for _, ident := range idents {
			offset := start + int(ident.Pos()-it.base)
			if slices.Contains(reused, ident.Name) {
				b.renames[offset] = standIn(ident.Name)
				fmt.Fprintf(b, "%s = %s\n", ident.Name, standIn(ident.Name))
				continue
			}
			fmt.Fprintf(b, "_weft_keep(%d, &%s)\n", len(b.variables), ident.Name)
			b.variables = append(b.variables, &variable{binding: &binding{byVar: it.keyword == token.VAR}, name: ident.Name, offset: offset})
			local[ident.Name] = true
		}
		b.ends = append(b.ends, b.Len())
	}
	b.WriteString("_weft_keep(-1)\n" + strings.Repeat("}", blocks))
	return b
}

// reused returns the names that a := assigns to, as Go does when it also declares a new one. When all exist already Go
// would refuse, and here all are declared anew. A variable that was declared with var and that a function uses can
// only be a package-level one, which := shadows.
func (sc scope) reused(it *item, local map[string]bool) []string {
	if it.keyword == token.VAR {
		return nil
	}
	existing := slices.DeleteFunc(slices.Clone(it.declares), func(name string) bool {
		b := sc.names[name]
		return !local[name] && (b == nil || b.cell == nil || b.byVar && sc.users(name, b) != nil)
	})
	if len(existing) == len(it.declares) {
		return nil
	}
	return existing
}

// declared returns the step's variables, or those of them that keep accepts if it is not nil.
func (st *statements) declared(keep func(*variable) bool) map[string]*binding {
	names := map[string]*binding{}
	for _, v := range st.variables {
		if keep == nil || keep(v) {
			names[v.name] = v.binding
		}
	}
	return names
}

func (st *statements) run(ctx context.Context, s *Session, handler Handler) error {
	if err := s.machine.Load(st.piece); err != nil {
		return err
	}
	s.machine.Func(st.piece, "init")
	call := s.machine.Func(st.piece, vm.Body)
	s.machine.Drop(st.piece)
	var finished atomic.Bool
	keep := func(args ...any) {
		if i := args[0].(int); i < 0 {
			finished.Store(true)
		} else {
			st.variables[i].cell.Set(args[1])
			st.variables[i].kept.Store(true)
		}
	}
	isKept := func(v *variable) bool { return v.kept.Load() }
	work := Work{
		IsExpression: st.shown != nil,
		Variables:    func() []any { return append(s.valuesOf(st.uses), s.valuesOf(st.declared(isKept))...) },
		Run: func() (values []any) {
			call(keep, func(results ...any) { values = st.worthShowing(results) })
			return values
		},
	}
	err := s.machine.Run(ctx, func() {
		if st.last && handler != nil {
			handler(work)
		} else {
			work.Run()
		}
	})
	s.scope = st.before.with(st.declared(isKept))
	if err == nil && !finished.Load() {
		return ErrReturned
	}
	return err
}

// worthShowing drops the results that Go programs ignore as a matter of course: a nil error, and a count of bytes.
func (st *statements) worthShowing(values []any) []any {
	call, ok := ast.Unparen(st.shown).(*ast.CallExpr)
	if !ok || st.piece.Info.Types[call.Fun].IsType() {
		return values
	}
	var callee types.Object
	switch fn := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		callee = st.piece.Info.Uses[fn]
	case *ast.SelectorExpr:
		callee = st.piece.Info.Uses[fn.Sel]
	}
	t := st.piece.Info.TypeOf(call)
	if results, ok := t.(*types.Tuple); ok {
		t = results.At(results.Len() - 1).Type()
	}
	switch last := len(values) - 1; {
	case callee == types.Universe.Lookup("copy"):
		return nil
	case !types.Identical(t, types.Universe.Lookup("error").Type()) || values[last] != nil:
		return values
	case last == 1 && countsBytes(callee):
		return nil
	default:
		return values[:last]
	}
}

// countsBytes reports whether a function is a print or a write. The user's own WriteOff or PrintRun need be neither.
func countsBytes(callee types.Object) bool {
	if callee == nil {
		return false
	}
	name := callee.Name()
	if callee.Pkg() == nil || callee.Pkg().Path() == "main" {
		return name == "Write" || name == "WriteString"
	}
	return strings.HasPrefix(name, "Print") || strings.HasPrefix(name, "Fprint") || strings.HasPrefix(name, "Write")
}
