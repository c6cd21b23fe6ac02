package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// runAlone runs a kernel that is one op of whole vectors of contiguous elements, and too small to share, and reports
// whether it was one. For such a kernel, getting a machine ready would take longer than the op.
func runAlone(k *graph.Kernel) bool {
	n, loads := k.Sizes[0], len(k.Code)-2
	if k.Rank != 1 || n > 4*block || loads < 1 || loads > 3 || len(k.Ports) != loads+1 || k.Code[loads].Action != graph.Compute || k.Code[loads+1].Action != graph.Store {
		return false
	}
	op, rounded := &k.Code[loads], roundUp(n, simd.Granule)
	var places [5]unsafe.Pointer
	for i := range k.Code {
		in := &k.Code[i]
		if i == loads {
			continue
		}
		if i < loads && in.Action != graph.Load || in.DType != in.DType.Class() {
			return false
		}
		// The loop may run into the slack at the end of a buffer, but must write over no other elements.
		l, size := &k.Layouts[in.Ref], in.DType.Size()
		if l.Strides[0] != 1 || (l.Offset+rounded)*size > cap(l.Buffer.Host) || i > loads && (in.Args[0] != loads || (l.Offset+n)*size != l.Buffer.Bytes) {
			return false
		}
		places[i] = unsafe.Add(base(l.Buffer), l.Offset*size)
	}
	final := last(op.Args)
	loopOf(op.Op, k.Code[final].DType).run(n, op.DType, places[loads+1], places[op.Args[0]], places[op.Args[min(1, len(op.Args)-1)]], places[final])
	return true
}
