package cuda

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Convolves reports whether the kernels here suit some tensors. They count in 32 bits, and Float64 has tensor cores in MatMul.
func (*Backend) Convolves(d graph.DType, elements int) bool {
	return d == graph.Float32 && elements <= math.MaxInt32/2
}

// ConvolutionShares returns in how many shares the unknown one of a convolution's tensors is best summed.
func (b *Backend) ConvolutionShares(c *graph.Convolution, shape []int) int {
	var q convolutionSizes
	switch {
	case c.Results == nil:
		q = sizesOf(forResults, c, c.Kernels.Shape, shape)
	case c.Kernels == nil:
		q = sizesOf(forKernels, c, shape, c.Results.Shape)
	default:
		q = spreadSizes(c, shape)
	}
	return b.planConvolution(q).shares
}

// Convolve queues convolve.cu.
func (b *Backend) Convolve(c *graph.Convolution) error {
	r, l := b.convolution(sizesOf(forResults, c, c.Kernels.Shape, c.Results.Shape), c, c.Images)
	return b.launchOn(r, l, c.Images, c.Kernels, c.Results)
}

// KernelGradient queues convolve_back.cu.
func (b *Backend) KernelGradient(c *graph.Convolution) error {
	r, l := b.convolution(sizesOf(forKernels, c, c.Kernels.Shape, c.Results.Shape), c, c.Images)
	return b.launchOn(r, l, c.Images, c.Results, c.Kernels)
}

// ImageGradient queues convolve_spread.cu.
func (b *Backend) ImageGradient(c *graph.Convolution) error {
	r, l := b.convolution(spreadSizes(c, c.Images.Shape), c, c.Results)
	for _, pixels := range c.Images.Shape[2:] {
		l.Args.AddBits(uint64(pixels), 4)
	}
	return b.launchOn(r, l, c.Results, c.Kernels, c.Images)
}

func sizesOf(kernel string, c *graph.Convolution, kernels, results []int) convolutionSizes {
	return convolutionSizes{kernel, results[0], c.Groups, kernels[1], kernels[0] / c.Groups, 1, [2]int(kernels[2:]), [2]int(results[2:])}
}

func spreadSizes(c *graph.Convolution, images []int) convolutionSizes {
	k := c.Kernels.Shape
	q := convolutionSizes{forImages, images[0], c.Groups, k[2] / c.Groups, k[3], 1, [2]int(k), [2]int{}}
	for axis, s := range c.Slides {
		q.places[axis] = ceil(images[2+axis], s.Stride)
		q.phases *= min(images[2+axis], s.Stride)
	}
	return q
}

// convolution returns a kernel and its launch, with the first argument: Convolution in convolution.cuh.
func (b *Backend) convolution(q convolutionSizes, c *graph.Convolution, gathered *graph.Node) (Recipe, driver.Launch) {
	p, packed := b.planConvolution(q), make([]byte, 0, 33*8)
	add := func(words ...int) {
		for _, word := range words {
			packed = binary.LittleEndian.AppendUint64(packed, uint64(word))
		}
	}
	for axis, s := range c.Slides {
		add(gathered.Shape[2+axis], s.Stride, s.Dilation, s.Before)
	}
	for _, n := range [...]int{q.taps[0] * q.taps[1], q.taps[1], q.places[0] * q.places[1], q.places[1], q.groups, p.down, p.across} {
		shift := bits.Len(uint(n - 1))
		add(n, (1<<shift-n)<<32/n+1, shift) // 2^(32+shift) / n, rounded up and without its top bit
	}
	add(q.batch, q.channels, q.outputs, p.share)
	l := line(p.down*p.across*q.groups*p.shares, p.threads)
	l.Args.AddStruct(packed, 8, 0)
	return p.recipe, l
}
