package sim

import (
	"fmt"
	"sync"
	"unsafe"

	hostmemory "github.com/pbnjay/memory"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/sim/internal/machine"
	"github.com/weft/weft/gpu/sim/internal/memory"
	"github.com/weft/weft/internal/words"
)

// Target is what to compile for.
const Target = "compute_80"

// Device is a simulated card. It does one thing at a time, and each has finished when the call returns.
type Device struct {
	properties driver.Properties
	label      evidence.Label

	mutex   sync.Mutex
	space   *memory.Space
	machine machine.Machine
}

var _ driver.Device = (*Device)(nil)

// New returns a card with the limits of an A100. Its memory is a quarter of the host's, up to 16 GiB, since the
// checks need several bytes for each one.
func New() *Device {
	capacity := int(min(max(hostmemory.TotalMemory()/4, 1<<28), memory.MaxCapacity))
	d := &Device{space: memory.NewSpace(capacity), properties: driver.Properties{
		Name: "weft simulator", Major: 8, Minor: 0, Simulated: true,
		Multiprocessors: machine.Multiprocessors, TotalMemory: capacity, L2Cache: 40 << 20,
		MaxThreadsPerBlock: 1024,
		MaxBlock:           driver.Dim{X: 1024, Y: 1024, Z: 64},
		MaxGrid:            driver.Dim{X: 1<<31 - 1, Y: 65535, Z: 65535},
		SharedPerBlock:     48 << 10, SharedPerBlockOptIn: machine.SharedPerSM - 1<<10, SharedPerSM: machine.SharedPerSM,
		RegistersPerSM: 1 << 16, MaxThreadsPerSM: machine.MaxThreadsPerSM, MaxBlocksPerSM: machine.MaxBlocksPerSM,
	}}
	d.label = evidence.OnSimulator(d.properties.Arch())
	return d
}

// Properties describes the card.
func (d *Device) Properties() driver.Properties { return d.properties }

// Label says that results are simulated.
func (d *Device) Label() evidence.Label { return d.label }

// Alloc returns memory that counts as never written.
func (d *Device) Alloc(bytes int) (driver.Ptr, error) {
	evidence.Note(d.label) // an address, or a refusal, is a simulated result too
	d.mutex.Lock()
	defer d.mutex.Unlock()
	b, err := d.space.Alloc(bytes)
	if err != nil {
		return 0, err
	}
	return driver.Ptr(b.Base), nil
}

// Free releases what Alloc or Map made. Its addresses are not used again, so a later access is found.
func (d *Device) Free(p driver.Ptr) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.space.Free(uint64(p))
}

// Memory returns the bytes that are free, and the total.
func (d *Device) Memory() (free, total int, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.space.Capacity - d.space.Used, d.space.Capacity, nil
}

// Map lets kernels use the host's memory at a host address of the caller's choice, such as the one at which another
// process has the same pages. That is what managed memory is. It counts as written, and Free unmaps it.
func (d *Device) Map(p driver.Ptr, data []byte) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.space.Map(uint64(p), data)
}

// AllocPinned returns host memory that, as on a card, kernels can use at its own address.
func (d *Device) AllocPinned(bytes int) ([]byte, error) {
	if bytes <= 0 || bytes > d.properties.TotalMemory {
		return nil, fmt.Errorf("%w: cannot pin %d bytes", driver.ErrOutOfMemory, bytes)
	}
	const alignment = 256
	b := make([]byte, bytes+alignment)
	b = b[-addressOf(b)%alignment:][:bytes:bytes]
	return b, d.Map(addressOf(b), b)
}

// FreePinned releases it.
func (d *Device) FreePinned(b []byte) error { return d.Free(addressOf(b)) }

func addressOf(b []byte) driver.Ptr { return driver.Ptr(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// access finds a range of memory, and calls use with the device locked. An empty range needs no buffer.
func (d *Device) access(verb string, p driver.Ptr, bytes int, use func(b *memory.Buffer, offset int) error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.locate(verb, p, bytes, use)
}

func (d *Device) locate(verb string, p driver.Ptr, bytes int, use func(b *memory.Buffer, offset int) error) error {
	b := d.space.Find(uint64(p))
	switch {
	case bytes == 0:
		return nil
	case b == nil:
		return fmt.Errorf("%w: %s %s at %#x, which is in no buffer", OutOfBounds, verb, words.Bytes(bytes), p)
	case b.Freed:
		return fmt.Errorf("%w: %s %s at %#x", UseAfterFree, verb, words.Bytes(bytes), p)
	}
	offset := int(uint64(p) - b.Base)
	if offset < 0 || bytes < 0 || bytes > b.Size-offset {
		return fmt.Errorf("%w: %s %s at byte %d of a buffer that has %d", OutOfBounds, verb, words.Bytes(bytes), offset, b.Size)
	}
	return use(b, offset)
}

// Upload copies to the device.
func (d *Device) Upload(dst driver.Ptr, src []byte, _ driver.Stream) error {
	return d.access("uploading", dst, len(src), func(b *memory.Buffer, offset int) error {
		b.MarkWritten(offset, copy(b.Data[offset:], src))
		return nil
	})
}

// Download copies from the device. Bytes that were never written are zero; Unwritten counts them.
func (d *Device) Download(dst []byte, src driver.Ptr, _ driver.Stream) error {
	return d.access("downloading", src, len(dst), func(b *memory.Buffer, offset int) error {
		copy(dst, b.Data[offset:])
		return nil
	})
}

// Copy copies within the device. What was never written in the source is never written in the copy.
func (d *Device) Copy(dst, src driver.Ptr, bytes int, _ driver.Stream) error {
	return d.access("copying", src, bytes, func(from *memory.Buffer, fromOffset int) error {
		return d.locate("copying", dst, bytes, func(to *memory.Buffer, offset int) error {
			to.Copy(offset, from, fromOffset, bytes)
			return nil
		})
	})
}

// Unwritten counts the bytes of a range that nothing has written since it was allocated.
func (d *Device) Unwritten(p driver.Ptr, bytes int) (n int, err error) {
	err = d.access("examining", p, bytes, func(b *memory.Buffer, offset int) error {
		n = b.Unwritten(offset, bytes)
		return nil
	})
	return n, err
}
