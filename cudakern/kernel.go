package cudakern

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Kernel is a __global__ function of a module.
type Kernel struct {
	module *Module
	name   string
	*entity
	err error
}

// Kernel returns the kernel of a name as C++ would write it, such as "saxpy", "blas::dot" or "tiled<16>". If there is
// none, using the result gives the error, so that calls chain.
func (m *Module) Kernel(name string) *Kernel {
	k := &Kernel{module: m, name: strings.TrimSpace(name)}
	if m == nil {
		k.err = errors.New("the module is nil; look at the error from Compile")
		return k
	}
	k.entity, k.err = m.find("kernel", k.name)
	return k
}

// Err says why the module has no such kernel, or is nil.
func (k *Kernel) Err() error { return k.err }

// Source returns the CUDA C++ of the module that the kernel is in, without its headers.
func (k *Kernel) Source() string {
	if k == nil || k.module == nil {
		return ""
	}
	return k.module.source
}

// String gives the kernel's signature.
func (k *Kernel) String() string {
	if k.err != nil {
		return k.err.Error()
	}
	declarations := make([]string, len(k.types))
	for i := range k.types {
		declarations[i] = k.declaration(i)
	}
	return k.name + "(" + strings.Join(declarations, ", ") + ")"
}

func (k *Kernel) declaration(i int) string {
	return strings.TrimSpace(k.types[i].Name + " " + k.parameters[i])
}

// parameter is what findings call parameter i.
func (k *Kernel) parameter(i int) string {
	return cmp.Or(k.parameters[i], fmt.Sprint("argument ", i+1))
}
