package driver

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/internal/dynlib"
)

// graphCalls are the driver's functions for graphs.
type graphCalls struct {
	create, addKernel, instantiate, update, launch, destroy, destroyReady dynlib.Func
	addEdges                                                              *dynlib.Func // nil in an older driver
}

func findGraphCalls(f func(name string) dynlib.Func) graphCalls {
	return graphCalls{
		create: f("cuGraphCreate"), addKernel: f("cuGraphAddKernelNode_v2"), instantiate: f("cuGraphInstantiateWithFlags"),
		update: f("cuGraphExecKernelNodeSetParams_v2"), launch: f("cuGraphLaunch"),
		destroy: f("cuGraphDestroy"), destroyReady: f("cuGraphExecDestroy"),
	}
}

// kernelNode is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelNode struct {
	function    uintptr
	grid, block [3]uint32
	shared      uint32
	arguments   **byte
	_           [3]uintptr // extra, kern and ctx
}

// graph keeps the driver's description beside the runnable form, since updates name that description's nodes.
type graph struct {
	card             *card
	described, ready uintptr
	handles          []uintptr
	nodes            []kernelNode
	pointers         []*byte
}

func (c *card) NewGraph(nodes []Node) (Graph, error) {
	g := &graph{card: c, handles: make([]uintptr, len(nodes)), nodes: make([]kernelNode, len(nodes))}
	if err := c.do(c.graphs.create, uintptr(unsafe.Pointer(&g.described)), 0); err != nil {
		return nil, err
	}
	var err error
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = g.add(i, nodes[i])
	}
	if err == nil {
		err = c.do(c.graphs.instantiate, uintptr(unsafe.Pointer(&g.ready)), g.described, 0)
	}
	if err != nil {
		return nil, errors.Join(err, c.do(c.graphs.destroy, g.described))
	}
	return g, nil
}

func (g *graph) add(i int, n Node) error {
	g.nodes[i] = kernelNode{
		function: n.Function.(*function).handle, grid: n.Launch.Grid.narrow(), block: n.Launch.Block.narrow(), shared: uint32(n.Launch.Shared),
	}
	var after, early []uintptr
	for _, j := range n.After {
		after = append(after, g.handles[j])
	}
	if n.Launch.Early && g.card.graphs.addEdges != nil {
		after, early = nil, after
	}
	defer g.point(i, n.Launch.Args).Unpin()
	err := g.card.do(g.card.graphs.addKernel, uintptr(unsafe.Pointer(&g.handles[i])), g.described,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(unsafe.Pointer(&g.nodes[i])))
	programmatic := [8]byte{0: 1, 2: 1} // a CUgraphEdgeData: its port and its type
	for j := 0; j < len(early) && err == nil; j++ {
		err = g.card.do(*g.card.graphs.addEdges, g.described, uintptr(unsafe.Pointer(&early[j])), uintptr(unsafe.Pointer(&g.handles[i])),
			uintptr(unsafe.Pointer(&programmatic)), 1)
	}
	return err
}

// point shows a node its arguments, which the driver will copy.
func (g *graph) point(i int, args Args) *runtime.Pinner {
	g.pointers = g.pointers[:0]
	for _, offset := range args.Offsets {
		g.pointers = append(g.pointers, &args.Data[offset])
	}
	g.nodes[i].arguments = unsafe.SliceData(g.pointers)
	pin := new(runtime.Pinner)
	pin.Pin(unsafe.SliceData(args.Data))
	pin.Pin(g.nodes[i].arguments)
	return pin
}

func (g *graph) Update(i int, args Args) error {
	defer g.point(i, args).Unpin()
	return g.card.do(g.card.graphs.update, g.ready, g.handles[i], uintptr(unsafe.Pointer(&g.nodes[i])))
}

func (g *graph) Launch() error {
	evidence.Note(g.card.label)
	return g.card.do(g.card.graphs.launch, g.ready, 0)
}

func (g *graph) Destroy() error {
	return errors.Join(g.card.do(g.card.graphs.destroyReady, g.ready), g.card.do(g.card.graphs.destroy, g.described))
}
