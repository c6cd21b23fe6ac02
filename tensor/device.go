package tensor

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/sim"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// Device is where a tensor lives and its ops run.
type Device uint8

// The devices. CUDA and Sim run the same kernels, and both need the CUDA compiler that `weft setup` installs.
const (
	CPU  Device = iota
	CUDA        // the first NVIDIA GPU
	Sim         // weft's simulator of one: slow, and checks every memory access
)

var deviceNames = []string{CPU: "cpu", CUDA: "cuda", Sim: "sim"}

func (d Device) String() string {
	if int(d) >= len(deviceNames) {
		return fmt.Sprintf("Device(%d)", uint8(d))
	}
	return deviceNames[d]
}

// ParseDevice returns the device named cpu, cuda or sim.
func ParseDevice(name string) (Device, error) {
	i := slices.Index(deviceNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return CPU, fmt.Errorf("there is no device %q: choose cpu, cuda or sim", name)
	}
	return Device(i), nil
}

// gpus holds the backends of the devices that have opened. A failure is not kept, since `weft setup` may cure it.
var gpus [Sim + 1]struct {
	opening sync.Mutex
	backend atomic.Pointer[cuda.Backend]
}

// gpu opens CUDA or Sim.
func (d Device) gpu() (*cuda.Backend, error) {
	if d != CUDA && d != Sim {
		return nil, fmt.Errorf("%v is not a GPU: choose cuda or sim", d)
	}
	slot := &gpus[d]
	if b := slot.backend.Load(); b != nil {
		return b, nil
	}
	slot.opening.Lock()
	defer slot.opening.Unlock()
	if b := slot.backend.Load(); b != nil {
		return b, nil
	}
	var b *cuda.Backend
	device, err := d.openDriver()
	if err == nil {
		b, err = cuda.New(device)
	}
	if err != nil {
		return nil, fmt.Errorf("device %v: %w", d, err)
	}
	slot.backend.Store(b)
	return b, nil
}

func (d Device) openDriver() (driver.Device, error) {
	if d == Sim {
		return sim.New(), nil
	}
	return openCard()
}

// Open returns nil if the device can be used, and otherwise says why not. Ops open their device themselves, and
// panic if they cannot.
func (d Device) Open() error {
	if d == CPU {
		return nil
	}
	_, err := d.gpu()
	return err
}

func (d Device) backend(op string) graph.Backend {
	if d == CPU {
		return cpu.Backend{}
	}
	b, err := d.gpu()
	check(op, err)
	return b
}

// place returns the backend for a new value on d. During a rehearsal that is the stand-in for d's own.
func (d Device) place(op string) graph.Backend {
	b := d.backend(op)
	if r := rehearsing(); r != nil && r.For == b {
		return &r.Rehearsal
	}
	return b
}

func deviceOf(b graph.Backend) Device {
	if r, ok := b.(*graph.Rehearsal); ok {
		b = r.For
	}
	switch gpu, ok := b.(*cuda.Backend); {
	case !ok:
		return CPU
	case gpu == gpus[Sim].backend.Load():
		return Sim
	}
	return CUDA
}

var (
	chosenDevice atomic.Pointer[Device]
	startDevice  = sync.OnceValues(func() (Device, error) {
		name := os.Getenv("WEFT_DEVICE")
		if name == "" {
			if CUDA.Open() == nil {
				return CUDA, nil
			}
			return CPU, nil
		}
		return ParseDevice(name)
	})
)

// DefaultDevice returns where new tensors go: the device given to SetDefaultDevice, else the one that WEFT_DEVICE
// names, else CUDA if it works, else CPU.
func DefaultDevice() Device {
	if d := chosenDevice.Load(); d != nil {
		return *d
	}
	d, err := startDevice()
	check("WEFT_DEVICE", err)
	return d
}

// SetDefaultDevice chooses where new tensors go, if that device opens. Existing tensors stay where they are.
func SetDefaultDevice(d Device) error {
	err := d.Open()
	if err == nil {
		chosenDevice.Store(&d)
	}
	return err
}

// Label says how results from the device are obtained.
func (d Device) Label() evidence.Label {
	if gpu, ok := d.backend("Label").(*cuda.Backend); ok {
		return gpu.Device.Label()
	}
	return evidence.OnCPU()
}

// Synchronize waits until the device has done all the work queued so far. Reading a tensor waits by itself.
func (d Device) Synchronize() { check("Synchronize", d.backend("Synchronize").Synchronize()) }

// Time says how long the device takes to run f and evaluate the tensor that it returns, which may be nil. It warms
// up, repeats f many times and waits for the device. On Sim it runs f once and gives no time.
func (d Device) Time(f func() *Tensor) evidence.Timing {
	timing, err := evidence.Time(d.Label(), func() error {
		t := f()
		if t == nil {
			return nil
		}
		if on := t.Device(); on != d {
			return fmt.Errorf("asked to time %v, but the result is on %v", d, on)
		}
		return graph.Eval(t.peek("Time").Node)
	}, d.backend("Time").Synchronize)
	check("Time", err)
	return timing
}

// Launches returns how many kernels tensor ops have launched on the device so far. The CPU launches none.
func (d Device) Launches() int {
	if gpu, ok := d.backend("Launches").(*cuda.Backend); ok {
		return int(gpu.Launches.Load())
	}
	return 0
}

// Allocated returns the bytes of all the results stored so far, on every device, whether or not they are still alive.
// Its change shows how much memory some ops ask for.
func Allocated() int { return int(graph.Allocated.Load()) }

// MemoryStats describe a device's memory. Sizes are in bytes.
type MemoryStats struct {
	Live   int // held by reachable tensors; on the CPU, by the whole Go heap
	Cached int // kept for reuse
	Peak   int // the most that Live and Cached ever came to
	// Hits and Misses count the allocations on a GPU that the cache served, and those that went to the driver.
	Hits, Misses int
}

// HitRate is the share of allocations that the cache served, or 0 if there have been none.
func (s MemoryStats) HitRate() float64 { return cuda.Stats(s).HitRate() }

func (s MemoryStats) String() string { return cuda.Stats(s).String() }

// Memory collects garbage and says what the device then holds.
func (d Device) Memory() MemoryStats {
	if gpu, ok := d.backend("Memory").(*cuda.Backend); ok {
		s, err := gpu.Stats()
		check("Memory", err)
		return MemoryStats(s)
	}
	live, idle, taken := cpu.Memory()
	return MemoryStats{Live: live, Cached: idle, Peak: taken}
}

// To returns t on another device, or t's own value if it is there already. Gradients flow back across the move.
func (t *Tensor) To(d Device) *Tensor { return t.capture("To").to(d.place("To")).tensor() }

func (v value) to(b graph.Backend) value {
	from := v.Backend
	if from == b {
		return v
	}
	out, err := graph.Move(v.Node, b)
	check("To", err)
	return v.derive("To", out, func(g value) value { return g.to(from) })
}
