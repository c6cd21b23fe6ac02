package tensor

import (
	"runtime"
	"slices"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// This file lets code outside the library at a tensor's memory. Package cudakern is built on it.

const ownKernels = "hands memory to a kernel or library of your own, whose work weft cannot record; write that part in tensor ops"

// Driver opens CUDA or Sim and returns the driver that its tensors use.
func (d Device) Driver() (driver.Device, error) {
	if err := graph.Unrepeatable(ownKernels); err != nil {
		return nil, err
	}
	b, err := d.gpu()
	if err != nil {
		return nil, err
	}
	return b.Device, nil
}

// Loan is a tensor's elements in a GPU's memory, in row-major order. They stay there while the Loan is reachable.
type Loan struct {
	Ptr   driver.Ptr
	Bytes int
	Blank bool // nothing has been written there yet: the tensor came from Empty

	lent   *graph.Node
	writer *Tensor // the tensor to Set, if the loan is for writing
	home   graph.Backend
}

// Lend puts t where a kernel on CUDA or Sim can read it, or write it too. It copies only if t is on another device, is
// a view that the kernel could not take as it is, or is to be written while something else holds its value.
// t must not be used until the loan is returned.
func (t *Tensor) Lend(to Device, write bool) (*Loan, error) {
	if err := graph.Unrepeatable(ownKernels); err != nil {
		return nil, err
	}
	b, err := to.gpu()
	if err != nil {
		return nil, err
	}
	t.lock("Lend")
	n, sole, blank := t.value.Node, t.sole, t.sole && t.blank
	t.mu.Unlock()

	loan := &Loan{Bytes: n.Len() * n.DType.Size(), Blank: blank, home: n.Backend}
	if write {
		loan.writer = t
	}
	switch {
	case n.Backend != b && blank:
		n, err = graph.Alloc(b, n.DType, n.Shape)
	case n.Backend != b:
		n, err = graph.Move(n, b)
	case write && !sole:
		n, err = graph.Copy(n)
	}
	if err != nil {
		return nil, err
	}
	l, err := n.Layout()
	// Kernels take pointers to be aligned as an allocation is. The simulator also needs a buffer to end where the
	// tensor does, or it would not see a kernel overrun one.
	if err == nil && (!l.IsRowMajor(n.Shape) || l.Offset*n.DType.Size()%256 != 0 || to == Sim && l.Buffer.Bytes != loan.Bytes) {
		if n, err = graph.Copy(n); err == nil {
			l, err = n.Layout()
		}
	}
	if err == nil {
		err = b.Flush()
	}
	if err != nil {
		return nil, err
	}
	loan.Ptr, loan.lent = cuda.Address(l, n.DType), n
	return loan, nil
}

// Return ends a loan, once the kernel is queued. If the loan was for writing, it acts as Set with what was written.
func (l *Loan) Return() (err error) {
	defer runtime.KeepAlive(l)
	t, n := l.writer, l.lent
	if t == nil {
		return nil
	}
	if n.Backend != l.home {
		if n, err = graph.Move(n, l.home); err != nil {
			return err
		}
	}
	t.lock("Return")
	defer t.mu.Unlock()
	if !t.value.isParameter() {
		t.value.history = nil
	}
	t.value.Node, t.sole, t.blank = n, true, false
	return nil
}

// Pointer evaluates a tensor that is on a GPU and returns the address of its elements, for another library to read.
// They must lie in row-major order; Contiguous sees to that. The address is good while t keeps its value and is
// reachable, so call runtime.KeepAlive(t) after its last use.
func (t *Tensor) Pointer() driver.Ptr {
	Unrepeatable("Pointer", ownKernels)
	v := t.capture("Pointer")
	l, err := v.Layout()
	check("Pointer", err)
	if deviceOf(v.Backend) == CPU || !l.IsRowMajor(v.Shape) {
		fail("Pointer", "the tensor is %s with strides %v; it must be on a GPU and in row-major order: use To and Contiguous", describe(v.Node), l.Strides)
	}
	check("Pointer", v.Backend.(*cuda.Backend).Flush())
	return cuda.Address(l, v.DType)
}

// FromPointer returns a CUDA tensor of row-major elements that another library holds in weft's CUDA context,
// without copying them. weft never writes or frees that memory. Its owner must not either while anything computed from
// the tensor is still pending or awaits Backward; Contiguous makes a copy that is free of it.
func FromPointer(p driver.Ptr, d DType, shape ...int) *Tensor {
	dtype, shape := d.checked("FromPointer"), checkShape("FromPointer", shape)
	buffer := &graph.Buffer{Ptr: p, Bytes: graph.Count(shape) * dtype.Size()}
	if p == 0 && buffer.Bytes > 0 || int(p)%dtype.Size() != 0 {
		fail("FromPointer", "%#x is not an address of %v elements", uint64(p), d)
	}
	b, err := CUDA.gpu()
	check("FromPointer", err)
	if checker, ok := b.Device.(driver.PointerChecker); ok && buffer.Bytes > 0 {
		check("FromPointer", checker.CheckPointer(p, buffer.Bytes))
	}
	b.Foreign.Store(true)
	n := graph.Stored(b, dtype, shape, graph.Layout{Buffer: buffer, Strides: graph.RowMajor(shape)})
	return value{Node: n}.tensor()
}

// Bytes returns a copy of the elements as they lie in memory: in row-major order, low byte first.
func (t *Tensor) Bytes() []byte {
	elements, err := graph.Read(t.peek("Bytes").Node)
	check("Bytes", err)
	return slices.Clone(elements)
}

// FromBytes is the reverse of Tensor.Bytes. The type is Float32 unless chosen; no shape means one axis.
func (m Maker) FromBytes(elements []byte, shape ...int) *Tensor {
	b, d := m.choose("FromBytes", graph.Float32)
	if len(elements)%d.Size() != 0 {
		fail("FromBytes", "%d bytes are not a whole number of %v elements", len(elements), d)
	}
	if d == graph.Bool && slices.ContainsFunc(elements, func(b byte) bool { return b > 1 }) {
		fail("FromBytes", "a bool must be the byte 0 or 1")
	}
	own := []int{len(elements) / d.Size()}
	if len(shape) > 0 {
		own = fitShape("FromBytes", own, shape)
	}
	n, err := graph.Write(b, d, own, elements)
	check("FromBytes", err)
	return fresh(n)
}
