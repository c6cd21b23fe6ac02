package exercise

import (
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/tensor"
)

func chapter21() []*mark.Exercise {
	return []*mark.Exercise{
		{Name: "join-blocks", Func: "joinBlocks", Try: tryJoinBlocks},
		{Name: "one-pass", Try: tryOnePass},
		{Name: "penalty", Func: "penaltyGradient", Try: tryPenalty},
	}
}

// farScores returns scores that, in later rounds, lie where their exponentials overflow or vanish even in float64.
func farScores(t *mark.Trial, shape ...int) *tensor.Tensor {
	offset := []float64{0, 0, 1000, -1000}[t.Round%4]
	return cpuFloats(t, shape...).Add(offset)
}

func cpuFloats(t *mark.Trial, shape ...int) *tensor.Tensor {
	cpu := tensor.On(tensor.CPU)
	return cpu.New(t.Floats(cpu.Zeros(shape...).Len()), shape...)
}

func tryJoinBlocks(t *mark.Trial) {
	var joinBlocks func(tops, totals, sums *tensor.Tensor) *tensor.Tensor
	t.Answer(&joinBlocks)
	blocks, keys, size := t.Size(2, 12), t.Size(3, 20), t.Size(3, 16)
	scores, values := farScores(t, blocks, keys), cpuFloats(t, blocks, keys, size)
	tops := scores.Max(1)
	weights := scores.Sub(tops.Unsqueeze(1)).Exp()
	want := scores.Flatten().Softmax(0).MatMul(values.Reshape(-1, size))
	t.Describe("joinBlocks(tops, totals, sums), for values of size %d and tops %.4g", size, tops.Float32s())
	t.Compare("result", joinBlocks(tops, weights.Sum(1), values.Mul(weights.Unsqueeze(2)).Sum(1)), want.Float32s(), size)
}

func tryOnePass(t *mark.Trial) {
	const block = 32
	keys, queries := t.Size(4, 60), t.Size(6, 200)
	scores, values := farScores(t, keys, queries), cpuFloats(t, keys)
	if t.Round%2 == 1 { // so that the first score is no stand-in for the largest
		scores = scores.Add(cpuFloats(t, keys, 1).Mul(50))
	}
	want := values.MatMul(scores.Softmax(0))
	t.Launch("blend", cudakern.Grid(mark.Blocks(queries, block)), cudakern.Block(block),
		mark.In(scores.Float32s(), keys, queries), mark.In(values.Float32s()), mark.Out(want.Float32s()), keys, queries)
	t.Budget(mark.GlobalReads, 2*keys*queries+2*queries)
}

func tryPenalty(t *mark.Trial) {
	var penaltyGradient func(f func(x, w *tensor.Tensor) *tensor.Tensor, x, w *tensor.Tensor) *tensor.Tensor
	t.Answer(&penaltyGradient)
	n := t.Size(3, 30)
	x, w := cpuFloats(t, n).As(tensor.Float64), cpuFloats(t, n).As(tensor.Float64)
	// The slope in x is w cos(wx), and this is the slope in w of its square.
	angle := w.Mul(x)
	want := w.Mul(angle.Cos()).Mul(2).Mul(angle.Cos().Sub(angle.Mul(angle.Sin()))).Float64s()
	t.Describe("penaltyGradient(f, x, w), where f is the sum of sin(w·x) over %d elements", n)
	f := func(x, w *tensor.Tensor) *tensor.Tensor { return w.Mul(x).Sin().Sum() }
	t.Compare("result", penaltyGradient(f, x.RequireGrad(), w.RequireGrad()), want, n)
}
