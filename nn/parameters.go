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

// ParametersOf returns the parameters in a struct's fields, and in the layers, slices and maps there, each once. It is
// the whole of most Parameters methods:
//
//	func (m *Mine) Parameters() []*tensor.Tensor { return nn.ParametersOf(m) }
//
// It leaves out tensors on which RequireGrad was not called, and fields with the tag `nn:"-"`.
func ParametersOf(fields any) []*tensor.Tensor {
	s := search{seen: map[*tensor.Tensor]bool{}}
	s.inside(reflect.ValueOf(fields), "", false)
	return s.tensors
}

// Named returns a model's parameters by their paths through its fields, such as "Blocks.0.Feed.2.Weight". One that no
// path reaches is named by its place in Parameters, such as "#2".
func Named(m Model) map[string]*tensor.Tensor {
	s := search{seen: map[*tensor.Tensor]bool{}}
	s.visit(reflect.ValueOf(m), "", false)
	return s.named()
}

// weights is Named, and what the model has but does not learn: parameters that its Parameters leaves out, and fields with
// the tag `nn:"saved"`, as the weights of this package's layers have in case they are frozen by Detach.
func weights(m Model) map[string]*tensor.Tensor {
	s := search{seen: map[*tensor.Tensor]bool{}, met: &search{seen: map[*tensor.Tensor]bool{}}}
	s.visit(reflect.ValueOf(m), "", false)
	for i, t := range s.met.tensors {
		s.add(t, s.met.paths[i])
	}
	return s.named()
}

func (s *search) named() map[string]*tensor.Tensor {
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
	seen    map[*tensor.Tensor]bool // so that a shared weight counts once
	tensors []*tensor.Tensor
	paths   []string
	met     *search // if not nil, it gathers every weight, learnt or not

	above   []any // the pointers that led here
	reached int   // the first of them that was met again
}

func (s *search) add(t *tensor.Tensor, path string) {
	if !s.seen[t] {
		s.seen[t] = true
		s.tensors, s.paths = append(s.tensors, t), append(s.paths, path)
	}
}

func (s *search) visit(v reflect.Value, path string, saved bool) {
	if !v.IsValid() || isNil(v.Interface()) {
		return
	}
	switch x := v.Interface().(type) {
	case *tensor.Tensor:
		if x.IsParameter() {
			s.add(x, path)
		}
		if s.met != nil && (saved || x.IsParameter()) {
			s.met.add(x, path)
		}
	case Model:
		s.model(x, path)
	default:
		s.inside(reflect.ValueOf(x), path, saved)
	}
}

// model takes names from a model's fields, but lets its own Parameters say what it learns. One that points back at its
// owner is not asked, since it would ask the owner.
func (s *search) model(m Model, path string) {
	first, before := len(s.tensors), s.reached
	s.reached = len(s.above)
	s.inside(reflect.ValueOf(m), path, false)
	circular := s.reached < len(s.above)
	if s.reached = min(s.reached, before); circular {
		return
	}
	found := map[*tensor.Tensor]string{}
	for i, t := range s.tensors[first:] {
		found[t] = s.paths[first+i]
		delete(s.seen, t)
	}
	s.tensors, s.paths = s.tensors[:first], s.paths[:first]
	for i, t := range m.Parameters() {
		s.add(t, cmp.Or(found[t], join(path, "#"+strconv.Itoa(i))))
	}
}

// inside visits a value's fields or elements.
func (s *search) inside(v reflect.Value, path string, saved bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if i := slices.Index(s.above, v.Interface()); i >= 0 {
			s.reached = min(s.reached, i)
			return
		}
		s.above = append(s.above, v.Interface())
		s.inside(v.Elem(), path, saved)
		s.above = s.above[:len(s.above)-1]
	case reflect.Struct:
		// Unexported fields count too, or a layer in one would silently never learn. Only an address can read them.
		whole := reflect.New(v.Type()).Elem()
		whole.Set(v)
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.Tag.Get("nn") != "-" && mayHold(field.Type, map[reflect.Type]bool{}) {
				s.visit(reflect.NewAt(field.Type, whole.Field(i).Addr().UnsafePointer()).Elem(), join(path, field.Name), field.Tag.Get("nn") == "saved")
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.visit(v.Index(i), join(path, strconv.Itoa(i)), saved)
		}
	case reflect.Map:
		for _, key := range slices.SortedFunc(slices.Values(v.MapKeys()), byText) {
			s.visit(v.MapIndex(key), join(path, fmt.Sprint(key)), saved)
		}
	}
}

// mayHold reports whether a type leads to a tensor or a layer. It keeps the walk out of data, loggers, and optimisers,
// whose parameters may be another model's.
func mayHold(t reflect.Type, seen map[reflect.Type]bool) bool {
	switch {
	case t == reflect.TypeFor[*tensor.Tensor]() || t.Implements(reflect.TypeFor[Model]()):
		return true
	case seen[t] || t.Implements(reflect.TypeFor[Optimiser]()) || t == reflect.TypeFor[*tensor.Captured]():
		return false
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Interface:
		_, isLayer := t.MethodByName("Forward")
		return isLayer
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return mayHold(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if mayHold(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

func byText(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
