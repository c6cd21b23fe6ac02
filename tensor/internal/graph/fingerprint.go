package graph

import (
	"hash/maphash"
	"math"
	"reflect"
)

// Fingerprint is hashes of some work. They are kept apart so that a difference can be named.
type Fingerprint struct{ Ops, Tensors, Data, Numbers uint64 }

var fingerprintSeed = maphash.MakeSeed()

func mix(hash *uint64, word uint64) {
	h := (*hash ^ word + 1) * 0x9e3779b97f4a7c15
	*hash = h ^ h>>29
}

// Note adds some work's description: numbers, buffers, ops and stored values, in any structs and slices. It goes by
// reflection so that no field, however new, can be left out.
func (f *Fingerprint) Note(parts ...any) {
	for _, p := range parts {
		f.note(reflect.ValueOf(p))
	}
}

// NoteOp adds a name and a count.
func (f *Fingerprint) NoteOp(name string, count int) {
	mix(&f.Ops, maphash.String(fingerprintSeed, name)+uint64(count))
}

// NoteIdentity adds which thing, of some that == can compare, the work concerns.
func (f *Fingerprint) NoteIdentity(thing any) {
	mix(&f.Tensors, maphash.Comparable(fingerprintSeed, thing))
}

func (f *Fingerprint) note(v reflect.Value) {
	switch v.Kind() {
	case reflect.Int:
		mix(&f.Ops, uint64(v.Int()))
	case reflect.Uint8:
		mix(&f.Ops, v.Uint())
	case reflect.Bool:
		if mix(&f.Ops, 0); v.Bool() {
			mix(&f.Ops, 1)
		}
	case reflect.Uint64:
		mix(&f.Numbers, v.Uint())
	case reflect.Float64:
		mix(&f.Numbers, math.Float64bits(v.Float()))
	case reflect.Slice, reflect.Array:
		mix(&f.Ops, uint64(v.Len()))
		for i := range v.Len() {
			f.note(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Layout]() && v.CanAddr() {
			f.noteLayout(v.Addr().Interface().(*Layout))
			return
		}
		for i := range v.NumField() {
			f.note(v.Field(i))
		}
	default:
		f.notePointer(v)
	}
}

func (f *Fingerprint) notePointer(v reflect.Value) {
	if v.IsNil() {
		mix(&f.Ops, 0)
		return
	}
	switch p := v.Interface().(type) {
	case *Op:
		f.NoteOp(p.Name, 0)
	case *Buffer:
		mix(&f.Tensors, uint64(p.Ptr))
	case *Node:
		mix(&f.Ops, uint64(p.DType))
		f.noteInts(p.Shape)
		f.noteLayout(&p.form.Load().layout)
	default:
		f.note(v.Elem())
	}
}

func (f *Fingerprint) noteLayout(l *Layout) {
	if l.Buffer != nil {
		mix(&f.Tensors, uint64(l.Buffer.Ptr))
		mix(&f.Tensors, uint64(l.Offset))
	}
	f.noteInts(l.Strides)
}

func (f *Fingerprint) noteInts(numbers []int) {
	mix(&f.Ops, uint64(len(numbers)))
	for _, n := range numbers {
		mix(&f.Ops, uint64(n))
	}
}
