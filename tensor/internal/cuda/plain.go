package cuda

import (
	"math"
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// start returns where a stored value starts, or the null pointer for nil.
func start(n *graph.Node) driver.Ptr {
	if n == nil {
		return 0
	}
	l, _ := n.Layout() // only evaluating can fail
	return Address(l, n.DType)
}

// wholeQuads returns 1 if rows of that length, in each of the stored values, can be read by aligned quads, and else 0.
func wholeQuads(length int, nodes ...*graph.Node) int {
	for _, n := range nodes {
		if length%4 != 0 || start(n)%16 != 0 {
			return 0
		}
	}
	return 1
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// addReal adds an argument in the type that d is computed in.
func addReal(args *driver.Args, d graph.DType, v float64) {
	if d == graph.Float64 {
		args.AddBits(math.Float64bits(v), 8)
	} else {
		args.AddBits(uint64(math.Float32bits(float32(v))), 4)
	}
}

// line returns a launch of so many blocks and threads, both in one dimension.
func line(blocks, threads int) driver.Launch {
	return driver.Launch{Grid: driver.Dim{X: blocks, Y: 1, Z: 1}, Block: driver.Dim{X: threads, Y: 1, Z: 1}}
}

// launchRecipe queues a hand-written kernel, with the dynamic shared memory that its recipe names.
func (b *Backend) launchRecipe(r Recipe, l driver.Launch) error {
	loaded, err := b.load(r)
	if err != nil {
		return err
	}
	l.Shared = r.Shared
	return loaded.main.Launch(l)
}

// launchOn queues a kernel whose last arguments are pointers to stored values.
func (b *Backend) launchOn(r Recipe, l driver.Launch, nodes ...*graph.Node) error {
	defer runtime.KeepAlive(nodes)
	for _, n := range nodes {
		l.Args.AddPtr(start(n))
	}
	return b.launchRecipe(r, l)
}
