package engine

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"reflect"

	"github.com/weft/weft/repl/engine/internal/vm"
)

// Variable is one of the session's variables.
type Variable struct {
	Name, Type string
	Value      any
}

// Variables returns the session's variables, by name.
func (s *Session) Variables() (list []Variable) {
	for _, name := range s.scope.variables() {
		obj := s.scope.names[name].obj
		if v, err := s.machine.Value(obj); err == nil {
			list = append(list, Variable{name, typeString(obj.Type()), v.Interface()})
		}
	}
	return list
}

// Define gives the session a variable that holds value, whose type is a compiled one. It assigns to a variable of that
// name and type if there is one, so that functions see the new value. It fails if the name stands for anything else.
func (s *Session) Define(name string, value any) error { return s.define(name, value, false) }

// Shadow is Define, but may also take the name of a package that has not been imported, as a user's variable may.
func (s *Session) Shadow(name string, value any) error { return s.define(name, value, true) }

func (s *Session) define(name string, value any, overPackage bool) error {
	t, err := s.machine.TypeOf(reflect.TypeOf(value))
	if err != nil {
		return err
	}
	b := s.scope.names[name]
	switch m, unknown := s.understand(name); {
	case b != nil && b.cell != nil && types.Identical(b.obj.Type(), t):
	case unknown == nil && (!overPackage || b != nil || m.pkg == nil), !token.IsIdentifier(name):
		return fmt.Errorf("the name %s is not free", name)
	default:
		b = &binding{id: s.newID(), cell: &vm.Cell{}}
		b.obj = s.machine.NewVar(name, t, b.cell)
		s.scope = s.scope.with(map[string]*binding{name: b})
	}
	variable, err := s.machine.Value(b.obj)
	if err != nil {
		return err
	}
	variable.Set(reflect.ValueOf(value))
	if !s.scope.awaits(&item{declares: []string{name}}) {
		return nil
	}
	ready, err := s.planDeclarations(s.scope, nil, false)
	if err != nil {
		return err
	}
	return s.runError(ready.run(context.Background(), s, nil))
}

// Forget removes variables, functions, types or imports. Code that uses one keeps it.
func (s *Session) Forget(names ...string) error {
	gone := map[string]*binding{}
	for _, name := range names {
		if gone[name] = (&binding{id: -1}); s.scope.names[name] == nil {
			return fmt.Errorf("nothing is called %s", name)
		}
	}
	s.scope = s.scope.with(gone) // which drops their declarations, and copies the names
	for name := range gone {
		delete(s.scope.names, name)
	}
	return nil
}

// valuesOf returns the values of the variables among some bindings, and of those that their declarations use.
func (s *Session) valuesOf(bindings map[string]*binding) (values []any) {
	seen := map[*binding]bool{}
	var visit func(map[string]*binding)
	visit = func(bindings map[string]*binding) {
		for _, b := range bindings {
			if seen[b] {
				continue
			}
			seen[b] = true
			if b.decl != nil {
				visit(b.decl.uses)
			} else if b.cell != nil {
				if v, err := s.machine.Value(b.obj); err == nil {
					values = append(values, v.Interface())
				}
			}
		}
	}
	visit(bindings)
	return values
}
