package cuda

import (
	"math"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// card is what the choice of a product's kernel needs to know of a device.
type card struct {
	capability      int // 90 for sm_90
	multiprocessors int
	hopper          bool
}

func (b *Backend) card() card {
	p := b.Device.Properties()
	return card{capability: 10*p.Major + p.Minor, multiprocessors: p.Multiprocessors, hopper: b.hopper()}
}

// candidate is a variant with what it costs a multiprocessor, in cycles: for each piece of a tile, and for the tile besides.
// Where several blocks run together, those are for all of them.
// The figures are fitted to an H100's times. Other cards differ, but seldom in which candidate wins.
type candidate struct {
	variant
	piece, tile int
}

func onHopper(tileM, tileN, cluster int, turns bool) variant {
	return variant{rung: wgmma, tileM: tileM, tileN: tileN, threads: 384, depth: 64, cluster: cluster, turns: turns}
}

func inTF32(v variant) variant {
	v.depth /= 2
	return v
}

func portable(r rung, tileM, tileN, threads, depth, stages int) variant {
	return variant{rung: r, tileM: tileM, tileN: tileN, threads: threads, depth: depth, stages: stages}
}

var (
	anything = portable(tiled, 64, 64, 256, 16, 0)

	forWgmma = []candidate{
		{onHopper(128, 256, 2, false), 1130, 2500},
		{onHopper(128, 192, 1, false), 860, 2200},
		{onHopper(128, 192, 1, true), 920, 600},
		{onHopper(128, 192, 2, false), 870, 2600},
		{onHopper(128, 128, 1, true), 620, 700},
		{onHopper(128, 128, 2, true), 600, 1200},
		{onHopper(64, 128, 1, true), 300, 500},
		{onHopper(64, 128, 2, true), 300, 1000},
		{onHopper(64, 64, 1, true), 200, 400},
	}
	forTF32Wgmma = []candidate{
		{inTF32(onHopper(128, 256, 2, false)), 1130, 4000},
		{inTF32(onHopper(128, 128, 1, true)), 620, 1000},
	}
	forMma = []candidate{
		{portable(mma, 128, 128, 128, 32, 4), 1300, 6000},
		{portable(mma, 64, 64, 128, 32, 4), 500, 2000},
	}
	forTF32 = []candidate{
		{portable(mma, 128, 128, 128, 16, 4), 1300, 6000},
		{portable(mma, 64, 64, 128, 16, 4), 500, 2000},
	}
	forWmma      = []candidate{{portable(wmma, 128, 128, 256, 32, 0), 1500, 4000}}
	forDoubleMma = []candidate{
		{portable(mma, 128, 64, 128, 16, 3), 2260, 8000},
		{portable(mma, 64, 64, 128, 16, 3), 1300, 3000},
	}
	forFloat = []candidate{
		{portable(pipelined, 256, 128, 256, 8, 0), 2470, 8000},
		{portable(pipelined, 192, 128, 256, 16, 0), 3790, 7000},
		{portable(pipelined, 128, 128, 256, 8, 0), 1400, 4000},
		{portable(pipelined, 64, 64, 128, 16, 0), 1600, 3000},
		{portable(sliced, 32, 32, 256, 16, 0), 300, 1500},
		{portable(sliced, 32, 16, 32, 16, 0), 3400, 4800},
		{portable(sliced, 32, 16, 256, 16, 0), 210, 1200},
	}
	forRagged = []candidate{{portable(gathered, 96, 128, 128, 16, 0), 4290, 8000}}
	forDouble = []candidate{
		{anything, 1700, 1000},
		{portable(sliced, 32, 16, 32, 8, 0), 4000, 4800},
		{portable(sliced, 32, 16, 256, 8, 0), 250, 1200},
	}
)

// forVector lists the shapes of block whose loads would be coalesced.
func forVector(q problem) (list []candidate) {
	alongK, count := q.a.alongK, q.m
	if q.m == 1 {
		alongK, count = q.b.alongK, q.n
	}
	for _, lines := range []int{1, 8, 32, 256} {
		v := portable(vector, lines, 1, 256, 8*256/lines, 0)
		if q.m == 1 {
			v.tileM, v.tileN = 1, lines
		}
		if alongK && (lines < 32 || q.k <= v.depth) || !alongK && lines >= min(count, 32) {
			list = append(list, candidate{v, 900, 500 + 16*256/lines})
		}
	}
	return list
}

// together is how many blocks a multiprocessor runs in the time of one, since each spends it waiting.
func (v variant) together() int {
	switch {
	case v.rung == vector:
		return 6
	case v.threads == 32:
		return 16
	case v.threads == 128:
		return 2
	}
	return 1
}

// candidates lists the variants that can do a problem on the card.
func (c card) candidates(q problem) []candidate {
	fedByTMA := c.hopper && q.element.IsHalf() && q.m == 1 && q.b.aligned && q.n >= 64 // which keeps more bytes on their way
	switch {
	case max(q.m*q.batch, q.n*q.batch, q.k) > math.MaxInt32/2: // the others count in 32 bits
		return forDouble[:1]
	case min(q.m, q.n) == 1 && !fedByTMA:
		return forVector(q)
	case q.element == graph.Int64:
		return forDouble[:1]
	case q.element == graph.Float64 && (c.capability == 80 || c.capability == 90 || c.capability == 100): // elsewhere float64 is token
		return slices.Concat(forDoubleMma, forDouble[1:])
	case q.element == graph.Float64:
		return forDouble
	case q.element == graph.Float32 && q.tf32 && c.hopper && q.activation <= graph.GELU:
		return slices.Concat(forTF32Wgmma, forTF32[1:])
	case q.element == graph.Float32 && q.tf32 && c.capability >= 80:
		return forTF32
	case q.element == graph.Float32 && q.a.dense && q.b.dense && (!q.a.whole || !q.b.whole):
		return slices.Concat(forFloat, forRagged)
	case q.element == graph.Float32 || q.element == graph.BFloat16 && c.capability < 80:
		return forFloat
	}
	tensorCores := forWmma
	if c.hopper && (q.activation <= graph.GELU || q.n%8 == 0) { // slopes come by TMA
		tensorCores = forWgmma
	} else if c.capability >= 80 {
		tensorCores = forMma
	}
	return slices.Concat(tensorCores, forFloat[len(forFloat)-2:]) // which need no padding
}

// What another kernel costs in cycles, and how many bytes a multiprocessor moves in a cycle.
const launchCycles, bytesPerCycle = 5500, 16

// choose returns the variant, and the split of K, that should finish first. It depends on nothing but the problem and the
// card, so neither do the last bits of a result.
func (c card) choose(q problem) (best variant) {
	least := math.MaxInt
	for _, each := range c.candidates(q) {
		if each.rung == wgmma && q.activation > graph.GELU && each.tileN > 128 {
			continue // the slopes would leave too few stages
		}
		places, tiles := c.multiprocessors*each.together()/max(each.cluster, 1), each.countTiles(q)
		for _, splits := range []int{1, places / tiles, places / tiles / 2, 2 * places / tiles} {
			if each.splits = max(splits, 1); each.splits > 1 && q.k < 4*each.splits*each.depth {
				continue
			}
			if cycles := c.estimate(q, each, ceil(tiles*each.splits, places)); cycles < least {
				best, least = each.variant, cycles
			}
		}
	}
	return best
}

// estimate returns the cycles of the busiest multiprocessor, which takes so many rounds of tiles.
func (c card) estimate(q problem, v candidate, rounds int) int {
	pass := func(bytes int) int { return launchCycles + bytes/(bytesPerCycle*c.multiprocessors) }
	size := q.element.Size()
	if v.rung == wgmma {
		// TMA takes a fixed time over each row that it receives, and each cache line that it asks for. A padded operand's rows
		// touch one line.
		rows := func(count int, o order) int { return count * (1 + flag(v.takes(o) && !o.lined)) }
		ofA := v.tileM / 64 * v.boxRows(q)
		v.piece = max(v.piece, max(ofA+v.tileN, rows(ofA, q.a)+rows(v.tileN/v.cluster, q.b))*12/5)
		v.tile *= 1 + 3*flag(q.n%8 != 0) // without TMA, storing is slow
	}
	if v.rung == pipelined && q.n%4 != 0 {
		v.tile *= 3 // it cannot store quads
	}
	cycles := rounds * (ceil(ceil(q.k, v.depth), v.splits)*v.piece + v.tile)
	// Once the memory is busy with the operands, more blocks gain little.
	cycles = max(cycles, pass(q.batch*(q.m+q.n)*q.k*size)-launchCycles) + cycles/8
	if v.splits > 1 {
		cycles += pass(v.splits * q.batch * q.m * q.n * q.element.Class().Size() * (1 + 3*flag(q.n%4 != 0))) // or one at a time
	}
	if !v.takes(q.a) {
		cycles += pass(2 * q.batch * q.m * q.k * size)
	}
	if !v.takes(q.b) {
		cycles += pass(2 * q.batch * q.n * q.k * size)
	}
	if q.totals && !v.gives(q) {
		cycles += pass(q.n * q.k * size)
	}
	return cycles
}
