package cuda

import (
	"math"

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

var anything = variant{rung: tiled, tileM: 64, tileN: 64, threads: 256, depth: 16}

func onHopper(tileM, tileN, cluster int, turns bool) variant {
	return variant{rung: wgmma, tileM: tileM, tileN: tileN, threads: 384, depth: 64, cluster: cluster, turns: turns}
}

func (c card) choose(q problem) variant {
	switch {
	case max(q.m*q.batch, q.n*q.batch, q.k) > math.MaxInt32/2 || q.element == graph.Int64:
		return anything
	case q.element.IsHalf() && c.hopper:
		return onHopper(128, 128, 1, true)
	}
	return anything
}
