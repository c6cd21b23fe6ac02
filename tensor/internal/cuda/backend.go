package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// Backend is one device with its allocator and its loaded kernels.
type Backend struct {
	*allocator
	Device driver.Device
	Target string // what to compile for

	Launches atomic.Int64 // of the library's kernels
	// Foreign is set once tensors lie in another library's memory. That library may write or free it as soon as an op has
	// returned, so from then on no launch is held back.
	Foreign atomic.Bool

	simulated bool
	ranges    ranges
	staging   staging
	arrivals  arrivals

	mu      sync.RWMutex
	kernels map[string]func() (*kernel, error)
	maps    memo[driver.Tiling, *driver.TensorMap]
	plans   memo[problem, *plan]

	convolutions memo[convolutionSizes, *convolutionPlan]
}

// Fast paths are found at run time, so a method that stopped fitting its interface would only make an op slow.
var _ interface {
	graph.AlongAdder
	graph.Attender
	graph.ColumnSoftmaxer
	graph.ColumnSummer
	graph.EntropyBackend
	graph.Finisher
	graph.Fuser
	graph.Joiner
	graph.KeyMaker
	graph.LongSubstituter
	graph.Normer
	graph.OntoAdder
	graph.Packer
	graph.Roller
	graph.RowAdder
	graph.Searcher
	graph.Softmaxer
	graph.TiledConvolver
	graph.TrueFinder
} = (*Backend)(nil)

// kernel is a loaded Recipe.
type kernel struct {
	main counted
	id   evidence.Kernel
}

// New returns a backend on a device, or says why its kernels cannot be compiled.
func New(device driver.Device) (*Backend, error) {
	p := device.Properties()
	target := p.Arch() // a cubin: PTX from a compiler newer than the driver would not load
	if p.Simulated {
		target = fmt.Sprintf("compute_%d%d", p.Major, p.Minor)
	}
	if err := nvrtc.Supports(target); err != nil {
		return nil, err
	}
	return &Backend{
		allocator: newAllocator(device), Device: device, Target: target, simulated: p.Simulated, staging: staging{device: device},
		kernels: map[string]func() (*kernel, error){},
	}, nil
}

// Write fills a buffer.
func (b *Backend) Write(dst *graph.Buffer, src []byte) error {
	defer runtime.KeepAlive(dst)
	evidence.Note(b.Device.Label())
	if r := recorder(); r != nil {
		r.upload(dst, src)
	}
	return b.staging.upload(dst.Ptr, src)
}

// Read copies part of a buffer to the host.
func (b *Backend) Read(src *graph.Buffer, offset, bytes int) ([]byte, error) {
	defer runtime.KeepAlive(src)
	host, err := cpu.Backend{}.Alloc(bytes)
	if err != nil {
		return nil, err
	}
	evidence.Note(b.Device.Label())
	return host.Host, b.waited(b.staging.download(host.Host, src.Ptr+driver.Ptr(offset)))
}

// Synchronize waits for the device.
func (b *Backend) Synchronize() error { return b.waited(b.Device.Synchronize()) }

// Flush hands the driver any launches that are held back, so that another library's work will follow them.
func (b *Backend) Flush() error {
	if held, ok := b.Device.(driver.Flusher); ok {
		return held.Flush()
	}
	return nil
}

// load returns a recipe's kernel. Goroutines that want the same new one share a compile; others do not wait for it.
func (b *Backend) load(r Recipe) (*kernel, error) {
	var space [512]byte
	key := r.appendKey(space[:0])
	b.mu.RLock()
	get := b.kernels[string(key)]
	b.mu.RUnlock()
	if get == nil {
		b.mu.Lock()
		if get = b.kernels[string(key)]; get == nil {
			own := r.detached()
			get = sync.OnceValues(func() (*kernel, error) { return b.build(own) })
			b.kernels[string(key)] = get
		}
		b.mu.Unlock()
	}
	k, err := get()
	if err != nil {
		b.mu.Lock()
		delete(b.kernels, string(key)) // the cause may pass, as a full card does
		b.mu.Unlock()
		return nil, err
	}
	evidence.NoteKernel(&k.id)
	return k, nil
}

func (b *Backend) build(r Recipe) (*kernel, error) {
	request, name := r.Request()
	k := &kernel{id: evidence.Kernel{Recipe: r.String(), Digest: r.Digest()}}
	if request.Target = b.Target; r.Hopper {
		request.Target = "sm_90a"
	}
	if b.Device.Properties().Simulated {
		request.Options = append(request.Options, "-lineinfo") // for the line of any finding
	}
	if strings.Contains(request.Source, "#include <") { // the toolkit's own headers
		folders, err := toolkit.Includes()
		if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			request.Options = append(request.Options, "-I"+folder)
		}
	}
	compiled, err := nvrtc.Compile(request)
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", request.Name, err)
	}
	module, err := b.Device.Load(compiled.Image)
	if errors.Is(err, driver.ErrOutOfMemory) && b.Trim() == nil {
		module, err = b.Device.Load(compiled.Image)
	}
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", request.Name, err)
	}
	early := b.Device.Properties().Major >= 9 && (strings.Contains(request.Source, "await_earlier()") || r.Fused != nil && startsEarly(r.Fused))
	k.main.about = &about{b, &k.id, sync.OnceValue(func() []use { return usesOf(request.Source, name) }), early}
	if k.main.function, err = module.Function(name); err == nil && r.Shared > 0 {
		err = k.main.function.AllowShared(r.Shared)
	}
	return k, err
}

// counted is a function whose launches are counted, and recorded if they are part of a step that is being captured.
type counted struct {
	function driver.Function
	*about
}

type about struct {
	backend *Backend
	id      *evidence.Kernel
	uses    func() []use
	early   bool // see early.cuh
}

func (c counted) Launch(l driver.Launch) error {
	l.Later, l.Early = !c.backend.Foreign.Load(), c.early
	c.backend.Launches.Add(1)
	if r := recorder(); r != nil {
		r.launch(c, l)
	}
	return c.function.Launch(l)
}
