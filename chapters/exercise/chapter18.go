package exercise

import (
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/tensor"
)

func chapter18() []*mark.Exercise {
	return []*mark.Exercise{
		{Name: "halo", Try: tryHalo},
		{Name: "patch", Try: tryPatch},
		{Name: "wmma-tile", Try: tryWmmaTile},
	}
}

func tryHalo(t *mark.Trial) {
	const block, radius = 32, 2
	n := t.Size(40, 300)
	x := t.Floats(n)
	want := sumOfProducts(n, 1, 2*radius+1, func(i, _, k int) float32 {
		if at := i + k - radius; at >= 0 && at < n {
			return float32(k+1) * x[at]
		}
		return 0
	})
	t.Launch("stencil", cudakern.Grid(mark.Blocks(n, block)), cudakern.Block(block), mark.In(x), mark.Out(want), n)
	t.Budget(mark.GlobalReads, mark.Blocks(n, block)*(block+2*radius))
}

func tryPatch(t *mark.Trial) {
	n := t.Pick(16, 32, 48)
	a, b := t.Floats(n*n), t.Floats(n*n)
	want := sumOfProducts(n, n, n, func(i, j, k int) float32 { return a[i*n+k] * b[k*n+j] })
	t.Launch("patched", cudakern.Grid(n/16, n/16), cudakern.Block(8, 8), mark.In(a, n, n), mark.In(b, n, n), mark.Out(want, n, n), n)
	// A warp has 32 lanes. One read for each multiply-add, and the stores that fill the tiles, with a little room.
	t.Budget(mark.SharedRequests, n*n*n/32*5/4)
}

func tryWmmaTile(t *mark.Trial) {
	m, k, n := t.Pick(16, 32, 48), t.Pick(32, 16, 64), t.Pick(16, 48, 32)
	whole := func(count int) (numbers []float32) { // exact in 16 bits
		for _, v := range t.Ints(count, -3, 3) {
			numbers = append(numbers, float32(v))
		}
		return numbers
	}
	a, b := whole(m*k), whole(k*n)
	want := sumOfProducts(m, n, k, func(i, j, s int) float32 { return a[i*k+s] * b[s*n+j] })
	t.Launch("wmma_tile", cudakern.Grid(n/16, m/16), cudakern.Block(32),
		mark.In(a, m, k).As(tensor.Float16), mark.In(b, k, n).As(tensor.Float16), mark.Out(want, m, n), k, n)
	// Without tensor cores, a warp needs an instruction for every 32 multiply-adds, and more to fetch their factors.
	t.Budget(mark.Instructions, m*n*k/32)
}
