package driver

import (
	"fmt"
	"unsafe"
)

// TensorMap describes an array to the tensor memory accelerator (TMA) of sm_90 and later, which copies boxes of it to
// and from shared memory. A kernel takes one by value, as a __grid_constant__ argument.
type TensorMap [128]byte

// Tiling is what a TensorMap describes. Axis 0 is the one whose elements lie side by side.
//
// A box's rows are 128 bytes at most, and are swizzled in shared memory over their whole length if that is 32, 64 or 128
// bytes, which is how wgmma wants them. Where a box passes the array's edge, a load gives zeros and a store does nothing.
type Tiling struct {
	Base        Ptr  // a multiple of 16
	ElementSize int  // 1, 2, 4 or 8 bytes
	TF32        bool // the elements are floats, which a load rounds to TF32; the tensor cores would truncate them
	Rank        int
	Sizes       [5]int
	Strides     [5]int // in elements; each a multiple of 16 bytes, but for Strides[0], which is taken to be 1
	Box         [5]int // 256 at most
}

// TensorMapper is implemented by a device that can make tensor maps.
type TensorMapper interface {
	TensorMap(t Tiling) (TensorMap, error)
}

// AddTensorMap appends a tensor map, which begins with its array's address.
func (a *Args) AddTensorMap(m *TensorMap) { a.AddStruct(m[:], 64, 8) }

func (c *card) TensorMap(t Tiling) (TensorMap, error) {
	// The driver wants the map aligned to 64 bytes, which Go cannot ask for.
	call := new(struct {
		space          [len(TensorMap{}) + 63]byte
		sizes, strides [5]uint64
		box, steps     [5]uint32
	})
	for i := range t.Rank {
		call.sizes[i], call.strides[i] = uint64(t.Sizes[i]), uint64(t.Strides[i]*t.ElementSize)
		call.box[i], call.steps[i] = uint32(t.Box[i]), 1
	}
	const promote128 = 2                             // CUtensorMapL2promotion
	kind := [9]uintptr{1: 0, 2: 1, 4: 2, 8: 4}       // CUtensorMapDataType: unsigned, as a copy does not look at the bits
	swizzle := map[int]uintptr{32: 1, 64: 2, 128: 3} // CUtensorMapSwizzle
	if t.TF32 {
		kind[4] = 11
	}
	m := call.space[-uintptr(unsafe.Pointer(call))%64:][:128]
	err := c.do(c.encodeTensorMap, uintptr(unsafe.Pointer(&m[0])), kind[t.ElementSize], uintptr(t.Rank), uintptr(t.Base),
		uintptr(unsafe.Pointer(&call.sizes)), uintptr(unsafe.Pointer(&call.strides[1])), uintptr(unsafe.Pointer(&call.box)),
		uintptr(unsafe.Pointer(&call.steps)), 0, swizzle[t.Box[0]*t.ElementSize], promote128, 0)
	if err != nil {
		return TensorMap{}, fmt.Errorf("a tensor map of %+v: %w", t, err)
	}
	return TensorMap(m), nil
}
