package cuda

import (
	"cmp"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Workspace is the memory in which replays keep what does not outlive them. Replays that never overlap can share one.
type Workspace struct {
	backend *Backend
	buffers []*graph.Buffer // by size
	most    int             // the bytes that any one replay has needed
}

// reuseGap is how many launches memory rests before it is used again. Its next writer must wait for its last readers, and
// so far back they have usually finished. A large block is reused at once: the kernels that use one fill the card anyway.
const reuseGap, largeBlock = 24, 32 << 20

// assign gives a buffer to each slot that the step makes and drops. Slots whose lives do not meet may get the same one.
func (w *Workspace) assign(b *Backend, r *Recording, launches []recorded) ([]*graph.Buffer, error) {
	if w.backend != b {
		*w = Workspace{backend: b}
	}
	last := make([]int, len(r.slots))
	for i, l := range launches {
		for _, a := range l.addresses {
			last[a.Slot] = i
		}
	}
	outlives := make([]bool, len(r.slots))
	for _, p := range r.Results {
		outlives[p.Slot] = true
	}
	assigned, freeAt := make([]*graph.Buffer, len(r.slots)), map[*graph.Buffer]int{}
	for i, l := range launches {
		for _, a := range l.addresses {
			s := r.slots[a.Slot]
			if s.origin != made || outlives[a.Slot] || assigned[a.Slot] != nil {
				continue
			}
			buffer, err := w.take(s.bytes, func(buffer *graph.Buffer) bool { return freeAt[buffer] <= i })
			if err != nil {
				return nil, err
			}
			if assigned[a.Slot], freeAt[buffer] = buffer, last[a.Slot]+1; s.bytes < largeBlock {
				freeAt[buffer] += reuseGap
			}
		}
	}
	needed := 0
	for buffer := range freeAt {
		needed += buffer.Bytes
	}
	w.most = max(w.most, needed)
	return assigned, nil
}

// take returns the smallest free buffer that suits a size, or a new one. One that is much larger is left for a larger slot.
func (w *Workspace) take(bytes int, free func(*graph.Buffer) bool) (*graph.Buffer, error) {
	least := w.backend.rounded(bytes)
	most := 3 * least
	if w.backend.exact {
		most = least
	}
	first, _ := slices.BinarySearchFunc(w.buffers, least, func(b *graph.Buffer, size int) int { return cmp.Compare(b.Bytes, size) })
	for _, buffer := range w.buffers[first:] {
		if buffer.Bytes > most {
			break
		}
		if free(buffer) {
			return buffer, nil
		}
	}
	buffer, err := w.backend.Alloc(least)
	if err == nil {
		w.buffers = slices.Insert(w.buffers, first, buffer)
	}
	return buffer, err
}

// Shrink keeps only one replay's buffers, if replays of many shapes have made the workspace over twice what any needs. It
// reports whether it did. The other replays hold theirs until they are dropped.
func (w *Workspace) Shrink(to *Replay) bool {
	const trifle = 256 << 10
	total := 0
	for _, buffer := range w.buffers {
		total += buffer.Bytes
	}
	if total <= 2*w.most+trifle {
		return false
	}
	kept := map[*graph.Buffer]bool{}
	for _, buffer := range to.own {
		kept[buffer] = true
	}
	w.buffers = slices.DeleteFunc(w.buffers, func(buffer *graph.Buffer) bool { return !kept[buffer] })
	return true
}
