package cuda

import (
	"math/big"
	"slices"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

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
