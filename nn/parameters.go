package nn

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/weft/weft/tensor"
)

// Model is anything with parameters to learn. Its Forward may take whatever it needs.
type Model interface {
	Parameters() []*tensor.Tensor
}

// ParametersOf returns the parameters in a struct's exported fields, and in the layers and slices there, each once. It
// is the whole of most Parameters methods:
//
//	func (m *Mine) Parameters() []*tensor.Tensor { return nn.ParametersOf(m) }
//
// Tensors on which RequireGrad was not called are left out.
func ParametersOf(fields any) []*tensor.Tensor {
	s := search{seen: map[any]bool{}}
	s.inside(reflect.ValueOf(fields), "")
	return s.tensors
}

// Named returns a model's parameters by their paths through its exported fields, such as "Blocks.0.Up.Weight". One that
// no such path reaches is named by its place in Parameters, such as "#2".
func Named(m Model) map[string]*tensor.Tensor {
	s := search{seen: map[any]bool{}}
	s.visit(reflect.ValueOf(m), "")
	named := make(map[string]*tensor.Tensor, len(s.tensors))
	for i, t := range s.tensors {
		named[s.paths[i]] = t
	}
	return named
}

// Count returns how many numbers a model learns.
func Count(m Model) int {
	count := 0
	for _, p := range Named(m) {
		count += p.Len()
	}
	return count
}

// search is a walk through a model's fields.
type search struct {
	seen    map[any]bool // pointers, so that shared weights count once and a cycle ends
	tensors []*tensor.Tensor
	paths   []string
}

func (s *search) add(t *tensor.Tensor, path string) {
	if !s.seen[t] {
		s.seen[t] = true
		s.tensors, s.paths = append(s.tensors, t), append(s.paths, path)
	}
}

// visit looks at a value. If that is a model, its own Parameters has the last word on what it learns.
func (s *search) visit(v reflect.Value, path string) {
	if !v.IsValid() || v.Kind() == reflect.Pointer && (v.IsNil() || s.seen[v.Interface()]) {
		return
	}
	if v.Kind() == reflect.Interface {
		s.visit(v.Elem(), path)
		return
	}
	switch x := v.Interface().(type) {
	case *tensor.Tensor:
		if x.IsParameter() {
			s.add(x, path)
		}
	case Model:
		first := len(s.tensors)
		s.inside(v, path)
		found := map[*tensor.Tensor]string{}
		for i, t := range s.tensors[first:] {
			found[t] = s.paths[first+i]
			delete(s.seen, t)
		}
		s.tensors, s.paths = s.tensors[:first], s.paths[:first]
		for i, t := range x.Parameters() {
			if found[t] == "" {
				found[t] = join(path, "#"+strconv.Itoa(i))
			}
			s.add(t, found[t])
		}
	default:
		s.inside(v, path)
	}
}

// inside visits a value's fields or elements.
func (s *search) inside(v reflect.Value, path string) {
	switch v.Kind() {
	case reflect.Pointer:
		s.seen[v.Interface()] = true
		s.inside(v.Elem(), path)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				s.visit(v.Field(i), join(path, field.Name))
			}
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() > reflect.Complex128; i++ { // numbers hold no tensors
			s.visit(v.Index(i), join(path, strconv.Itoa(i)))
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			s.visit(v.MapIndex(key), join(path, fmt.Sprint(key)))
		}
	}
}

func sortedKeys(m reflect.Value) []reflect.Value {
	return slices.SortedFunc(slices.Values(m.MapKeys()), func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
