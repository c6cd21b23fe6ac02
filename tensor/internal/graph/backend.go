package graph

import "github.com/weft/weft/gpu/driver"

// Backend is a device's few primitives. Work may be queued, but runs in the order given.
type Backend interface {
	// Alloc returns uninitialised memory, which is reclaimed some time after the Buffer becomes unreachable.
	Alloc(bytes int) (*Buffer, error)
	Write(dst *Buffer, src []byte) error
	// Read returns so many bytes from an offset, after all earlier work, aligned for their elements.
	Read(src *Buffer, offset, bytes int) ([]byte, error)
	// Run must keep nothing of k, whose memory is used again.
	Run(k *Kernel) error
	MatMul(p *Product) error
	Substitute(s *System) error
	RowBackend
	Synchronize() error
}

// Buffer is one allocation, in host memory or on a card.
type Buffer struct {
	Bytes int
	Host  []byte
	Ptr   driver.Ptr
	room  *room // if Append made it
}

// Product is a batch of matrix products C = A·B, of shapes [Batch M N], [Batch M K] and [Batch K N], none of them
// zero. DType is Float32, Float64 or Int64.
type Product struct {
	DType          DType
	Batch, M, N, K int
	A, B           Layout
	C              *Buffer // row-major
	Fusion                 // zero, unless the backend is a Fuser
}
