package cuda

import (
	"fmt"
	"strings"

	"github.com/weft/weft/tensor/internal/graph"
)

// The kernels that work in tiles, by what they write.
const forResults, forKernels, forImages = "convolve", "convolve_back", "convolve_spread"

// convolutionSizes is all that the choice of a convolution's kernel depends on.
type convolutionSizes struct {
	kernel            string
	batch, groups     int
	channels, outputs int // in a group
	phases            int // see convolve_spread.cu
	taps, places      [2]int
}

// gathering is a block's tile with its costs, which are fitted to an H100's times.
type gathering struct {
	tileM, tileN, threads int
	step                  int  // the cycles that a warp takes to issue a step along K
	together, wait        int  // the warps that a scheduler holds at once, and the cycles of a step in which all of them wait
	more                  int  // what starting and ending cost, in steps
	few                   bool // see convolve_few.cuh
}

var (
	overPlaces = []gathering{
		{64, 128, 128, 85, 3, 25, 32, false},
		{32, 128, 128, 50, 4, 25, 32, false},
		{16, 128, 128, 26, 4, 25, 32, false},
		{4, 128, 32, 60, 4, 40, 32, false},
	}
	overTaps = []gathering{
		{64, 128, 128, 85, 3, 35, 32, false},
		{64, 64, 64, 90, 3, 35, 32, false},
		{32, 32, 32, 58, 4, 45, 32, false},
		{16, 32, 32, 38, 4, 50, 32, false},
	}
)

// tiles lists those that a convolution may take.
func (q convolutionSizes) tiles() []gathering {
	taps := q.taps[0] * q.taps[1]
	few := q.outputs <= 4 && q.outputs*taps <= 50 // sums or weights, which are kept in registers
	switch {
	case few && q.kernel == forResults:
		return []gathering{{q.outputs, 512, 128, 16 + 4*q.outputs, 4, 60, 9, true}}
	case few && q.kernel == forKernels:
		return []gathering{{q.outputs, taps, 128, 1, 8, 6, 400, true}}
	case q.kernel == forKernels:
		return overTaps
	}
	return overPlaces
}

// convolutionPlan is a tile made ready for one convolution.
type convolutionPlan struct {
	gathering
	recipe        Recipe
	down, across  int // tiles
	share, shares int // of K: how long, and how many
	cycles        int
}

// planConvolution returns the tile, and the split of K, that should finish first.
func (b *Backend) planConvolution(q convolutionSizes) *convolutionPlan {
	p, _ := b.convolutions.get(q, func() (best *convolutionPlan, _ error) {
		for _, tile := range q.tiles() {
			for shares := 1; shares < 4096; shares += 1 + shares/32 {
				if p := b.card().planTile(q, tile, shares); best == nil || p.cycles < best.cycles {
					best = p
				}
			}
		}
		return best.withRecipe(q), nil
	})
	return p
}

// gatheredDepth is the most steps in a piece of K.
const gatheredDepth = 16

// piece returns how many channels and taps convolve.cu takes at a time.
func (q convolutionSizes) piece() (channels, taps int) {
	const most, fewest = 12, 5
	all := q.taps[0] * q.taps[1]
	if all <= most {
		return min(gatheredDepth/all, q.channels), all
	}
	taps = most
	for t := fewest; t < most; t++ {
		if ceil(all, t)*(t+1) < ceil(all, taps)*(taps+1) { // a piece costs about one step more than it has
			taps = t
		}
	}
	return 1, taps
}

func (c card) planTile(q convolutionSizes, tile gathering, shares int) *convolutionPlan {
	taps, places := q.taps[0]*q.taps[1], q.batch*q.places[0]*q.places[1]
	columns, k, steps, unit := places, q.channels, ceil(taps, q.phases), gatheredDepth // a share is whole units of k, each of so many steps
	switch q.kernel {
	case forKernels:
		columns, k, steps = q.channels*taps, places, 1
	case forResults:
		unit, _ = q.piece()
	}
	p := &convolutionPlan{gathering: tile, down: ceil(q.outputs, tile.tileM), across: ceil(columns, tile.tileN) * q.phases}
	p.share = ceil(ceil(k, unit), shares) * unit
	p.shares = ceil(k, p.share)

	warps := ceil(ceil(p.down*p.across*q.groups*p.shares, c.multiprocessors)*tile.threads/32, 4) // on the busiest of four schedulers
	if warps > tile.together && warps%tile.together != 0 {
		warps++ // the last blocks crowd onto the multiprocessors that finish first
	}
	p.cycles = (warps*tile.step + ceil(warps, tile.together)*tile.wait) * (p.share*steps + tile.more)
	if p.shares > 1 {
		p.cycles += 2*launchCycles + p.shares*q.groups*q.outputs*columns*q.phases*8/(bytesPerCycle*c.multiprocessors)
	}
	return p
}

func (p *convolutionPlan) withRecipe(q convolutionSizes) *convolutionPlan {
	name, defines := q.kernel, fmt.Sprint("DEPTH=", gatheredDepth)
	switch {
	case p.few:
		name = strings.Replace(name, "convolve", "convolve_few", 1)
		defines = fmt.Sprintf("TAPS_DOWN=%d TAPS_ACROSS=%d ONE_CHANNEL=%d", q.taps[0], q.taps[1], flag(q.channels == 1))
	case name == forImages:
		defines = fmt.Sprint("DEPTH=", min(gatheredDepth, q.channels))
	case name == forResults:
		channels, taps := q.piece()
		defines = fmt.Sprintf("CHANNELS=%d TAPS=%d PASSES=%d", channels, taps, flag(taps < q.taps[0]*q.taps[1]))
	}
	p.recipe = Recipe{Name: name, Element: graph.Float32, Defines: fmt.Sprintf("%s TILE_M=%d TILE_N=%d THREADS=%d", defines, p.tileM, p.tileN, p.threads)}
	return p
}
