package cuda

import (
	"fmt"

	"github.com/weft/weft/tensor/internal/graph"
)

// rung is a kernel of the ladder, which is in matmul_RUNG.cu.
type rung string

// MatMul never chooses the first three, which are there to learn from.
const (
	naive     rung = "naive"
	coalesced rung = "coalesced"
	shared    rung = "shared"
	tiled     rung = "tiled"
	pipelined rung = "pipelined"
	gathered  rung = "gathered"
	sliced    rung = "sliced"
	vector    rung = "vector"
	wmma      rung = "wmma"
	mma       rung = "mma"
	wgmma     rung = "wgmma"
)

// variant is a rung with its sizes.
type variant struct {
	rung                  rung
	tileM, tileN, threads int
	depth                 int // of K, in a piece
	stages                int
	cluster               int  // blocks that share a B; 0 for the rungs that have no clusters
	turns                 bool // see matmul_wgmma.cu
	splits                int  // shares of K, at most; 0 means 1
}

// plan is a variant made ready for one problem.
type plan struct {
	variant
	share, tiles int         // steps of K in a share, and tiles in all
	stored       graph.DType // by main
	totals       bool        // it gives those that the problem wants
	main, finish Recipe
	rowsOfA      int // in one of TMA's boxes
	width        int // results for each of finish's threads
}

// takes reports whether the rung can read an operand where it lies.
func (v variant) takes(o order) bool {
	switch v.rung {
	case wgmma:
		return o.aligned && (o.alongK || !v.onlyAlongK())
	case pipelined, wmma, mma:
		return o.whole
	case gathered:
		return o.dense
	}
	return true
}

// onlyAlongK is true of wgmma on TF32, which cannot transpose.
func (v variant) onlyAlongK() bool { return v.rung == wgmma && v.depth == 32 }

// gives reports whether the rung can total B's columns on the way.
func (v variant) gives(q problem) bool {
	return v.rung == sliced || v.rung == wgmma && v.tileN <= 192 && !q.b.alongK && q.element.IsHalf()
}

// boxRows is how many rows of a panel of A wgmma's producer asks for.
func (v variant) boxRows(q problem) int {
	if v.tileM == 64 && q.a.alongK && q.m <= 16 {
		return 16
	}
	return 64
}

func (v variant) countTiles(q problem) int {
	return q.batch * ceil(q.m, v.tileM*max(v.cluster, 1)) * ceil(q.n, v.tileN)
}

func (v variant) plan(q problem) *plan {
	p := &plan{variant: v, stored: q.result, width: 1}
	if v.onlyAlongK() {
		q.a.alongK, q.b.alongK = true, true // by then
	}
	p.share = ceil(ceil(q.k, v.depth), max(v.splits, 1)) * v.depth
	p.splits = ceil(q.k, p.share)
	p.tiles = v.countTiles(q) * p.splits
	p.totals = q.totals && v.gives(q)

	defines := fmt.Sprintf("ACTIVATION=%d TOTALS=%d", q.activation, flag(p.totals))
	if q.result != q.element {
		defines += " RESULT=REAL"
	}
	if p.splits > 1 {
		if q.n%4 == 0 {
			p.width = 4
		}
		p.finish = Recipe{Name: "matmul_finish", Element: q.element, Defines: fmt.Sprintf("%s WIDTH=%d", defines, p.width)}
		p.stored, q.activation = q.element.Class(), graph.NoActivation
		defines = fmt.Sprint("RESULT=REAL TOTALS=", flag(p.totals))
	}
	if v.rung == wgmma {
		v.stages = (227<<10 - v.outboxBytes(q.activation)) / v.stageBytes() // as many as fit
	}
	defines += fmt.Sprintf(" A_ALONG_K=%d B_ALONG_K=%d TILE_M=%d TILE_N=%d THREADS=%d DEPTH=%d STAGES=%d",
		flag(q.a.alongK), flag(q.b.alongK), v.tileM, v.tileN, v.threads, v.depth, v.stages)
	switch v.rung {
	case sliced:
		defines += fmt.Sprintf(" A_ALIGNED=%d B_ALIGNED=%d", flag(q.a.whole), flag(q.b.whole))
	case wgmma:
		p.rowsOfA = v.boxRows(q)
		defines += fmt.Sprintf(" A_ROWS=%d TURNS=%d CLUSTER=%d C_ALIGNED=%d BIAS=%d",
			p.rowsOfA, flag(v.turns), v.cluster, flag(q.n*p.stored.Size()%16 == 0), flag(q.bias && p.splits == 1))
	}
	p.main = Recipe{Name: "matmul_" + string(v.rung), Element: q.element, Defines: defines, Shared: v.sharedBytes(q), Hopper: v.rung == wgmma}
	return p
}

// sharedBytes is the dynamic shared memory that the rung's file lays out.
func (v variant) sharedBytes(q problem) int {
	switch v.rung {
	case sliced:
		return v.threads / 32 * max(v.depth*(v.tileM+v.tileN+10), (v.tileM+1)*v.tileN) * q.element.Class().Size()
	case mma:
		return v.stages * (v.tileM + v.tileN) * v.depth * q.element.Size()
	case wgmma:
		return v.stages*v.stageBytes() + v.outboxBytes(q.activation)
	}
	return 0
}

// These two are for wgmma, and count the barriers too.
func (v variant) stageBytes() int { return (v.tileM+v.tileN)*128 + 16 }

func (v variant) outboxBytes(a graph.Activation) int {
	if a > graph.GELU {
		return (1+flag(v.turns))*v.tileM*v.tileN*2 + 64
	}
	return 32<<10 + 64
}
