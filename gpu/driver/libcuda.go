package driver

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/dynlib"
)

// libcuda holds the driver API's functions. A _v2 suffix is the name that cuda.h gives the plain one.
type libcuda struct {
	errorName, errorString, initialise, version                      dynlib.Func
	device, deviceName, deviceMemory, attribute                      dynlib.Func
	retainContext, setContext, synchronize                           dynlib.Func
	alloc, free, memoryInfo, allocHost, freeHost                     dynlib.Func
	upload, download, uploadAsync, downloadAsync, copyAsync          dynlib.Func
	load, unload, function, global, setAttribute, occupancy          dynlib.Func
	encodeTensorMap                                                  dynlib.Func
	launch, launchConfigured, launchCooperative                      dynlib.Func
	newStream, streamWait, streamSynchronize, destroyStream          dynlib.Func
	newEvent, recordEvent, eventSynchronize, eventTime, destroyEvent dynlib.Func
	graphs                                                           graphCalls
}

var loadLibcuda = sync.OnceValues(func() (*libcuda, error) {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	so, err := dynlib.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w: the NVIDIA driver is not installed (%s did not load)", ErrNoDevice, name)
	}
	f := so.Func
	lib := &libcuda{
		errorName: f("cuGetErrorName"), errorString: f("cuGetErrorString"), initialise: f("cuInit"), version: f("cuDriverGetVersion"),
		device: f("cuDeviceGet"), deviceName: f("cuDeviceGetName"), deviceMemory: f("cuDeviceTotalMem_v2"), attribute: f("cuDeviceGetAttribute"),
		retainContext: f("cuDevicePrimaryCtxRetain"), setContext: f("cuCtxSetCurrent"), synchronize: f("cuCtxSynchronize"),
		alloc: f("cuMemAlloc_v2"), free: f("cuMemFree_v2"), memoryInfo: f("cuMemGetInfo_v2"),
		allocHost: f("cuMemAllocHost_v2"), freeHost: f("cuMemFreeHost"),
		upload: f("cuMemcpyHtoD_v2"), download: f("cuMemcpyDtoH_v2"),
		uploadAsync: f("cuMemcpyHtoDAsync_v2"), downloadAsync: f("cuMemcpyDtoHAsync_v2"), copyAsync: f("cuMemcpyDtoDAsync_v2"),
		load: f("cuModuleLoadData"), unload: f("cuModuleUnload"), function: f("cuModuleGetFunction"), global: f("cuModuleGetGlobal_v2"),
		launch: f("cuLaunchKernel"), launchConfigured: f("cuLaunchKernelEx"), launchCooperative: f("cuLaunchCooperativeKernel"),
		setAttribute: f("cuFuncSetAttribute"), occupancy: f("cuOccupancyMaxActiveBlocksPerMultiprocessor"),
		encodeTensorMap: f("cuTensorMapEncodeTiled"),
		newStream:       f("cuStreamCreate"), streamWait: f("cuStreamWaitEvent"),
		streamSynchronize: f("cuStreamSynchronize"), destroyStream: f("cuStreamDestroy_v2"),
		newEvent: f("cuEventCreate"), recordEvent: f("cuEventRecord"), eventSynchronize: f("cuEventSynchronize"),
		eventTime: f("cuEventElapsedTime"), destroyEvent: f("cuEventDestroy_v2"),
		graphs: findGraphCalls(f),
	}
	if err := so.Err(); err != nil {
		return nil, fmt.Errorf("%w: the NVIDIA driver is too old: %w", ErrNoDevice, err)
	}
	if add := f("cuGraphAddDependencies_v2"); so.Err() == nil { // from CUDA 12.3
		lib.graphs.addEdges = &add
	}
	return lib, nil
})

// call makes a driver call that needs no context.
//
//go:uintptrescapes
func (lib *libcuda) call(f dynlib.Func, args ...uintptr) error {
	code := f.Call(args...)
	if code == 0 {
		return nil
	}
	// These leave the pointers nil for a code that the driver does not know.
	var name, text *byte
	lib.errorName.Call(uintptr(code), uintptr(unsafe.Pointer(&name)))
	lib.errorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
	err := &Error{Call: f.Name, Code: code, Name: dynlib.GoString(name), Text: dynlib.GoString(text)}
	if err.Name == "" {
		err.Name, err.Text = fmt.Sprint("CUresult ", code), "failed"
	}
	return err
}

// Version returns the newest CUDA version that the installed driver supports, such as "13.0".
func Version() (string, error) {
	lib, err := loadLibcuda()
	if err != nil {
		return "", err
	}
	var v int32
	if err := lib.call(lib.version, uintptr(unsafe.Pointer(&v))); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d.%d", v/1000, v%1000/10), nil
}

// FlushPrintf writes out what kernels have printed, once a call has waited for them. The driver prints through the C
// library, whose buffer a Go program never flushes, even at its exit.
func FlushPrintf() {
	if flush := cFlush(); flush != nil {
		flush.Call(0)
	}
}

var cFlush = sync.OnceValue(func() *dynlib.Func {
	name := "libc.so.6"
	if runtime.GOOS == "windows" {
		name = "ucrtbase.dll"
	}
	libc, err := dynlib.Open(name)
	if err != nil {
		return nil // then there is no driver either
	}
	flush := libc.Func("fflush")
	return &flush
})
