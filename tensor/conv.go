package tensor

import (
	"cmp"
	"slices"

	"github.com/weft/weft/tensor/internal/graph"
)

// Conv is how Conv2D slides its kernels. Each list holds one number for both axes, or the height's and the width's. The
// zero Conv visits every place at which a kernel fits wholly inside the image.
type Conv struct {
	Stride   []int // between the places visited; 1 if empty
	Padding  []int // zeros on each side of the image
	Dilation []int // between the pixels that a kernel reads; 1 if empty
	Same     bool  // in place of Padding: as many zeros as make the result the image's size divided by Stride, rounded up
	Groups   int   // the channels are cut into so many groups, each with kernels of its own; 1 if 0
}

// Conv2D slides kernels over images and sums the products at each place. As in neural networks, the kernels are not
// flipped. t is [batch channels height width] and kernels is [outputs channels/groups height width]; the result is
// [batch outputs height width]. t may lack the batch axis, or both may be plain matrices.
func (t *Tensor) Conv2D(kernels *Tensor, c Conv) *Tensor {
	const op = "Conv2D"
	x, w := t.capture(op), kernels.capture(op)
	sameDevice(op, x.Node, w.Node)
	switch ranks := [2]int{len(x.Shape), len(w.Shape)}; ranks {
	case [2]int{2, 2}:
		return t.Unsqueeze(0).Conv2D(kernels.Unsqueeze(0, 1), c).Squeeze(0)
	case [2]int{3, 4}:
		return t.Unsqueeze(0).Conv2D(kernels, c).Squeeze(0)
	case [2]int{4, 4}:
	default:
		fail(op, "images %v and kernels %v: give [batch channels height width] and [outputs channels height width], or two matrices", x.Shape, w.Shape)
	}
	batch, outputs, groups := x.Shape[0], w.Shape[0], cmp.Or(c.Groups, 1)
	if groups < 0 || outputs%groups != 0 || x.Shape[1]%groups != 0 || x.Shape[1]/groups != w.Shape[1] {
		fail(op, "images %v and kernels %v in %d groups: the groups must divide the images' channels into the kernels' %d, and divide their %d outputs",
			x.Shape, w.Shape, groups, w.Shape[1], outputs)
	}
	down, across := c.slide(0, x.Shape, w.Shape), c.slide(1, x.Shape, w.Shape)

	d := sumType(promote(x.DType, w.DType))
	if out := convolveDirectly(x.cast(d).widen(), w.cast(d).widen(), groups, down, across); out != nil {
		return out.As(DType(d))
	}
	padded := x.cast(d).widen().tensor().Pad(2, down.before, down.after).Pad(3, across.before, across.after).Eval().capture(op)
	depth := w.Shape[1] * w.Shape[2] * w.Shape[3]
	if outputs == groups && w.Shape[1] == 1 && depth <= mostFusedTaps {
		return filtered(padded, w.cast(d).widen().tensor(), down, across).As(DType(d))
	}
	// Every patch that a kernel sees is laid out as a column, which makes the rest one matrix product. Widening first
	// keeps the gradient's sum over patches in float32.
	patches := across.windows(down.windows(padded, 2), 4).tensor().Permute(0, 1, 2, 4, 3, 5)
	rows := w.cast(d).widen().reshape([]int{groups, outputs / groups, depth}).tensor()
	out := rows.MatMul(patches.Reshape(batch, groups, depth, down.places*across.places))
	return out.Reshape(batch, outputs, down.places, across.places).As(DType(d))
}

// mostFusedTaps is the size of a 3×3 filter.
const mostFusedTaps = 9

// filtered is Conv2D with one small kernel for each channel. A sum of shifted images fuses, so no patch is laid out.
func filtered(padded value, kernels *Tensor, down, across slide) (sum *Tensor) {
	for i := range down.taps {
		rows := down.tap(padded, 2, i)
		for j := range across.taps {
			term := across.tap(rows, 3, j).tensor().Mul(kernels.Slice(2, i, i+1).Slice(3, j, j+1).Squeeze(1))
			if sum != nil {
				term = sum.Add(term)
			}
			sum = term
		}
	}
	return sum.Eval()
}

// slide is how a kernel moves along one axis of an image.
type slide struct{ taps, stride, dilation, before, after, places int }

func (c Conv) slide(axis int, images, kernels []int) slide {
	const most = 1 << 24 // keeps the arithmetic far from overflow
	setting := func(name string, given []int, least int) int {
		if len(given) == 0 {
			return least
		}
		if len(given) > 2 || slices.Min(given) < least || slices.Max(given) > most {
			fail("Conv2D", "%s %v: give one number or two, from %d to 2^24", name, given, least)
		}
		return given[axis%len(given)]
	}
	s := slide{taps: kernels[2+axis], stride: setting("Stride", c.Stride, 1), dilation: setting("Dilation", c.Dilation, 1)}
	size, reach := images[2+axis], (s.taps-1)*s.dilation+1
	s.before = setting("Padding", c.Padding, 0)
	if s.after = s.before; c.Same {
		if len(c.Padding) > 0 {
			fail("Conv2D", "give Same or Padding, not both")
		}
		missing := max((size-1)/s.stride*s.stride+reach-size, 0)
		s.before, s.after = missing/2, missing-missing/2
	}
	room := s.before + size + s.after - reach
	if s.taps == 0 || s.taps > most || size == 0 || room < 0 {
		fail("Conv2D", "images %v and kernels %v: a kernel that spans %d pixels does not fit %d with padding %d", images, kernels, reach, size, s.before)
	}
	s.places = room/s.stride + 1
	return s
}

// tap returns what one of the kernel's taps sees along an axis.
func (s slide) tap(padded value, axis, tap int) value {
	return padded.spaced("Conv2D", axis, tap*s.dilation, s.stride, s.places)
}

// windows returns a view in which an axis is replaced by the taps and the places.
func (s slide) windows(padded value, axis int) value {
	out, err := graph.Windows(padded.Node, axis, s.taps, s.dilation, s.places, s.stride)
	check("Conv2D", err)
	shape := padded.Shape
	return padded.derive("Conv2D", out, func(g value) value {
		var sum *Tensor
		for tap := range s.taps {
			share := g.slice(axis, tap, tap+1).without(axis).embed("Conv2D", shape, stepped(shape, axis, tap*s.dilation, s.stride, s.places)).tensor()
			if tap > 0 {
				share = sum.Add(share)
			}
			sum = share
		}
		return sum.value
	})
}
