package cuda

import (
	"encoding/binary"
	"runtime"
	"slices"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// MostKernels bounds a step that is replayed. Finding the waits among so many takes 64 MiB for a moment.
const MostKernels = 1 << 15

// Replay runs a recording again. Its methods are for one goroutine at a time.
//
// Each run reads given buffers and writes new ones, as the step did, so nothing is ever overwritten. That means changing
// the arguments of some launches. But a training loop's state goes back and forth between two sets of buffers, so there
// are two graphs, which take turns, and each usually finds that only the batch and the numbers have changed.
type Replay struct {
	backend  *Backend
	launches []recorded
	own      []*graph.Buffer // for each slot that the caller gives no address for
	changing []int           // the launches that use the others, or set numbers
	setters  int             // how many of the first launches set numbers
	kernels  []*evidence.Kernel
	copies   [2]graphCopy
	turn     int
}

type graphCopy struct {
	nodes []driver.Node
	graph driver.Graph // made at its first turn
}

// wordsEach is how many numbers one launch of set_words.cu takes.
const wordsEach = 32

// NewReplay readies a recording of work on b.
func (b *Backend) NewReplay(r *Recording, w *Workspace) (*Replay, error) {
	p := &Replay{backend: b}
	for slots := range slices.Chunk(r.numbers, wordsEach) {
		l, err := b.setWords(slots)
		if err != nil {
			return nil, err
		}
		p.launches = append(p.launches, l)
	}
	p.setters, p.launches = len(p.launches), append(p.launches, r.launches...)
	var err error
	if p.own, err = w.assign(b, r, p.launches); err != nil {
		return nil, err
	}
	nodes := schedule(p.launches, p.own)
	for i, s := range r.slots {
		if s.buffer != nil {
			p.own[i] = s.buffer
		}
	}
	for i, l := range p.launches {
		if i < p.setters || slices.ContainsFunc(l.addresses, func(a address) bool { return p.own[a.Slot] == nil }) {
			p.changing = append(p.changing, i)
		}
		if !slices.Contains(p.kernels, l.id) {
			p.kernels = append(p.kernels, l.id)
		}
	}
	for c := range p.copies {
		p.copies[c].nodes = slices.Clone(nodes)
		for i, l := range p.launches {
			data := slices.Clone(l.Args.Data)
			for _, a := range l.addresses {
				if buffer := p.own[a.Slot]; buffer != nil {
					put(data[a.at:], uint64(buffer.Ptr+driver.Ptr(a.Offset)))
				}
			}
			p.copies[c].nodes[i].Launch.Args.Data = data
		}
	}
	return p, nil
}

// setWords returns a launch that fills the slots. Each word's bits are to follow its address.
func (b *Backend) setWords(slots []int) (recorded, error) {
	loaded, err := b.load(Recipe{Name: "set_words"})
	if err != nil {
		return recorded{}, err
	}
	l := recorded{counted: loaded.main, Launch: line(1, wordsEach)}
	l.Args.AddBits(uint64(len(slots)), 4)
	l.Args.Add(make([]byte, 16*wordsEach), 8)
	for i, s := range slots {
		l.addresses = append(l.addresses, address{Place: Place{Slot: s}, at: l.Args.Offsets[1] + 16*i, writes: true})
	}
	return l, nil
}

// put stores a word, and reports whether that changed it.
func put(data []byte, word uint64) bool {
	old := binary.LittleEndian.Uint64(data)
	binary.LittleEndian.PutUint64(data, word)
	return old != word
}

// Run queues the step. starts has an address for each slot that is given or holds a result; numbers has the bits of each
// of the Recorder's. After an error the Replay must not be used again.
func (p *Replay) Run(starts []driver.Ptr, numbers []uint64) error {
	defer runtime.KeepAlive(p)
	c := &p.copies[p.turn]
	p.turn = 1 - p.turn
	for _, i := range p.changing {
		args, changed := c.nodes[i].Launch.Args, false
		for j, a := range p.launches[i].addresses {
			if p.own[a.Slot] == nil {
				changed = put(args.Data[a.at:], uint64(starts[a.Slot]+driver.Ptr(a.Offset))) || changed
			}
			if i < p.setters {
				changed = put(args.Data[a.at+8:], numbers[i*wordsEach+j]) || changed
			}
		}
		if changed && c.graph != nil {
			if err := c.graph.Update(i, args); err != nil {
				return err
			}
		}
	}
	if c.graph == nil {
		var err error
		if c.graph, err = p.backend.newGraph(c.nodes); err != nil {
			return err
		}
		runtime.AddCleanup(p, func(g driver.Graph) { _ = g.Destroy() }, c.graph) // nobody is left to tell of a failure
	}
	for _, k := range p.kernels {
		evidence.NoteKernel(k)
	}
	p.backend.Launches.Add(int64(len(p.launches)))
	if err := p.backend.launched(c.graph.Launch()); err != nil {
		return err
	}
	return p.backend.CheckRanges()
}

func (b *Backend) newGraph(nodes []driver.Node) (driver.Graph, error) {
	if grapher, ok := b.Device.(driver.Grapher); ok && len(nodes) > 0 {
		return grapher.NewGraph(nodes)
	}
	return newOneByOne(nodes), nil
}
