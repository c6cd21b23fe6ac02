package cpu

import (
	"sync"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// Backend is the host. Its buffers are ordinary Go memory, and its work is done when a call returns.
type Backend struct{}

// Fast paths are found at run time, so a method that stopped fitting its interface would only make an op slow.
var _ interface {
	graph.AlongAdder
	graph.AlongTaker
	graph.Applier
	graph.Attender
	graph.ColumnSoftmaxer
	graph.ColumnSummer
	graph.Convolver
	graph.EntropyBackend
	graph.Follower
	graph.Fuser
	graph.Locator
	graph.Normer
	graph.Roller
	graph.RowAdder
	graph.RowTaker
	graph.Softmaxer
	graph.TrueFinder
} = Backend{}

// The optional kernels that it has.
var _ interface {
	graph.AlongAdder
	graph.AlongTaker
	graph.ColumnSoftmaxer
	graph.ColumnSummer
	graph.Locator
	graph.Packer
	graph.Applier
	graph.Follower
	graph.Softmaxer
	graph.Normer
	graph.Attender
	graph.EntropyBackend
	graph.Fuser
	graph.Convolver
	graph.RowAdder
	graph.RowTaker
	graph.TrueFinder
} = Backend{}

// Vectors is the best vector instructions that the processor has. Only a test changes it.
var Vectors = last(simd.Usable())

var label = sync.OnceValue(evidence.OnCPU)

// FollowsOperands marks a graph.Follower.
func (Backend) FollowsOperands() {}

// Write fills a buffer.
func (Backend) Write(dst *graph.Buffer, src []byte) error {
	transfer(dst.Host, src)
	return nil
}

// Pack copies spans end to end.
func (Backend) Pack(spans []graph.Span, out *graph.Buffer) error {
	rest := out.Host
	for _, s := range spans {
		transfer(rest, s.Buffer.Host[s.Start:][:s.Bytes])
		rest = rest[s.Bytes:]
	}
	return nil
}

// Read returns part of a buffer, without copying it.
func (Backend) Read(src *graph.Buffer, offset, bytes int) ([]byte, error) {
	return src.Host[offset : offset+bytes], nil
}

// Synchronize has nothing to wait for.
func (Backend) Synchronize() error { return nil }

// Run runs a fused kernel.
func (Backend) Run(k *graph.Kernel) error {
	evidence.Note(label())
	switch k.Mode {
	case graph.FoldInner:
		return foldRows(k)
	case graph.FoldOuter:
		return foldColumns(k)
	case graph.MapTiles:
		return mapTiles(k)
	}
	return mapRows(k)
}

func ceil(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceil(a, b) * b }

func last[T any](s []T) T { return s[len(s)-1] }

func base(b *graph.Buffer) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b.Host)) }
