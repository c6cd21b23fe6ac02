package driver

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/internal/dynlib"
)

// object is anything that the driver made and names by a handle.
type object struct {
	card   *card
	handle uintptr
}

type (
	module   object
	function object
)

func (c *card) Load(image []byte) (Module, error) {
	m := &module{card: c}
	terminated := append(slices.Clip(image), 0) // PTX is read as a C string
	if err := c.do(c.load, uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(&terminated[0]))); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *module) Unload() error { return m.card.do(m.card.unload, m.handle) }

func (m *module) Function(name string) (Function, error) {
	f := &function{card: m.card}
	if err := m.card.do(m.card.function, uintptr(unsafe.Pointer(&f.handle)), m.handle, uintptr(unsafe.Pointer(dynlib.CString(name)))); err != nil {
		return nil, err
	}
	return f, nil
}

func (m *module) Global(name string) (p Ptr, bytes int, err error) {
	err = m.card.do(m.card.global, uintptr(unsafe.Pointer(&p)), uintptr(unsafe.Pointer(&bytes)), m.handle,
		uintptr(unsafe.Pointer(dynlib.CString(name))))
	return p, bytes, err
}

func (f *function) Launch(l Launch) error            { return f.launch(f.card.launch, l) }
func (f *function) LaunchCooperative(l Launch) error { return f.launch(f.card.launchCooperative, l) }

// launch calls cuLaunchKernel, or its cooperative twin, which ignores the last argument.
func (f *function) launch(call dynlib.Func, l Launch) error {
	c := f.card
	if err := c.properties.Check(l); err != nil {
		return err
	}
	frame := spareFrames.Get().(*launchFrame)
	defer spareFrames.Put(frame)
	args := frame.fill(f.handle, &l)
	// The thread usually has the context already. If not, the driver refuses before it queues anything.
	var err error
	if call.Call(args...) != 0 {
		err = c.do(call, args...)
	}
	if err == nil {
		evidence.Note(c.label)
	}
	return err
}

// launchFrame is what cuLaunchKernel reads, all of it before it returns. It is on the heap, which does not move.
type launchFrame struct {
	args     [11]uintptr
	data     []byte
	pointers []uintptr // to each argument in data
}

var spareFrames = sync.Pool{New: func() any { return new(launchFrame) }}

func (f *launchFrame) fill(function uintptr, l *Launch) []uintptr {
	f.data, f.pointers = append(f.data[:0], l.Args.Data...), f.pointers[:0]
	for _, offset := range l.Args.Offsets {
		f.pointers = append(f.pointers, uintptr(unsafe.Pointer(&f.data[offset])))
	}
	f.pointers = append(f.pointers, 0)
	f.args = [...]uintptr{
		function, uintptr(l.Grid.X), uintptr(l.Grid.Y), uintptr(l.Grid.Z), uintptr(l.Block.X), uintptr(l.Block.Y), uintptr(l.Block.Z),
		uintptr(l.Shared), handleOf(l.Stream), uintptr(unsafe.Pointer(&f.pointers[0])), 0,
	}
	return f.args[:]
}

func (f *function) AllowShared(bytes int) error {
	const maxDynamicShared = 8 // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
	return f.card.do(f.card.setAttribute, f.handle, maxDynamicShared, uintptr(bytes))
}

func (f *function) ActiveBlocks(threads, dynamicShared int) (int, error) {
	var n int32
	err := f.card.do(f.card.occupancy, uintptr(unsafe.Pointer(&n)), f.handle, uintptr(threads), uintptr(dynamicShared))
	return int(n), err
}
