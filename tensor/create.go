package tensor

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// Maker makes tensors on a chosen device, of a chosen type or from a chosen generator:
//
//	tensor.On(tensor.CUDA).Of(tensor.Float64).Randn(3, 4)
//
// Whatever is not chosen is as for the package's functions of the same names.
type Maker struct {
	device    *Device
	dtype     *DType
	generator *Generator
	step      *graph.Node // inside a Scan, its counter
}

// On returns a Maker of tensors on a device.
func On(d Device) Maker { return Maker{}.On(d) }

// Of returns a Maker of tensors of a type.
func Of(d DType) Maker { return Maker{}.Of(d) }

// Like returns a Maker of tensors with t's device and type.
func Like(t *Tensor) Maker { return On(t.Device()).Of(t.DType()) }

// On chooses the device.
func (m Maker) On(d Device) Maker {
	m.device = &d
	return m
}

// Of chooses the type.
func (m Maker) Of(d DType) Maker {
	m.dtype = &d
	return m
}

// choose returns the backend, and the chosen type or else the usual one.
func (m Maker) choose(op string, usual graph.DType) (graph.Backend, graph.DType) {
	if m.dtype != nil {
		usual = m.dtype.checked(op)
	}
	if m.device != nil {
		return m.device.place(op), usual
	}
	return DefaultDevice().place(op), usual
}

// New returns a tensor holding a copy of data: a Go number or bool, or a slice or array of them, nested to any depth.
// The type follows the data, with int as Int64. With no shape given it takes the data's own; a size of -1 stands for
// whatever is left.
func New(data any, shape ...int) *Tensor { return Maker{}.New(data, shape...) }

// Zeros returns a Float32 tensor of zeros.
func Zeros(shape ...int) *Tensor { return Maker{}.Zeros(shape...) }

// Ones returns a Float32 tensor of ones.
func Ones(shape ...int) *Tensor { return Maker{}.Ones(shape...) }

// Full returns a Float32 tensor with a Go number in every element.
func Full(v any, shape ...int) *Tensor { return Maker{}.Full(v, shape...) }

// Empty returns a Float32 tensor whose elements are unspecified, for a kernel to fill.
func Empty(shape ...int) *Tensor { return Maker{}.Empty(shape...) }

// Arange returns the Int64 tensor 0, 1, …, n-1.
func Arange(n int) *Tensor { return Maker{}.Arange(n) }

// Linspace returns n evenly spaced Float32 numbers, from first to last inclusive.
func Linspace(first, last float64, n int) *Tensor { return Maker{}.Linspace(first, last, n) }

// Zeros is the package's Zeros with m's choices.
func (m Maker) Zeros(shape ...int) *Tensor { return m.fill("Zeros", 0, shape) }

// Ones is the package's Ones with m's choices.
func (m Maker) Ones(shape ...int) *Tensor { return m.fill("Ones", 1, shape) }

// Full is the package's Full with m's choices.
func (m Maker) Full(v any, shape ...int) *Tensor { return m.fill("Full", v, shape) }

func (m Maker) fill(op string, v any, shape []int) *Tensor {
	b, d := m.choose(op, graph.Float32)
	return fresh(graph.Constant(b, d, checkShape(op, shape), numberOf(op, v).bits(d)))
}

// Empty is the package's Empty with m's choices.
func (m Maker) Empty(shape ...int) *Tensor {
	b, d := m.choose("Empty", graph.Float32)
	n, err := graph.Alloc(b, d, checkShape("Empty", shape))
	check("Empty", err)
	t := fresh(n)
	t.blank = true
	return t
}

// Arange is the package's Arange with m's choices.
func (m Maker) Arange(n int) *Tensor {
	b, d := m.choose("Arange", graph.Int64)
	return fresh(graph.Cast(graph.Counting(b, checkShape("Arange", []int{n})), d))
}

