package driver

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/internal/dynlib"
)

// card is a real GPU, through its primary context: the one that CUDA's runtime and other libraries share.
type card struct {
	*libcuda
	context    uintptr
	properties Properties
	label      evidence.Label
	queue      queue
}

// Open returns the first card that the driver shows; CUDA_VISIBLE_DEVICES chooses which that is. Every call returns
// the same Device. With no driver or no card the error is ErrNoDevice.
func Open() (Device, error) { return openCard() }

var openCard = sync.OnceValues(func() (Device, error) {
	lib, err := loadLibcuda()
	if err != nil {
		return nil, err
	}
	var device int32
	if err = lib.call(lib.initialise, 0); err == nil {
		err = lib.call(lib.device, uintptr(unsafe.Pointer(&device)), 0)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDevice, err)
	}
	c := &card{libcuda: lib}
	c.queue.send = func(f *launchFrame) error { return c.send(c.launch, f) }
	if c.properties, err = lib.describe(uintptr(device)); err != nil {
		return nil, err
	}
	version, err := Version()
	if err != nil {
		return nil, err
	}
	c.label = evidence.OnGPU(c.properties.Name, "CUDA "+version)
	if err := lib.call(lib.retainContext, uintptr(unsafe.Pointer(&c.context)), uintptr(device)); err != nil {
		return nil, err
	}
	return c, nil
})

func (lib *libcuda) describe(device uintptr) (Properties, error) {
	var p Properties
	var name [256]byte
	err := errors.Join(
		lib.call(lib.deviceName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), device),
		lib.call(lib.deviceMemory, uintptr(unsafe.Pointer(&p.TotalMemory)), device),
	)
	p.Name = dynlib.GoString(&name[0])
	for attribute, field := range map[uintptr]*int{ // keyed by CUdevice_attribute
		1: &p.MaxThreadsPerBlock, 2: &p.MaxBlock.X, 3: &p.MaxBlock.Y, 4: &p.MaxBlock.Z, 5: &p.MaxGrid.X, 6: &p.MaxGrid.Y, 7: &p.MaxGrid.Z,
		8: &p.SharedPerBlock, 16: &p.Multiprocessors, 38: &p.L2Cache, 39: &p.MaxThreadsPerSM, 75: &p.Major, 76: &p.Minor,
		81: &p.SharedPerSM, 82: &p.RegistersPerSM, 97: &p.SharedPerBlockOptIn, 106: &p.MaxBlocksPerSM,
	} {
		var value int32
		err = errors.Join(err, lib.call(lib.attribute, uintptr(unsafe.Pointer(&value)), attribute, device))
		*field = int(value)
	}
	return p, err
}

// do makes a driver call that follows every launch so far.
//
//go:uintptrescapes
func (c *card) do(f dynlib.Func, args ...uintptr) error {
	if err := c.queue.empty(); err != nil {
		return err
	}
	return c.inContext(f, args...)
}

// inContext makes a driver call. The context belongs to a thread, and a goroutine may be on any, so it is set each time.
//
//go:uintptrescapes
func (c *card) inContext(f dynlib.Func, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := c.call(c.setContext, c.context); err != nil {
		return err
	}
	return c.call(f, args...)
}

func (c *card) Properties() Properties { return c.properties }
func (c *card) Label() evidence.Label  { return c.label }
func (c *card) Synchronize() error     { return c.do(c.synchronize) }
func (c *card) Free(p Ptr) error       { return c.do(c.free, uintptr(p)) }

func (c *card) Alloc(bytes int) (Ptr, error) {
	var p Ptr
	err := c.inContext(c.alloc, uintptr(unsafe.Pointer(&p)), uintptr(bytes))
	return p, err
}

func (c *card) Memory() (free, total int, err error) {
	err = c.do(c.memoryInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

func (c *card) AllocPinned(bytes int) ([]byte, error) {
	var p *byte
	if err := c.do(c.allocHost, uintptr(unsafe.Pointer(&p)), uintptr(bytes)); err != nil {
		return nil, err
	}
	return unsafe.Slice(p, bytes), nil
}

func (c *card) FreePinned(b []byte) error {
	return c.do(c.freeHost, uintptr(unsafe.Pointer(unsafe.SliceData(b))))
}

func (c *card) Upload(dst Ptr, src []byte, s Stream) error {
	if len(src) == 0 {
		return nil
	}
	if s == nil {
		return c.do(c.upload, uintptr(dst), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)))
	}
	return c.do(c.uploadAsync, uintptr(dst), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)), handleOf(s))
}

func (c *card) Download(dst []byte, src Ptr, s Stream) error {
	if len(dst) == 0 {
		return nil
	}
	if s == nil {
		return c.do(c.download, uintptr(unsafe.Pointer(&dst[0])), uintptr(src), uintptr(len(dst)))
	}
	return c.do(c.downloadAsync, uintptr(unsafe.Pointer(&dst[0])), uintptr(src), uintptr(len(dst)), handleOf(s))
}

func (c *card) Copy(dst, src Ptr, bytes int, s Stream) error {
	if bytes == 0 {
		return nil
	}
	return c.do(c.copyAsync, uintptr(dst), uintptr(src), uintptr(bytes), handleOf(s))
}
