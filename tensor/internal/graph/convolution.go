package graph

// Convolver is a backend that convolves images without storing their patches. Others use the composed form.
type Convolver interface {
	// Convolve writes c.Results from the images and kernels.
	Convolve(c *Convolution) error
	// KernelGradient writes c.Kernels, their gradient, from the images and the results' gradient.
	KernelGradient(c *Convolution) error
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

// Solve returns whichever of the kernels and the results is nil, in a shape. The images' backend must be a Convolver.
func (c Convolution) Solve(shape []int) (*Node, error) {
	fast, p := c.Images.Backend.(Convolver), plain{backend: c.Images.Backend}
	out := p.empty(c.Images.DType, shape...)
	c.Images, c.Kernels, c.Results = p.inOrder(c.Images), p.inOrder(c.Kernels), p.inOrder(c.Results)
	switch {
	case p.err != nil:
		return nil, p.err
	case c.Results == nil:
		c.Results = out
		return out, fast.Convolve(&c)
	}
	c.Kernels = out
	return out, fast.KernelGradient(&c)
}
