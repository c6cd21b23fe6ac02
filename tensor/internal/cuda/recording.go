package cuda

import (
	"bytes"
	"errors"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Recording is a step's launches, with places in slots where they had addresses. The given slots come first, in the order
// in which they were given, and then the others in the order of their first use.
type Recording struct {
	// Results says where each of the values that outlive the step starts.
	Results []Place

	launches []recorded
	slots    []*slot
	numbers  []int // the slot of each
}

// Place is a byte in one of a recording's slots.
type Place struct{ Slot, Offset int }

// Result is where a value that outlives the step starts in the recorded run.
type Result struct {
	Buffer *graph.Buffer
	Start  int
}

// Finish ends the recording.
func (r *Recorder) Finish(results []Result) *Recording {
	done, numbers := &Recording{launches: r.launches}, map[*slot]int{}
	place := func(s *slot, offset int) Place {
		if _, seen := numbers[s]; !seen {
			numbers[s], done.slots = len(done.slots), append(done.slots, s)
		}
		return Place{numbers[s], offset - s.anchor}
	}
	for _, s := range r.given {
		place(s, 0)
	}
	for _, s := range r.numbers {
		done.numbers = append(done.numbers, place(s, 0).Slot)
	}
	for _, l := range r.launches {
		for i, a := range l.addresses {
			l.addresses[i] = address{Place: place(a.found, a.Offset), at: a.at, writes: a.writes}
		}
	}
	for _, result := range results {
		done.Results = append(done.Results, place(r.slotOf(result.Buffer, fixed), result.Start))
	}
	return done
}

// Kernels returns how many kernels the step launched.
func (r *Recording) Kernels() int { return len(r.launches) }

// Slots returns how many slots there are.
func (r *Recording) Slots() int { return len(r.slots) }

// Made reports whether the step's kernels fill a slot, and if so how large it is.
func (r *Recording) Made(slot int) (size int, ok bool) {
	return r.slots[slot].bytes, r.slots[slot].origin == made
}

// Buffer returns a slot's buffer if that is the same in every replay.
func (r *Recording) Buffer(slot int) *graph.Buffer { return r.slots[slot].buffer }

// The ways in which two runs of a step may differ.
var (
	ErrOtherKernels = errors.New("it runs other ops, or other shapes, from one call to the next; " +
		"choose with tensor.Where, or give the variable that it branches on to tensor.Watch")
	ErrOtherNumbers = errors.New("a Go number that it uses changes from one call to the next; " +
		"make that number with tensor.Varying, or pass it in as a tensor")
	ErrOtherData = errors.New("it makes a tensor from Go data that changes from one call to the next; " +
		"make that tensor outside, and pass it as an argument")
	ErrOtherTensors = errors.New("it uses another tensor, or another part of one, from one call to the next; " +
		"pass each batch as an argument, and update lasting tensors with Set, not by assigning to a Go variable")
)

// Compare returns nil if two recordings are of the same work, and otherwise the likeliest reason why not.
func (r *Recording) Compare(o *Recording) error {
	all := func(same func(a, b recorded) bool) bool { return slices.EqualFunc(r.launches, o.launches, same) }
	allSlots := func(same func(a, b *slot) bool) bool { return slices.EqualFunc(r.slots, o.slots, same) }
	switch {
	case !all(func(a, b recorded) bool {
		return a.function == b.function && a.Grid == b.Grid && a.Block == b.Block && a.Shared == b.Shared
	}), !slices.Equal(r.numbers, o.numbers):
		return ErrOtherKernels
	case !all(func(a, b recorded) bool { return slices.Equal(a.addresses, b.addresses) }), !slices.Equal(r.Results, o.Results),
		!allSlots(func(a, b *slot) bool { return a.origin == b.origin && (a.origin != fixed || a.buffer == b.buffer) }):
		return ErrOtherTensors
	case !allSlots(func(a, b *slot) bool { return a.origin == given || a.bytes == b.bytes }):
		return ErrOtherKernels
	case !allSlots(func(a, b *slot) bool { return a.hash == b.hash }):
		return ErrOtherData
	case !all(func(a, b recorded) bool { return bytes.Equal(a.Args.Data, b.Args.Data) }):
		return ErrOtherNumbers
	}
	return nil
}
