package cpu

import (
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// Apply does one small op.
func (Backend) Apply(op *graph.Op, n int, d graph.DType, out *graph.Buffer, a, b, c graph.Operand) {
	evidence.Note(label())
	var copies *[3]register
	var places [3]unsafe.Pointer
	for i, x := range [...]*graph.Operand{&a, &b, &c} {
		size := x.DType.Size()
		if i == 2 && c == b {
			places[2] = places[1]
			break
		}
		if x.Buffer != nil && x.Offset*size+roundUp(n*size, line) <= cap(x.Buffer.Host) {
			places[i] = unsafe.Add(base(x.Buffer), x.Offset*size)
			continue
		}
		if copies == nil {
			copies = registers.Get().(*[3]register)
		}
		if places[i] = unsafe.Pointer(&copies[i]); x.Buffer != nil {
			copy(Slice[byte](places[i], n*size), x.Buffer.Host[x.Offset*size:])
		} else {
			copies[i][0] = x.Bits
			fill(places[i], places[i], size, roundUp(n*size, line)/size)
		}
	}
	if loopOf(op, c.DType).run(n, d, base(out), places[0], places[1], places[2]); copies != nil {
		registers.Put(copies)
	}
}
