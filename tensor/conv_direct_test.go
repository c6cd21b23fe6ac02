package tensor_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/tensor"
)

// convolvedByTaps is Conv2D as a sum of shifted images, with a stride of 1.
func convolvedByTaps(x, w *T, c tensor.Conv) *T {
	x = x.Pad(2, c.Padding[0], c.Padding[0]).Pad(3, c.Padding[1], c.Padding[1])
	height, width := x.Dim(2)-(w.Dim(2)-1)*c.Dilation[0], x.Dim(3)-(w.Dim(3)-1)*c.Dilation[1]
	sum := tensor.Like(x).Zeros()
	for i := range w.Dim(2) {
		for j := range w.Dim(3) {
			seen := x.Slice(2, i*c.Dilation[0], i*c.Dilation[0]+height).Slice(3, j*c.Dilation[1], j*c.Dilation[1]+width)
			sum = sum.Add(w.Index(3, j).Index(2, i).Reshape(c.Groups, -1, w.Dim(1)).MatMul(seen.Reshape(x.Dim(0), c.Groups, w.Dim(1), -1)))
		}
	}
	return sum.Reshape(x.Dim(0), w.Dim(0), height, width)
}

func TestTheCPUsConvolutionHasTheDefinitionsDerivatives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(from ...int) int { return rapid.SampledFrom(from).Draw(t, "size") }
		c := tensor.Conv{Groups: draw(1, 2), Padding: []int{draw(0, 1, 5), draw(0, 2)}, Dilation: []int{draw(1, 2), draw(1, 3)}}
		on := tensor.On(tensor.CPU).Of(tensor.Float64).From(tensor.NewGenerator(1))
		channels := draw(1, 3, 30)
		x := on.RandInt(-2, 3, draw(1, 2, 5), c.Groups*channels, draw(5, 33), draw(7, 19)).RequireGrad() // whole numbers add exactly
		w := on.RandInt(-2, 3, c.Groups*draw(1, 7), channels, draw(1, 3), draw(1, 2, 3)).RequireGrad()
		derivatives := func(y *T) []*T {
			first := tensor.Grad(y.Pow(2).Sum(), x, w)
			return append(tensor.Grad(first[0].Mul(x).Sum().Add(first[1].Pow(2).Sum()), x, w), first[0], first[1], y)
		}
		want := derivatives(convolvedByTaps(x, w, c))
		for i, got := range derivatives(x.Conv2D(w, c)) {
			if !got.AllClose(want[i], 0, 0) {
				t.Errorf("result %d differs", i)
			}
		}
	})
}
