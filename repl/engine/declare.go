package engine

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/weft/weft/repl/engine/internal/vm"
)

// declarations is a step that declares things.
type declarations struct {
	piece    vm.Piece
	after    scope
	next     map[types.Object]types.Object // what takes the place of each earlier function and type
	callMain bool
}

// member is a declaration within a piece.
type member struct {
	*declaration
	source
	names []string // those of its names that it declares this time
	old   bool     // whether it is in force already, and is only being checked again
}

func (m *member) isVariable() bool { return m.keyword == token.VAR && len(m.names) > 0 }

// planDeclarations checks new declarations together with those that are waiting and those that they affect. Whichever
// of the last two do not check are left waiting, as are new ones that lack only a later declaration.
func (s *Session) planDeclarations(sc scope, items []*item, program bool) (*declarations, error) {
	candidates := slices.DeleteFunc(slices.Clone(sc.waiting), func(d *declaration) bool { return redeclares(d.item, items) })
	for _, it := range items {
		if program || !sc.holds(it) {
			candidates = append(candidates, &declaration{item: it})
		}
	}
	out := &setAside{items: map[*item]bool{}, variables: map[string]bool{}}
	for {
		candidates = slices.DeleteFunc(candidates, func(d *declaration) bool { return out.items[d.item] })
		c := sc.change(candidates)
		members, err := s.members(c, candidates, out)
		if err != nil || len(members) == 0 {
			sc.waiting = out.waiting
			return &declarations{after: sc}, err
		}
		piece := s.checkMembers(c, members)
		failed := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.errs == nil })
		if len(failed) == 0 {
			return s.accept(c, piece, members, out.waiting), nil
		}
		if slices.ContainsFunc(failed, func(m *member) bool { return !m.old }) { // the old may have failed only through them
			failed = slices.DeleteFunc(failed, func(m *member) bool { return m.old })
		}
		excused := slices.DeleteFunc(slices.Clone(failed), func(m *member) bool {
			return slices.Contains(items, m.item) && (m.cure() < 0 || program || m.isVariable())
		})
		if len(excused) == 0 { // while there are any, the other errors may only follow from theirs
			return nil, s.typeError(scope{waiting: out.waiting}, failed[0].errs)
		}
		s.putAside(out, sc, excused, members, piece)
	}
}

// holds reports whether the very same declaration is in force, as when a notebook's cell is run again.
func (sc scope) holds(it *item) bool {
	return !runsAtOnce(it) && slices.ContainsFunc(sc.decls, func(d *declaration) bool {
		if d.text != it.text {
			return false
		}
		for name, b := range d.uses {
			if (b.id != 0 || sc.names[name] != nil) && !sc.isCurrent(name, b) {
				return false
			}
		}
		return d.receiver != "" || !slices.ContainsFunc(d.declares, func(name string) bool { return sc.owner(name) != d })
	})
}

func (s *Session) members(c *change, candidates []*declaration, out *setAside) (members []*member, err error) {
	for _, d := range c.before.decls {
		if c.affected[d] && !out.items[d.item] {
			members = append(members, &member{declaration: d, names: c.owned(d), old: true})
		}
	}
	for _, name := range c.variables {
		if !out.variables[name] {
			members = append(members, &member{declaration: c.redeclaration(name), names: []string{name}, old: true})
		}
	}
	for _, d := range candidates {
		members = append(members, &member{declaration: d, names: d.declares})
	}
	for i, m := range members {
		if m.file, err = s.parse(m.input, i, m.directive+m.text); err != nil {
			return nil, err
		}
		for _, ident := range declaredBy(m.file.Decls[1]) {
			if !slices.Contains(m.names, ident.Name) { // one of a group, which has since been shadowed
				ident.Name = "_"
			}
		}
	}
	return members, nil
}

func (s *Session) checkMembers(c *change, members []*member) vm.Piece {
	here := map[string]bool{}
	var sources []*source
	for _, m := range members {
		for _, name := range m.names {
			here[name] = true
		}
		sources = append(sources, &m.source)
		m.resolve = func(name string) *binding {
			switch earlier := m.uses[name]; {
			case earlier != nil && !c.follows(name, earlier):
				return earlier
			case here[name]:
				return declaredHere
			case c.affected[c.before.owner(name)]: // it no longer checks
				return nil
			}
			return c.before.names[name]
		}
	}
	return s.check(sources)
}

// accept works out the scope that follows from a piece that has checked.
func (s *Session) accept(c *change, piece vm.Piece, members []*member, waiting []*declaration) *declarations {
	step := &declarations{piece: piece, next: map[types.Object]types.Object{}}
	after := scope{names: maps.Clone(c.before.names), waiting: waiting}
	functions := map[string]types.Object{}
	for _, d := range c.before.decls {
		if owned := c.owned(d); !c.affected[d] && len(owned) > 0 {
			after.decls = append(after.decls, d)
			continue
		}
		for _, name := range c.owned(d) {
			delete(after.names, name)
		}
		if d.function != nil {
			functions[d.name()], step.next[d.function] = d.function, nil
		}
	}

	added := map[string]*binding{}
	checked := make([]*declaration, len(members))
	for i, m := range members {
		d := &declaration{item: m.item, started: true}
		checked[i] = d
		if fn, ok := m.file.Decls[1].(*ast.FuncDecl); ok {
			d.function = piece.Info.Defs[fn.Name]
			if old := functions[d.name()]; old != nil {
				step.next[old] = d.function
			}
			step.callMain = step.callMain || d.name() == "main" && !m.started
		}
		for _, name := range m.names {
			if obj := piece.Package.Scope().Lookup(name); obj != nil {
				added[name] = s.bind(c, m, d, obj)
				if _, isType := obj.(*types.TypeName); isType && m.old && !c.reshaped[name] {
					step.next[c.before.names[name].obj] = obj
				}
			}
		}
	}
	for i, m := range members {
		if checked[i].uses = m.used(piece, added); m.keyword != token.VAR && len(m.names) > 0 {
			after.decls = append(after.decls, checked[i])
		}
	}
	step.after = after.with(added)
	return step
}

func (s *Session) bind(c *change, m *member, d *declaration, obj types.Object) *binding {
	old := c.before.names[obj.Name()]
	b := &binding{id: s.newID(), obj: obj, decl: d}
	if m.old || d.replaces(old) {
		b.id = old.id
	}
	if m.keyword == token.VAR {
		b.decl, b.cell, b.byVar = nil, &vm.Cell{}, true
		if m.old {
			b.cell, b.byVar = old.cell, old.byVar
		}
		s.machine.Bind(obj, b.cell)
	}
	return b
}

func (d *declarations) run(ctx context.Context, s *Session, _ Handler) error {
	if d.piece.Package == nil {
		s.scope = d.after
		return nil
	}
	if err := s.machine.Load(d.piece); err != nil {
		return err
	}
	s.scope = d.after
	s.publish()
	if len(d.next) > 0 {
		var variables []types.Object
		for _, name := range d.after.variables() {
			variables = append(variables, d.after.names[name].obj)
		}
		if err := s.machine.Succeed(d.next, variables); err != nil {
			return err
		}
	}
	start := []func(...any){s.machine.Func(d.piece, "init")}
	if d.callMain {
		start = append(start, s.machine.Func(d.piece, "main"))
	}
	return s.machine.Run(ctx, func() {
		for _, call := range start {
			call()
		}
	})
}
