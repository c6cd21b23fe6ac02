package exercise

import (
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/finance"
	"github.com/weft/weft/tensor"
)

func chapter22() []*mark.Exercise {
	return []*mark.Exercise{
		{Name: "window-std", Try: tryWindowStd},
		{Name: "lookback", Func: "lookback", Try: tryLookback},
	}
}

func tryWindowStd(t *mark.Trial) {
	n, window, block := t.Size(6, 700), t.Pick(3, 21, 2, 10), t.Pick(8, 32, 128)
	x := t.Floats(n + window - 1)
	for i := range x {
		x[i] += float32(1000 * min(t.Round, 1)) // prices, far from 0
	}
	want := tensor.On(tensor.CPU).New(x).RollingStd(window, window, 1).Float32s()[window-1:]
	t.Tolerance = 1e-3
	t.Launch("window_std", cudakern.Grid(mark.Blocks(n, block)), cudakern.Block(block), mark.In(x), mark.Out(want), n, window)
}

func tryLookback(t *mark.Trial) {
	var lookback func() finance.Payoff
	t.Answer(&lookback)
	mc := finance.MonteCarlo{
		Model: finance.GBM(100, 0, 0, 0.3), Years: 1, Steps: t.Size(4, 30), Paths: 2 + t.Size(4, 40), Seed: int64(t.Round),
		Maker: tensor.On(tensor.CPU).Of(tensor.Float64),
	}
	prices := mc.States("price")
	t.Describe("lookback() on %d paths of %d steps, from a price of 100, with no interest", mc.Paths, mc.Steps)
	t.Compare("payoffs", mc.Payoffs(lookback()), prices.Max(1).Sub(prices.Index(1, mc.Steps)).Float64s())
}
