package cuda

import (
	"math/big"
	"slices"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Workspace is the memory in which replays keep what does not outlive them. Replays that never overlap can share one.
type Workspace struct{ buffers map[extent][]*graph.Buffer }

type extent struct {
	backend *Backend
	bytes   int
}

// reuseGap is how many launches memory rests before it is used again. Its next writer must wait for its last readers, and
// so far back they have usually finished. A large block is reused at once: the kernels that use one fill the card anyway.
const reuseGap, largeBlock = 24, 32 << 20

// assign gives a buffer to each slot that the step makes and drops. Slots whose lives do not meet may get the same one.
func (w *Workspace) assign(b *Backend, r *Recording, launches []recorded) ([]*graph.Buffer, error) {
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
	if w.buffers == nil {
		w.buffers = map[extent][]*graph.Buffer{}
	}
	assigned, freeAt := make([]*graph.Buffer, len(r.slots)), map[*graph.Buffer]int{}
	for i, l := range launches {
		for _, a := range l.addresses {
			s := r.slots[a.Slot]
			if s.origin != made || outlives[a.Slot] || assigned[a.Slot] != nil {
				continue
			}
			size := extent{b, b.rounded(s.bytes)}
			free := slices.IndexFunc(w.buffers[size], func(buffer *graph.Buffer) bool { return freeAt[buffer] <= i })
			if free < 0 {
				buffer, err := b.Alloc(s.bytes) // which rounds it likewise
				if err != nil {
					return nil, err
				}
				free, w.buffers[size] = len(w.buffers[size]), append(w.buffers[size], buffer)
			}
			assigned[a.Slot] = w.buffers[size][free]
			if freeAt[assigned[a.Slot]] = last[a.Slot] + 1; s.bytes < largeBlock {
				freeAt[assigned[a.Slot]] += reuseGap
			}
		}
	}
	return assigned, nil
}

// schedule returns a graph's nodes. A launch waits for the last writer of each buffer that it uses, and for the readers
// since then of those that it writes. A wait that follows from the others is left out.
func schedule(launches []recorded, assigned []*graph.Buffer) []driver.Node {
	type users struct{ writer, readers []int }
	type memory struct {
		buffer *graph.Buffer
		slot   int
	}
	latest, nodes, before := map[memory]users{}, make([]driver.Node, len(launches)), make([]big.Int, len(launches))
	for i, l := range launches {
		var needs []int
		for _, a := range l.addresses {
			m := memory{buffer: assigned[a.Slot]}
			if m.buffer == nil {
				m.slot = a.Slot
			}
			u := latest[m]
			if needs = append(needs, u.writer...); a.writes {
				needs, u = append(needs, u.readers...), users{writer: []int{i}}
			} else {
				u.readers = append(u.readers, i)
			}
			latest[m] = u
		}
		nodes[i] = driver.Node{Function: l.function, Launch: l.Launch}
		slices.Sort(needs)
		for _, j := range slices.Backward(needs) {
			if j != i && before[i].Bit(j) == 0 {
				nodes[i].After = append(nodes[i].After, j)
				before[i].Or(&before[i], &before[j]).SetBit(&before[i], j, 1)
			}
		}
	}
	return nodes
}

// oneByOne is the driver.Graph of a device that has none. Any order that honours the waits will do. It takes the one least
// like the recorded order, so that on the simulator a missing wait gives a wrong result.
type oneByOne struct {
	nodes []driver.Node
	order []int
}

func newOneByOne(nodes []driver.Node) *oneByOne {
	g, done := &oneByOne{nodes: nodes}, make([]bool, len(nodes))
	var visit func(i int)
	visit = func(i int) {
		if !done[i] {
			done[i] = true
			for _, j := range nodes[i].After {
				visit(j)
			}
			g.order = append(g.order, i)
		}
	}
	for i := range slices.Backward(nodes) {
		visit(i)
	}
	return g
}

func (g *oneByOne) Update(node int, args driver.Args) error {
	g.nodes[node].Launch.Args = args
	return nil
}

func (g *oneByOne) Launch() error {
	for _, i := range g.order {
		if err := g.nodes[i].Function.Launch(g.nodes[i].Launch); err != nil {
			return err
		}
	}
	return nil
}

func (*oneByOne) Destroy() error { return nil }
