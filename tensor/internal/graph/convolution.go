package graph

import "cmp"

// Convolver is a backend that convolves images without storing their patches. Others use the composed form.
type Convolver interface {
	// Convolve writes c.Results from the images and kernels.
	Convolve(c *Convolution) error
	// KernelGradient writes c.Kernels, their gradient, from the images and the results' gradient.
	KernelGradient(c *Convolution) error
}

// TiledConvolver is a Convolver that works in tiles of a matrix product, as a GPU does.
type TiledConvolver interface {
	Convolver
	// Convolves reports whether it takes tensors of a type, of up to so many elements.
	Convolves(d DType, elements int) bool
	// ConvolutionShares returns in how many shares it would sum the unknown one of c's three, which has that shape.
	ConvolutionShares(c *Convolution, shape []int) int
	// ImageGradient writes c.Images, their gradient, from the results' gradient and the kernels, which are given as
	// [height width outputs channels/Groups].
	ImageGradient(c *Convolution) error
}

// Slide is how a kernel moves along one axis. At a place, a tap sees pixel place·Stride + tap·Dilation - Before, which
// is 0 if it is outside the image.
type Slide struct{ Stride, Dilation, Before int }

// Convolution relates images [batch channels height width], kernels [outputs channels/Groups height width] and results
// [batch outputs height width], of one class and none empty. A backend finds them in row-major order.
type Convolution struct {
	Groups                   int
	Slides                   [2]Slide
	Images, Kernels, Results *Node
}

// Solve returns whichever of the three is nil, in a shape, or else shares of it along a new first axis, for the caller to add up.
// The backend must be a Convolver, and for the images a TiledConvolver.
func (c Convolution) Solve(shape []int) (*Node, error) {
	known := cmp.Or(c.Images, c.Results)
	fast, p, shares := known.Backend.(Convolver), plain{backend: known.Backend}, 1
	tiled, _ := fast.(TiledConvolver)
	unknown, solve := &c.Results, fast.Convolve
	if c.Kernels == nil {
		unknown, solve = &c.Kernels, fast.KernelGradient
	} else if k := c.Kernels.Shape; c.Images == nil {
		unknown, solve = &c.Images, tiled.ImageGradient
		c.Kernels = View(c.Kernels, []int{k[2], k[3], k[0], k[1]}, []Axis{{From: 2, Step: 1}, {From: 3, Step: 1}, {From: 0, Step: 1}, {From: 1, Step: 1}})
	}
	if tiled != nil {
		shares = tiled.ConvolutionShares(&c, shape)
	}
	whole := shape
	if shares > 1 {
		whole = append([]int{shares}, shape...)
	}
	out := p.empty(known.DType, whole...)
	c.Images, c.Kernels, c.Results = p.inOrder(c.Images), p.inOrder(c.Kernels), p.inOrder(c.Results)
	if p.err != nil {
		return nil, p.err
	}
	if *unknown = out; shares > 1 {
		l := out.form.Load().layout
		*unknown = Stored(out.Backend, out.DType, shape, Layout{Buffer: l.Buffer, Strides: l.Strides[1:]}) // the first, which the others follow
	}
	return out, solve(&c)
}

func (r *pretence) Convolves(DType, int) bool                 { return true }
func (r *pretence) ConvolutionShares(*Convolution, []int) int { return 1 }
func (r *pretence) Convolve(c *Convolution) error             { return r.asked(30, c) }
func (r *pretence) KernelGradient(c *Convolution) error       { return r.asked(31, c) }
func (r *pretence) ImageGradient(c *Convolution) error        { return r.asked(32, c) }
