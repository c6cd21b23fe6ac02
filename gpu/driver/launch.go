package driver

import (
	"fmt"
	"slices"
)

// Dim is the extent of a grid or block, or a position in one.
type Dim struct{ X, Y, Z int }

// Count returns X·Y·Z.
func (d Dim) Count() int { return d.X * d.Y * d.Z }

// String gives the three numbers as CUDA's tools print them.
func (d Dim) String() string { return fmt.Sprintf("(%d,%d,%d)", d.X, d.Y, d.Z) }

// Launch is everything between <<< and the closing parenthesis.
type Launch struct {
	Grid, Block Dim
	Shared      int // bytes of dynamic shared memory
	Stream      Stream
	Args        Args
	// Later lets the launch reach the driver after the call has returned, though before any other work. A later call
	// then reports the driver's refusal.
	Later bool
	// Early lets the kernel start while those before it are still running, on sm_90 and later. It must wait for them itself,
	// with griddepcontrol.wait. A device may ignore it.
	Early bool
}

// Args holds a kernel's arguments as the card receives them: one after another, each at its own alignment.
type Args struct {
	Data    []byte
	Offsets []int // where each argument starts in Data

	numbers [][2]int // the stretches of Data that AddStruct has said hold no address
}

// Add appends one argument.
func (a *Args) Add(value []byte, align int) {
	copy(a.next(len(value), align), value)
}

// AddStruct is Add for a struct whose pointers all lie in its first so many bytes.
func (a *Args) AddStruct(value []byte, align, pointerBytes int) {
	a.Add(value, align)
	a.numbers = append(a.numbers, [2]int{len(a.Data) - len(value) + pointerBytes, len(a.Data)})
}

// IsNumber reports whether a byte of Data is in the part of a struct that has no pointers. Two ints side by side can look
// just like one.
func (a *Args) IsNumber(at int) bool {
	return slices.ContainsFunc(a.numbers, func(n [2]int) bool { return n[0] <= at && at < n[1] })
}

// next appends an argument of zeros, and returns it. An alignment is a power of two.
func (a *Args) next(size, align int) []byte {
	if a.Data == nil {
		a.Data, a.Offsets = make([]byte, 0, 128), make([]int, 0, 16) // enough for most kernels
	}
	start := (len(a.Data) + align - 1) &^ (align - 1)
	a.Data, a.Offsets = append(a.Data, make([]byte, start+size-len(a.Data))...), append(a.Offsets, start)
	return a.Data[start:]
}

// AddBits appends the low size bytes of bits: a number or pointer of 1, 2, 4 or 8 bytes.
func (a *Args) AddBits(bits uint64, size int) {
	for i, place := 0, a.next(size, size); i < size; i++ {
		place[i] = byte(bits >> (8 * i))
	}
}

// AddPtr appends a pointer.
func (a *Args) AddPtr(p Ptr) { a.AddBits(uint64(p), 8) }

// Check refuses a launch shape that the device cannot run, saying which limit it passes. A card's own refusal says
// only "invalid argument".
func (p Properties) Check(l Launch) error {
	within := func(d, limit Dim) bool {
		return d.X >= 1 && d.Y >= 1 && d.Z >= 1 && d.X <= limit.X && d.Y <= limit.Y && d.Z <= limit.Z
	}
	switch {
	case !within(l.Grid, p.MaxGrid):
		return fmt.Errorf("%w: grid %v must be from (1,1,1) to %v", ErrInvalidLaunch, l.Grid, p.MaxGrid)
	case !within(l.Block, p.MaxBlock):
		return fmt.Errorf("%w: block %v must be from (1,1,1) to %v", ErrInvalidLaunch, l.Block, p.MaxBlock)
	case l.Block.Count() > p.MaxThreadsPerBlock:
		return fmt.Errorf("%w: block %v has %d threads; the most is %d", ErrInvalidLaunch, l.Block, l.Block.Count(), p.MaxThreadsPerBlock)
	case l.Shared < 0 || l.Shared > p.SharedPerBlockOptIn:
		return fmt.Errorf("%w: %d bytes of shared memory; a block may have from 0 to %d", ErrInvalidLaunch, l.Shared, p.SharedPerBlockOptIn)
	}
	return nil
}
