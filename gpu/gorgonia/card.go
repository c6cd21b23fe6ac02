//go:build gorgonia

package gorgonia

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/driver"
)

// card is a GPU, through one context.
type card struct {
	context    cu.CUContext
	direct     *libcuda
	properties driver.Properties
	label      evidence.Label
}

func newCard(context cu.CUContext) (*card, error) {
	lib, err := direct()
	if err != nil {
		return nil, err
	}
	c := &card{context: context, direct: lib}
	var device cu.Device
	if err := c.do("cuCtxGetDevice", func() (err error) { device, err = cu.CurrentDevice(); return err }); err != nil {
		return nil, err
	}
	if c.properties, err = describe(device); err != nil {
		return nil, err
	}
	version := cu.Version()
	if version < 0 {
		return nil, errors.New("cuDriverGetVersion failed")
	}
	c.label = evidence.OnGPU(c.properties.Name, fmt.Sprintf("CUDA %d.%d", version/1000, version%1000/10))
	return c, nil
}

func describe(device cu.Device) (p driver.Properties, err error) {
	const sharedPerBlockOptIn, maxBlocksPerSM cu.DeviceAttribute = 97, 106 // newer than cu's list
	if p.Name, err = device.Name(); err != nil {
		return p, checked("cuDeviceGetName", err)
	}
	total, err := device.TotalMem()
	if err != nil {
		return p, checked("cuDeviceTotalMem", err)
	}
	p.TotalMemory = int(total)
	for field, attribute := range map[*int]cu.DeviceAttribute{
		&p.Major: cu.ComputeCapabilityMajor, &p.Minor: cu.ComputeCapabilityMinor,
		&p.Multiprocessors: cu.MultiprocessorCount, &p.L2Cache: cu.L2CacheSize,
		&p.MaxBlock.X: cu.MaxBlockDimX, &p.MaxBlock.Y: cu.MaxBlockDimY, &p.MaxBlock.Z: cu.MaxBlockDimZ,
		&p.MaxGrid.X: cu.MaxGridDimX, &p.MaxGrid.Y: cu.MaxGridDimY, &p.MaxGrid.Z: cu.MaxGridDimZ,
		&p.MaxThreadsPerBlock: cu.MaxThreadsPerBlock, &p.MaxThreadsPerSM: cu.MaxThreadsPerMultiprocessor,
		&p.SharedPerBlock: cu.MaxSharedMemoryPerBlock, &p.SharedPerBlockOptIn: sharedPerBlockOptIn,
		&p.SharedPerSM: cu.MaxSharedMemoryPerMultiprocessor, &p.RegistersPerSM: cu.MaxRegistersPerMultiprocessor,
		&p.MaxBlocksPerSM: maxBlocksPerSM,
	} {
		if *field, err = device.Attribute(attribute); err != nil {
			return p, checked("cuDeviceGetAttribute", err)
		}
	}
	return p, nil
}

func (c *card) Properties() driver.Properties { return c.properties }
func (c *card) Label() evidence.Label         { return c.label }
func (c *card) Synchronize() error            { return c.do("cuCtxSynchronize", cu.Synchronize) }

func (c *card) Alloc(bytes int) (driver.Ptr, error) {
	var p cu.DevicePtr
	err := c.do("cuMemAlloc", func() (err error) { p, err = cu.MemAlloc(int64(bytes)); return err })
	return driver.Ptr(p), err
}

func (c *card) Free(p driver.Ptr) error {
	return c.do("cuMemFree", func() error { return cu.MemFree(cu.DevicePtr(p)) })
}

func (c *card) Memory() (free, total int, err error) {
	err = c.do("cuMemGetInfo", func() error {
		f, t, err := cu.MemInfo()
		free, total = int(f), int(t)
		return err
	})
	return free, total, err
}

func (c *card) AllocPinned(bytes int) ([]byte, error) {
	var p *byte
	if err := c.do("cuMemAllocHost", func() error {
		return result(c.direct.allocHost.Call(uintptr(unsafe.Pointer(&p)), uintptr(bytes)))
	}); err != nil {
		return nil, err
	}
	return unsafe.Slice(p, bytes), nil
}

func (c *card) FreePinned(b []byte) error {
	return c.do("cuMemFreeHost", func() error { return cu.MemFreeHost(unsafe.Pointer(unsafe.SliceData(b))) })
}

// pinned lets cgo pass a small buffer's elements, which share an allocation with the slice that points to them.
func pinned(p unsafe.Pointer) *runtime.Pinner {
	pin := new(runtime.Pinner)
	pin.Pin(p)
	return pin
}

func (c *card) Upload(dst driver.Ptr, src []byte, s driver.Stream) error {
	if len(src) == 0 {
		return nil
	}
	to, from, bytes := cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src))
	defer pinned(from).Unpin()
	if s == nil {
		return c.do("cuMemcpyHtoD", func() error { return cu.MemcpyHtoD(to, from, bytes) })
	}
	return c.do("cuMemcpyHtoDAsync", func() error { return cu.MemcpyHtoDAsync(to, from, bytes, streamOf(s)) })
}

func (c *card) Download(dst []byte, src driver.Ptr, s driver.Stream) error {
	if len(dst) == 0 {
		return nil
	}
	to, from, bytes := unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst))
	defer pinned(to).Unpin()
	if s == nil {
		return c.do("cuMemcpyDtoH", func() error { return cu.MemcpyDtoH(to, from, bytes) })
	}
	return c.do("cuMemcpyDtoHAsync", func() error { return cu.MemcpyDtoHAsync(to, from, bytes, streamOf(s)) })
}

func (c *card) Copy(dst, src driver.Ptr, bytes int, s driver.Stream) error {
	if bytes == 0 {
		return nil
	}
	return c.do("cuMemcpyDtoDAsync", func() error {
		return cu.MemcpyDtoDAsync(cu.DevicePtr(dst), cu.DevicePtr(src), int64(bytes), streamOf(s))
	})
}
