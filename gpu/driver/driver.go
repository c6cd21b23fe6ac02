package driver

import (
	"fmt"
	"time"

	"github.com/weft/weft/evidence"
)

// Ptr is an address in a device's global memory.
type Ptr uint64

// Device is one card, real or simulated.
type Device interface {
	Properties() Properties
	// Label says how results from this device are obtained.
	Label() evidence.Label

	// Alloc returns uninitialised memory aligned to 256 bytes. Its error is ErrOutOfMemory when the card is full.
	Alloc(bytes int) (Ptr, error)
	Free(p Ptr) error
	// Memory returns the bytes that are free, and the card's total.
	Memory() (free, total int, err error)
	// AllocPinned returns page-locked host memory, which the card can copy while the host goes on.
	AllocPinned(bytes int) ([]byte, error)
	FreePinned(b []byte) error

	// Upload and Download have finished with the host memory when they return, unless it is pinned and a stream is
	// given: then the copy is only queued.
	Upload(dst Ptr, src []byte, s Stream) error
	Download(dst []byte, src Ptr, s Stream) error
	Copy(dst, src Ptr, bytes int, s Stream) error

	// Load takes a cubin, or PTX text if Properties says that the device is simulated.
	Load(image []byte) (Module, error)
	NewStream() (Stream, error)
	NewEvent() (Event, error)
	// Synchronize waits for all work given so far, and returns any fault that it met.
	Synchronize() error
}

// Properties are a device's fixed characteristics. Sizes are in bytes.
type Properties struct {
	Name                 string
	Major, Minor         int  // compute capability
	Simulated            bool // it loads PTX, checks every access, and has no times
	Multiprocessors      int
	TotalMemory, L2Cache int
	MaxThreadsPerBlock   int
	MaxBlock, MaxGrid    Dim
	SharedPerBlock       int // without opting in
	SharedPerBlockOptIn  int // after Function.AllowShared
	SharedPerSM          int
	RegistersPerSM       int
	MaxThreadsPerSM      int
	MaxBlocksPerSM       int
}

// Arch names the compute capability as compilers do, such as sm_90.
func (p Properties) Arch() string { return fmt.Sprintf("sm_%d%d", p.Major, p.Minor) }

// Module is loaded device code.
type Module interface {
	// Function finds a kernel by its linker (mangled) name.
	Function(name string) (Function, error)
	// Global finds a __device__ or __constant__ variable by its linker name.
	Global(name string) (p Ptr, bytes int, err error)
	Unload() error
}

// Function is a kernel in a loaded module.
type Function interface {
	// Launch queues the kernel. A real card reports a fault later, from a call that waits; the simulator runs the
	// kernel now and returns its findings.
	Launch(l Launch) error
	// AllowShared raises the most dynamic shared memory that a launch may ask for.
	AllowShared(bytes int) error
}

// Stream is a queue of work that may overlap with other streams.
type Stream interface {
	// Wait holds back the stream's later work until the event has happened.
	Wait(e Event) error
	Synchronize() error
	Destroy() error
}

// Event is a point in a stream.
type Event interface {
	Record(s Stream) error
	Synchronize() error
	// Since returns the card's time between an earlier event and this one. The simulator returns ErrNoTime.
	Since(start Event) (time.Duration, error)
	Destroy() error
}

// Occupancy is implemented by the functions of a real card, whose driver knows their machine code.
type Occupancy interface {
	// ActiveBlocks returns how many blocks of that size fit on one multiprocessor at once.
	ActiveBlocks(threads, dynamicShared int) (int, error)
}

// Cooperative is implemented by functions that can be launched with all their blocks resident at once, so that the
// grid can synchronise as a whole.
type Cooperative interface {
	LaunchCooperative(l Launch) error
}

// Flusher is implemented by a device that holds back launches marked Later.
type Flusher interface {
	// Flush hands them to the driver, so that another library's work will follow them.
	Flush() error
}

// PointerChecker is implemented by a device that shares its card with another library.
type PointerChecker interface {
	// CheckPointer says why kernels cannot safely read memory that the other library allocated, or returns nil.
	CheckPointer(p Ptr, bytes int) error
}
