package cuda

import (
	"fmt"
	"testing"

	"github.com/weft/weft/tensor/internal/graph"
)

// ladder is a variant of every rung, with each type that it takes.
func ladder() map[variant][]graph.DType {
	float32s, halves := []graph.DType{graph.Float32}, []graph.DType{graph.BFloat16, graph.Float16}
	oneEach := func(r rung) variant { return variant{rung: r, tileM: 32, tileN: 32, threads: 1024, depth: 32} }
	return map[variant][]graph.DType{
		oneEach(naive): float32s, oneEach(coalesced): float32s, oneEach(shared): float32s,
		anything: {graph.Float64, graph.Int64},
		{rung: pipelined, tileM: 128, tileN: 128, threads: 128, depth: 8}:       float32s,
		{rung: sliced, tileM: 32, tileN: 16, threads: 256, depth: 16}:           {graph.Float32, graph.BFloat16},
		{rung: wmma, tileM: 128, tileN: 128, threads: 256, depth: 32}:           halves,
		{rung: mma, tileM: 128, tileN: 128, threads: 128, depth: 32, stages: 4}: halves,
		{rung: mma, tileM: 128, tileN: 128, threads: 256, depth: 16, stages: 3}: {graph.Float32, graph.Float64},
		onHopper(128, 256, 2, false):                                            halves,
		onHopper(128, 192, 1, true):                                             halves,
	}
}

func TestEveryRungOnRaggedShapes(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		for v, elements := range ladder() {
			if v.rung == wgmma && !b.hopper() {
				continue
			}
			for i, c := range []productCase{
				{batch: 1, m: 136, n: 264, k: 88, bias: true, activation: graph.GELU},
				{batch: 2, m: 131, n: 37, k: 71, a: placing{transposed: true, offset: 1}, b: placing{transposed: true, gap: 1}, widen: true},
				{batch: 3, m: 24, n: 40, k: 200, a: placing{transposed: true, gap: 8}, b: placing{broadcast: true}, bias: true, activation: graph.ReLU},
				{batch: 1, m: 3, n: 136, k: 8, b: placing{transposed: true}, activation: graph.BackReLU},
				{batch: 1, m: 200, n: 200, k: 136, a: placing{transposed: true}, widen: true, totals: true},
				{batch: 1, m: 40, n: 72, k: 264, a: placing{transposed: true}, widen: true, totals: true},
				{batch: 1, m: 140, n: 200, k: 24, b: placing{transposed: true}, activation: graph.BackGELU},
			} {
				c.element, v.splits = elements[i%len(elements)], []int{1, 1, 3, 1, 1, 2, 1}[i]
				if c.element == graph.Int64 && c.activation == graph.GELU {
					continue
				}
				v := v
				t.Run(fmt.Sprint(v.rung, "/", c.element), func(t *testing.T) {
					t.Parallel()
					c.check(t, b, v)
				})
			}
		}
	})
}
