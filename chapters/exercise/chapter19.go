package exercise

import (
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/cudakern"
)

func chapter19() []*mark.Exercise {
	return []*mark.Exercise{
		{Name: "wide-tail", Try: tryWideTail},
		{Name: "swizzle", Try: trySwizzle},
	}
}

func tryWideTail(t *mark.Trial) {
	n := t.Size(11, 500)
	x, want := make([]float64, n), make([]float64, n)
	for i, v := range t.Floats(n) {
		x[i], want[i] = float64(v), float64(v)*float64(v)
	}
	t.Launch("square_wide", cudakern.Grid(mark.Blocks(mark.Blocks(n, 2), 64)), cudakern.Block(64), mark.In(x), mark.Out(want), n)
	t.Budget(mark.GlobalReads, mark.Blocks(n, 2))
}

func trySwizzle(t *mark.Trial) {
	const side = 32
	tiles := t.Pick(1, 2, 3)
	x := t.Floats(tiles * side * side)
	want := sumOfProducts(tiles, side, side, func(tile, row, k int) float32 { return x[(tile*side+row)*side+k] })
	report := t.Launch("swizzled_sums", cudakern.Grid(tiles), cudakern.Block(side), mark.In(x, tiles*side, side), mark.Out(want))
	t.Budget(mark.BankConflicts, 0)
	t.Budget(mark.Sectors, tiles*(side+1)*side/8)
	if most := 4 * side * side; report.SharedBytes > most {
		t.Overspend("A block has %d bytes of shared memory, and may have %d.", report.SharedBytes, most)
	}
}
