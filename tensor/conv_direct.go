package tensor

import (
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// convolution is Conv2D on a backend with kernels for it. The results are linear in both the images and the kernels, so
// the gradient of any one of the three is one of these same ops of the other two.
type convolution struct {
	groups                   int
	slides                   [2]graph.Slide
	images, kernels, results []int // their shapes
}

// convolveDirectly returns the convolution of two widened values, or nil if their backend has no kernels for it.
func convolveDirectly(x, w value, groups int, down, across slide) *Tensor {
	of := func(s slide) graph.Slide {
		return graph.Slide{Stride: s.stride, Dilation: s.dilation, Before: s.before}
	}
	c := convolution{groups, [2]graph.Slide{of(down), of(across)}, x.Shape, w.Shape, []int{x.Shape[0], w.Shape[0], down.places, across.places}}
	_, fast := x.Backend.(graph.Convolver)
	if tiled, ok := x.Backend.(graph.TiledConvolver); ok {
		// MatMul's tensor cores repay laying out the patches where those are the images themselves, or meet many kernels.
		tensorCores := (x.mode|w.mode)&allowingTF32 != 0 && (down.taps*across.taps == 1 || w.Shape[0]/groups > 128)
		largest := max(x.Len(), w.Len(), graph.Count(checkShape("Conv2D", c.results)), down.before, across.before)
		fast = !tensorCores && tiled.Convolves(x.DType, largest)
	} else if c.strided() && x.history != nil {
		fast = false // see imagesOf
	}
	if !fast || x.Len() == 0 || w.Len() == 0 {
		return nil
	}
	return c.resultsOf(x.tensor(), w.tensor())
}

func (c convolution) strided() bool { return c.slides[0].Stride > 1 || c.slides[1].Stride > 1 }

func (c convolution) solve(known graph.Convolution, shape []int, in []value, back ...rule) *Tensor {
	known.Groups, known.Slides = c.groups, c.slides
	out, err := known.Solve(shape)
	check("Conv2D", err)
	if len(out.Shape) > len(shape) {
		out = fresh(out).Sum(0).Eval().value.Node
	}
	return record("Conv2D", out, in, keepOperands, rules(keepOperands, back...).back(2, DType(out.DType))).tensor()
}

func (c convolution) resultsOf(images, kernels *Tensor) *Tensor {
	in := []value{images.capture("Conv2D"), kernels.capture("Conv2D")}
	return c.solve(graph.Convolution{Images: in[0].Node, Kernels: in[1].Node}, c.results, in,
		func(s step) *Tensor { return c.imagesOf(s.b, s.g) },
		func(s step) *Tensor { return c.kernelsOf(s.a, s.g) })
}

func (c convolution) kernelsOf(images, results *Tensor) *Tensor {
	in := []value{images.capture("Conv2D"), results.capture("Conv2D")}
	return c.solve(graph.Convolution{Images: in[0].Node, Results: in[1].Node}, c.kernels, in,
		func(s step) *Tensor { return c.imagesOf(s.g, s.b) },
		func(s step) *Tensor { return c.resultsOf(s.a, s.g) })
}

// imagesOf slides the kernels, turned half round and with their channels and outputs exchanged, over the results.
// With a stride they would slide over mostly zeros, so that takes a kernel of its own.
func (c convolution) imagesOf(kernels, results *Tensor) *Tensor {
	if c.strided() {
		in := []value{kernels.capture("Conv2D"), results.capture("Conv2D")}
		return c.solve(graph.Convolution{Kernels: in[0].Node, Results: in[1].Node}, c.images, in,
			func(s step) *Tensor { return c.kernelsOf(s.g, s.b) },
			func(s step) *Tensor { return c.resultsOf(s.g, s.a) })
	}
	turned := kernels.Reshape(slices.Concat([]int{c.groups, -1}, c.kernels[1:])...).Transpose(1, 2).Flip(3).Flip(4).
		Reshape(c.images[1], -1, c.kernels[2], c.kernels[3])
	back := convolution{c.groups, c.slides, c.results, turned.Shape(), c.images}
	for axis, s := range c.slides {
		back.slides[axis].Before = (c.kernels[2+axis]-1)*s.Dilation - s.Before
	}
	return back.resultsOf(results, turned)
}