// Linspace is the package's Linspace with m's choices.
func (m Maker) Linspace(first, last float64, n int) *Tensor {
	b, d := m.choose("Linspace", graph.Float32)
	i := fresh(graph.Counting(b, checkShape("Linspace", []int{n}))).As(Float64)
	steps := i.Mul((last - first) / float64(max(n-1, 1))).Add(first)
	return Where(i.Eq(max(n-1, 1)), last, steps).As(DType(d)) // the last is exact
}

var dtypeOfKind = map[reflect.Kind]graph.DType{
	reflect.Bool: graph.Bool, reflect.Uint8: graph.Uint8, reflect.Int8: graph.Int8, reflect.Int16: graph.Int16,
	reflect.Int32: graph.Int32, reflect.Int64: graph.Int64, reflect.Int: graph.Int64,
	reflect.Float32: graph.Float32, reflect.Float64: graph.Float64,
}

// New is the package's New with m's choices.
func (m Maker) New(data any, shape ...int) *Tensor {
	v := reflect.ValueOf(data)
	if !v.IsValid() {
		fail("New", "the data is nil; give a slice such as []float32{1, 2}")
	}
	var own []int
	element := v.Type()
	for first := v; (element.Kind() == reflect.Slice || element.Kind() == reflect.Array) && len(own) <= MaxRank; element = element.Elem() {
		own = append(own, 0)
		if first.IsValid() && first.Len() > 0 {
			own[len(own)-1], first = first.Len(), first.Index(0)
		} else {
			first = reflect.Value{}
		}
	}
	from, ok := dtypeOfKind[element.Kind()]
	if element == reflect.TypeFor[float16.Float16]() {
		from, ok = graph.Float16, true
	}
	if !ok {
		fail("New", "cannot make a tensor of %T: elements must be bool, uint8, a signed integer or a float", data)
	}
	own = checkShape("New", own)
	if len(shape) > 0 {
		shape = fitShape("New", own, shape)
	} else {
		shape = own
	}
	b, to := m.choose("New", from)
	elements := flatten(nil, v, own, own)
	if to != from && len(elements) > 0 {
		converted := make([]byte, graph.Count(own)*to.Size())
		cpu.Convert(unsafe.Pointer(&converted[0]), to, unsafe.Pointer(&elements[0]), from, graph.Count(own))
		elements = converted
	}
	n, err := graph.Write(b, to, shape, elements)
	check("New", err)
	return fresh(n)
}

// flatten appends the elements of nested slices, which must have the given shape. A flat slice is returned uncopied.
func flatten(elements []byte, v reflect.Value, shape, whole []int) []byte {
	switch {
	case len(shape) > 0 && v.Len() != shape[0]:
		fail("New", "the rows differ in length: the first gives shape %v, but another along axis %d has %d", whole, len(whole)-len(shape), v.Len())
	case len(shape) > 1:
		for i := range shape[0] {
			elements = flatten(elements, v.Index(i), shape[1:], whole)
		}
		return elements
	case v.Kind() != reflect.Slice:
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		return append(elements, unsafe.Slice((*byte)(copied.UnsafePointer()), v.Type().Size())...)
	}
	row := unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	if len(whole) == 1 {
		return row
	}
	return append(elements, row...)
}

// fitShape returns a shape for the elements of old, working out a size of -1.
func fitShape(op string, old, asked []int) []int {
	shape, n := slices.Clone(asked), graph.Count(old)
	if i := slices.Index(shape, -1); i >= 0 {
		shape[i] = 1
		rest := graph.Count(checkShape(op, shape))
		if rest == 0 || n%rest != 0 {
			fail(op, "%v to %v: no size in place of -1 gives %d elements", old, asked, n)
		}
		shape[i] = n / rest
	}
	if count := graph.Count(checkShape(op, shape)); count != n {
		fail(op, "%v to %v: %d elements cannot fill %d places", old, asked, n, count)
	}
	return shape
}
