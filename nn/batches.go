package nn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

// position is a place in a seeded sequence of batches. Every draw depends on the seed and on that place alone, so two
// numbers are all that a checkpoint needs, and no other use of random numbers disturbs the order.
type position struct {
	seed, taken int64
	settings    func() map[string]int64 // what else decides the batches
}

// Taken returns how many batches have been taken, counting those before a checkpoint.
func (p *position) Taken() int { return int(p.taken) }

// advance returns the number of the next batch.
func (p *position) advance(op string) int {
	tensor.Unrepeatable(op, "takes the next batch, so every replay would get the same one; take it outside, and pass it in")
	p.taken++
	return int(p.taken - 1)
}

// draws returns the maker of the nth random choice.
func (p *position) draws(device tensor.Device, n int) tensor.Maker {
	const apart = -0x61C8864680B583EB // 2^64 over the golden ratio, so that neighbouring seeds share no choice
	return tensor.On(device).From(tensor.NewGenerator(p.seed + int64(n+1)*apart))
}

// State returns the seed, the place, and the settings that they are good for.
func (p *position) State() map[string]*tensor.Tensor {
	numbers := p.settings()
	numbers["seed"], numbers["taken"] = p.seed, p.taken
	return integers(numbers)
}

// SetState goes to a saved place. It refuses one that was saved with other settings, since it would mean other batches.
func (p *position) SetState(state map[string]*tensor.Tensor) error {
	if err := sameForm(p.State(), state); err != nil {
		return err
	}
	var differences []string
	for name, own := range p.settings() {
		if saved := integer(state[name]); saved != own {
			differences = append(differences, fmt.Sprintf("%s was %d, and is %d here", name, saved, own))
		}
	}
	if slices.Sort(differences); differences != nil {
		return errors.New(strings.Join(differences, "; "))
	}
	if taken := integer(state["taken"]); taken < 0 {
		return fmt.Errorf("%d batches cannot have been taken", taken)
	}
	p.seed, p.taken = integer(state["seed"]), integer(state["taken"])
	return nil
}

// Batches deals out examples in a new random order for each epoch, without end. A seed gives the same batches on every
// device. It is for one goroutine at a time.
type Batches struct {
	// DropLast leaves out an epoch's last batch if it is short, so that all have one shape. Set it before taking any.
	DropLast bool
	position

	size     int
	data     []*tensor.Tensor
	order    *tensor.Tensor
	orderFor [2]int64 // its seed and epoch
}

// NewBatches returns batches of a size, from tensors whose first axes number the same examples, such as images and labels.
func NewBatches(size int, seed int64, data ...*tensor.Tensor) *Batches {
	const op = "NewBatches"
	if checkSizes(op, size); len(data) == 0 {
		fail(op, "no tensors were given")
	}
	b := &Batches{position: position{seed: seed}, size: size, data: slices.Clone(data)}
	for i, t := range data {
		if t.Rank() == 0 || t.Dim(0) == 0 || t.Dim(0) != data[0].Dim(0) || t.Device() != data[0].Device() {
			fail(op, "tensor 0 is %v on %v and tensor %d is %v on %v: their first axes must number the same examples, at least one, on one device",
				data[0].Shape(), data[0].Device(), i, t.Shape(), t.Device())
		}
		b.data[i] = gapless(t)
	}
	b.settings = func() map[string]int64 {
		return map[string]int64{"size": int64(size), "examples": int64(b.data[0].Dim(0)), "per epoch": int64(b.PerEpoch())}
	}
	return b
}

// gapless returns t's value in row-major order, so that choosing from it does not copy it each time.
func gapless(t *tensor.Tensor) *tensor.Tensor {
	if t = t.Detach(); t.IsContiguous() {
		return t
	}
	return t.Contiguous()
}

// PerEpoch returns how many batches make one pass over the examples.
func (b *Batches) PerEpoch() int {
	examples := b.data[0].Dim(0)
	if b.DropLast {
		if examples < b.size {
			fail("Batches", "DropLast leaves nothing of %d examples in batches of %d", examples, b.size)
		}
		return examples / b.size
	}
	return (examples-1)/b.size + 1
}

// Epoch returns how many passes have been completed.
func (b *Batches) Epoch() int { return b.Taken() / b.PerEpoch() }

// Next returns the next batch: the same examples of each tensor.
func (b *Batches) Next() []*tensor.Tensor {
	examples, perEpoch := b.data[0].Dim(0), b.PerEpoch()
	n := b.advance("Batches")
	if wanted := [2]int64{b.seed, int64(n / perEpoch)}; b.order == nil || b.orderFor != wanted {
		b.order, b.orderFor = b.draws(b.data[0].Device(), n/perEpoch).Perm(examples), wanted
	}
	first := n % perEpoch * b.size
	chosen, batch := b.order.Slice(0, first, first+min(b.size, examples-first)), make([]*tensor.Tensor, len(b.data))
	for i, t := range b.data {
		batch[i] = t.Select(0, chosen)
	}
	return batch
}

// RestOfEpoch yields the batches up to the end of the current pass:
//
//	for batch := range batches.RestOfEpoch { … }
func (b *Batches) RestOfEpoch(yield func(batch []*tensor.Tensor) bool) {
	for epoch := b.Epoch(); b.Epoch() == epoch; {
		if !yield(b.Next()) {
			return
		}
	}
}

// Windows deals out stretches of a sequence from random places, for learning to predict what comes next. A seed gives
// the same ones on every device. It is for one goroutine at a time.
type Windows struct {
	position
	size, length int
	sequence     *tensor.Tensor
}

// NewWindows returns batches of a size, of stretches of a length along a sequence's first axis.
func NewWindows(size, length int, seed int64, sequence *tensor.Tensor) *Windows {
	if checkSizes("NewWindows", size, length); sequence.Rank() == 0 || sequence.Dim(0) <= length {
		fail("NewWindows", "a sequence of shape %v is too short for stretches of %d and the element after", sequence.Shape(), length)
	}
	w := &Windows{position: position{seed: seed}, size: size, length: length, sequence: gapless(sequence)}
	w.settings = func() map[string]int64 {
		return map[string]int64{"size": int64(size), "length": int64(length), "elements": int64(w.sequence.Dim(0))}
	}
	return w
}

// Next returns the next batch, [size length …], and as its targets the same stretches one place on.
func (w *Windows) Next() (inputs, targets *tensor.Tensor) {
	maker := w.draws(w.sequence.Device(), w.advance("Windows"))
	places := maker.RandInt(0, w.sequence.Dim(0)-w.length, w.size, 1).Add(maker.Arange(w.length))
	return w.sequence.Select(0, places), w.sequence.Select(0, places.Add(1))
}
