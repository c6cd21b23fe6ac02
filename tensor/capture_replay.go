package tensor

import (
	"slices"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/cuda"
	"github.com/weft/weft/tensor/internal/graph"
)

// player replays a trace. It writes each run's outputs to new buffers, or to those of the run before last if nothing but
// the step itself ever looked at them. So storage is still written once, as far as anyone can tell.
type player struct {
	replay  *cuda.Replay
	made    []int // the slots that the step fills and outputs lie in
	starts  []driver.Ptr
	numbers []uint64

	spare, last []*graph.Buffer // by slot: free to be written, and written by the last run
	stored      []*graph.Node   // by output: what the last run left there
}

func newPlayer(t *trace, w *cuda.Workspace) (*player, error) {
	replay, err := t.backend.(*cuda.Backend).NewReplay(t.recording, w)
	slots := t.recording.Slots()
	p := &player{
		replay: replay, starts: make([]driver.Ptr, slots), numbers: make([]uint64, len(t.numbers)),
		spare: make([]*graph.Buffer, slots), last: make([]*graph.Buffer, slots), stored: make([]*graph.Node, len(t.outputs)),
	}
	for _, place := range t.recording.Results {
		if _, made := t.recording.Made(place.Slot); made && !slices.Contains(p.made, place.Slot) {
			p.made = append(p.made, place.Slot)
		}
	}
	return p, err
}

func (p *player) rest() {
	clear(p.spare)
	clear(p.last)
	clear(p.stored)
}

// play replays t on the inputs that fits has just found, with the numbers that a rehearsal gave and then the ending's.
func (p *player) play(c *Captured, t *trace, rehearsed []uint64) ([]*Tensor, error) {
	for slot, in := range t.given {
		p.starts[slot] = in.Buffer.Ptr + driver.Ptr(in.Start)
	}
	for _, slot := range p.made {
		if p.spare[slot] == nil {
			bytes, _ := t.recording.Made(slot)
			buffer, err := t.backend.Alloc(bytes)
			if err != nil {
				return nil, err
			}
			p.spare[slot] = buffer
		}
		p.starts[slot] = p.spare[slot].Ptr
	}
	for i := copy(p.numbers, rehearsed); i < len(p.numbers); i++ {
		p.numbers[i] = t.numbers[i].bits()
	}
	if err := p.replay.Run(p.starts, p.numbers); err != nil {
		return nil, err
	}
	p.spare, p.last = p.last, p.spare
	return p.publish(c, t), nil
}

// publish hands out the outputs, and gives up each spare buffer that somebody may have seen.
func (p *player) publish(c *Captured, t *trace) []*Tensor {
	results := make([]*Tensor, t.results)
	for i := range t.outputs {
		out := &t.outputs[i]
		var v value
		switch {
		case !out.present:
		case out.Slot < len(t.given):
			v = out.at(t.given[out.Slot].Buffer, t.given[out.Slot].Start+out.Offset)
		case p.last[out.Slot] != nil:
			v = out.at(p.last[out.Slot], out.Offset)
		default:
			v = out.at(t.recording.Buffer(out.Slot), out.Offset)
		}
		var unseen *graph.Node
		if i >= t.results {
			unseen = out.store(v, c)
		} else if out.present {
			results[i] = v.tensor()
		}
		if out.present && (unseen == nil || unseen != p.stored[i]) {
			p.spare[out.Slot] = nil
		}
		p.stored[i] = v.Node
	}
	return results
}
