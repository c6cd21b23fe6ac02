package bench

import (
	"fmt"
	"math"

	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// networks are a norm, and a whole training step of a transformer.
var networks = []workload{
	{name: "layer-norm", gpu: 65536, cpu: 2048, bytes: floats(2 * normLength), prepare: layerNorm},
	{name: "layer-norm-gradients", gpu: 65536, cpu: 2048, bytes: floats(5 * normLength), prepare: layerNormGradients},
	{name: "transformer-step", gpu: 64 * 256, prepare: transformerStep, learns: true},
}

const normLength = 4096

// normalised returns a row with mean 0 and variance 1, and what it was multiplied by.
func normalised(row []float64) (_ []float64, scale float64) {
	var mean, square float64
	for _, v := range row {
		mean, square = mean+v/normLength, square+v*v/normLength
	}
	scale = 1 / math.Sqrt(square-mean*mean+1e-5)
	for i := range row {
		row[i] = (row[i] - mean) * scale
	}
	return row, scale
}

func layerNorm(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x, weight, bias := tensor.Randn(rows, normLength).Eval(), tensor.Randn(normLength).Eval(), tensor.Randn(normLength).Eval()
	return func() *tensor.Tensor { return x.LayerNorm(weight, bias, 1e-5) }, sampled(1e-5, func(i int) float64 {
		row, _ := normalised(x.Index(0, i/normLength).Float64s())
		return row[i%normLength]*weight.At(i%normLength) + bias.At(i%normLength)
	})
}

// layerNormGradients is the norm and then all three of its gradients.
func layerNormGradients(rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	x, g := tensor.Randn(rows, normLength).RequireGrad(), tensor.Randn(rows, normLength).Eval()
	weight, bias := tensor.Randn(normLength).RequireGrad(), tensor.Randn(normLength).RequireGrad()
	work := func() *tensor.Tensor {
		x.ZeroGrad()
		weight.ZeroGrad()
		bias.ZeroGrad()
		x.LayerNorm(weight, bias, 1e-5).BackwardFrom(g)
		return x.Grad()
	}
	return work, sampled(1e-5, func(i int) float64 {
		row, scale := normalised(x.Index(0, i/normLength).Float64s())
		h := g.Index(0, i/normLength).Mul(weight).Float64s()
		change := h[i%normLength]
		for k := range h {
			change -= h[k] * (1 + row[k]*row[i%normLength]) / normLength
		}
		return change * scale
	})
}

// transformerStep is one AdamW step on so many tokens, in rows of up to 256, in BFloat16 with Float32 parameters. A card
// replays it as a graph.
func transformerStep(tokens int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	const symbols = 96
	length := min(tokens, 256)
	model := nn.NewTransformer(nn.TransformerConfig{Symbols: symbols, Length: length, Width: 384, Heads: 6, Layers: 6, DType: tensor.BFloat16})
	x := tensor.RandInt(0, symbols, tokens/length, length).Eval()
	y := x.Add(1).Mod(symbols).Eval() // something to learn
	trainer := nn.NewTrainer(nn.NewAdamW(model.Parameters(), 3e-4), func(x, y *tensor.Tensor) *tensor.Tensor {
		return nn.CrossEntropy(model.Forward(x), y)
	})
	step := func() *tensor.Tensor { return trainer.Step(x, y) }
	return step, func(first *tensor.Tensor) error {
		before, after := first.Item(), math.Inf(1)
		for i := 0; i < 20 && !(after < before-1); i++ {
			after = step().Item()
		}
		if !(after < before-1) {
			return fmt.Errorf("20 steps took the loss from %v to %v", before, after)
		}
		return nil
	}
}
