package driver

import (
	"errors"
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

func (f *function) Launch(l Launch) error {
	c := f.card
	if !l.Later || !worthQueueing() {
		return f.launch(c.launch, l)
	}
	err := c.properties.Check(l)
	if err == nil {
		c.queue.add(f.handle, &l)
		evidence.Note(c.label)
	}
	return err
}

func (f *function) LaunchCooperative(l Launch) error {
	l.Early = false
	return f.launch(f.card.launchCooperative, l)
}

var spareFrames = sync.Pool{New: func() any { return new(launchFrame) }}

// launch calls cuLaunchKernel, or its cooperative twin, which ignores the last argument.
func (f *function) launch(call dynlib.Func, l Launch) error {
	c := f.card
	if err := errors.Join(c.properties.Check(l), c.queue.empty()); err != nil {
		return err
	}
	frame := spareFrames.Get().(*launchFrame)
	defer spareFrames.Put(frame)
	frame.fill(f.handle, &l)
	err := c.send(call, frame)
	if err == nil {
		evidence.Note(c.label)
	}
	return err
}

func (c *card) send(call dynlib.Func, frame *launchFrame) error {
	if frame.early {
		call = c.launchConfigured
	}
	return c.inContext(call, frame.args[:]...)
}

// Flush implements Flusher.
func (c *card) Flush() error { return c.queue.empty() }

func (f *function) AllowShared(bytes int) error {
	const maxDynamicShared = 8 // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
	return f.card.do(f.card.setAttribute, f.handle, maxDynamicShared, uintptr(bytes))
}

func (f *function) ActiveBlocks(threads, dynamicShared int) (int, error) {
	var n int32
	err := f.card.do(f.card.occupancy, uintptr(unsafe.Pointer(&n)), f.handle, uintptr(threads), uintptr(dynamicShared))
	return int(n), err
}
