package exercise

import (
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/tensor"
)

func chapter20() []*mark.Exercise {
	return []*mark.Exercise{
		{Name: "backprop", Func: "backprop", Try: tryBackprop},
		{Name: "macro-f1", Func: "macroF1", Try: tryMacroF1},
		{Name: "input-gradient", Try: tryInputGradient},
	}
}

func tryBackprop(t *mark.Trial) {
	var backprop func(x, w, y, g *tensor.Tensor) (forX, forW, forB *tensor.Tensor)
	t.Answer(&backprop)
	m, k, n := t.Size(3, 20), t.Size(2, 20), t.Size(4, 20)
	random := func(shape ...int) *tensor.Tensor { return tensor.New(t.Floats(shape[0]*shape[1]), shape...) }
	x, w, b, g := random(m, k).RequireGrad(), random(k, n).RequireGrad(), random(1, n).RequireGrad(), random(m, n)
	y := x.MatMul(w).Add(b).ReLU()
	y.BackwardFrom(g)
	t.Describe("backprop(x, w, y, g), with x of shape [%d %d] and w of shape [%d %d]", m, k, k, n)
	forX, forW, forB := backprop(x.Detach(), w.Detach(), y.Detach(), g)
	t.Compare("forX", forX, x.Grad().Float32s(), m, k)
	t.Compare("forW", forW, w.Grad().Float32s(), k, n)
	t.Compare("forB", forB, b.Grad().Float32s(), n)
}

func tryMacroF1(t *mark.Trial) {
	var macroF1 func([][]int) float64
	t.Answer(&macroF1)
	classes := 2 + t.Round
	counts, named, want := make([][]int, classes), make([]int, classes), 0.0
	for truth := range counts {
		counts[truth] = make([]int, classes)
		for range 1 + 9*truth {
			answer := t.Rand.IntN(classes - t.Round%2) // in odd rounds the last class is never named
			counts[truth][answer]++
			named[answer]++
		}
	}
	for class, row := range counts {
		if right := float64(row[class]); right > 0 {
			precision, recall := right/float64(named[class]), right/float64(1+9*class)
			want += 2 / (1/precision + 1/recall) / float64(classes)
		}
	}
	t.Describe("macroF1(%v)", counts)
	t.Compare("result", tensor.New([]float64{macroF1(counts)}), []float64{want})
}

func tryInputGradient(t *mark.Trial) {
	m, k, n := t.Pick(16, 32, 48), t.Pick(16, 32, 48), t.Pick(16, 32, 64)
	whole := func(count int) []float32 { // exact in 16 bits
		numbers := make([]float32, count)
		for i := range numbers {
			numbers[i] = float32(t.Rand.IntN(7) - 3)
		}
		return numbers
	}
	g, w := whole(m*n), whole(k*n)
	want := tensor.On(tensor.CPU).New(g, m, n).MatMul(tensor.On(tensor.CPU).New(w, k, n).T()).Float32s()
	t.Launch("input_gradient", cudakern.Grid(k/16, m/16), cudakern.Block(32),
		mark.In(g, m, n).As(tensor.Float16), mark.In(w, k, n).As(tensor.Float16), mark.Out(want, m, k), k, n)
}
