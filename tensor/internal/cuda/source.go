package cuda

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/gpu/kernels"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/tensor/internal/graph"
)

// Recipe says which kernel is wanted, in a form that can be saved and written out again with no GPU.
type Recipe struct {
	Fused *graph.Program `json:",omitempty"`
	Wide  bool           `json:",omitempty"` // the fused kernel needs 64-bit indices

	// A hand-written kernel is in a file of its own name. It is compiled with ELEMENT defined as the type that it stores,
	// and REAL as the type that that is computed in.
	Name    string      `json:",omitempty"`
	Element graph.DType `json:",omitempty"`
	Defines string      `json:",omitempty"` // more macros, such as "TILE=64 CAUSAL=1"
	Shared  int         `json:",omitempty"` // the most dynamic shared memory that a launch will ask for, if that passes 48 KiB
	Hopper  bool        `json:",omitempty"` // it is for sm_90a
}

// RecipeOf returns the recipe of a fused kernel, once it has turned a tiled one the way that tiles.cuh wants it.
func RecipeOf(k *graph.Kernel) Recipe {
	if k.Mode == graph.MapTiles && k.Ports[len(k.Ports)-1].Step == graph.StepOne { // the last port is a store's
		k.Turn()
	}
	return Recipe{Fused: &k.Program, Wide: isWide(k)}
}

// ParseRecipe reads what String wrote, taking the ops that it names from a table.
func ParseRecipe(text string, table []*graph.Op) (Recipe, error) {
	var r Recipe
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return r, err
	}
	switch {
	case r.Fused != nil:
		return r, r.Fused.Resolve(table)
	case r.Name == "":
		return r, errors.New("it names no kernel")
	}
	return r, nil
}

func (r Recipe) String() string {
	text, _ := json.Marshal(r) // it holds only numbers and names
	return string(text)
}

func (r Recipe) appendKey(key []byte) []byte {
	switch {
	case r.Fused == nil:
		key = binary.AppendUvarint(append(key, 'h', byte(r.Element)), uint64(r.Shared))
		return append(append(append(key, r.Name...), ' '), r.Defines...)
	case r.Wide:
		return r.Fused.AppendKey(append(key, 'w'))
	}
	return r.Fused.AppendKey(append(key, 'f'))
}

// detached returns a copy that keeps no tensor alive: a Program is usually a field of a Kernel, which holds buffers.
func (r Recipe) detached() Recipe {
	if r.Fused != nil {
		r.Fused = r.Fused.Clone()
	}
	return r
}

// Request returns the kernel's source and options, without a target, and the name of its entry point.
func (r Recipe) Request() (request nvrtc.Request, entry string) {
	// Contracting a*b+c into one rounding would make a value depend on what it was fused with: x - x.Max() could then
	// be above zero.
	options := []string{"-std=c++17", "--fmad=false"}
	if r.Fused != nil {
		entry, request.Source = "fused", generate(r.Fused, r.Wide)
	} else {
		entry, request.Source = r.Name, kernels.File(r.Name+".cu")
		options = append(options, "-DELEMENT="+typeNames[r.Element], "-DREAL="+typeNames[r.Element.Class()])
		for define := range strings.FieldsSeq(r.Defines) {
			options = append(options, "-D"+define)
		}
	}
	request.Name, request.Options, request.Headers = entry+".cu", options, kernels.Headers(request.Source)
	return request, entry
}

// Digest hashes everything that the kernel is compiled from.
func (r Recipe) Digest() string {
	request, _ := r.Request()
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", request.Source, request.Headers, request.Options))
	return fmt.Sprintf("%x", sum[:12])
}
