package cpu

import (
	"math"
	"unsafe"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// convolution lays out the patches under a band of one image's results at a time, as the columns of a matrix that stays
// in the cache. The rest is a product.
type convolution struct {
	*graph.Convolution
	images, kernels, results matrix // with a row for each channel of each image, or for each output
	channels, outputs        int    // in a group
	band, bands              int    // rows of results at a time, and how many times
	work                     int
}

func convolutionOf(c *graph.Convolution) *convolution {
	evidence.Note(label())
	rows := func(n *graph.Node, from int) matrix {
		return matrix{first(n), n.DType.Size(), graph.Count(n.Shape[from:]), 1}
	}
	v := &convolution{Convolution: c, images: rows(c.Images, 2), kernels: rows(c.Kernels, 1), results: rows(c.Results, 2)}
	v.channels, v.outputs = c.Kernels.Shape[1], c.Kernels.Shape[0]/c.Groups
	height, width := c.Results.Shape[2], c.Results.Shape[3]
	v.band = ceil(height, ceil(height, ceil(max(128<<10/v.images.size/v.kernels.down, 192), width)))
	v.bands = ceil(height, v.band)
	p := product{dtype: c.Images.DType, a: v.kernels, m: v.outputs, k: v.kernels.down, n: height * width}
	v.work = int(min(float64(c.Images.Shape[0]*c.Groups)*p.cost(), math.MaxInt32))
	return v
}

// inside returns those places, from one up to another, at which a tap sees a pixel; and the first such pixel.
func inside(s graph.Slide, tap, pixels, from, to int) (places stretch, pixel int) {
	shift := tap*s.Dilation - s.Before
	from, to = max(from, ceil(max(-shift, 0), s.Stride)), min(to, ceil(max(pixels-shift, 0), s.Stride))
	return stretch{from, to - from}, from*s.Stride + shift
}

// patches returns the product that gives a group's results in a numbered band, counting through the whole batch.
func (v *convolution) patches(w *bench, group, band int) product {
	image, top, size := band/v.bands*v.Groups+group, band%v.bands*v.band, v.images.size
	height, width, taps := min(v.band, v.Results.Shape[2]-top), v.Results.Shape[3], v.Kernels.Shape[2:]
	pitch := pitchOf(height*width*size) / size
	b := matrix{w.space(0, v.kernels.down*pitch*size), size, pitch, 1}
	for tap := range taps[0] * taps[1] {
		down, y := inside(v.Slides[0], tap/taps[1], v.Images.Shape[2], top, top+height)
		across, x := inside(v.Slides[1], tap%taps[1], v.Images.Shape[3], 0, width)
		for channel := range v.channels {
			row := b.from(channel*taps[0]*taps[1]+tap, 0)
			if down.n < height || across.n < width {
				clear(Slice[byte](row.p, pitch*size))
			}
			if down.n > 0 && across.n > 0 {
				seen := matrix{v.images.from(image*v.channels+channel, y*v.Images.Shape[3]+x).p, size, v.Slides[0].Stride * v.Images.Shape[3], v.Slides[1].Stride}
				gather(row.from(0, (down.start-top)*width+across.start).p, width, seen, down.n, across.n)
			}
		}
	}
	return product{v.Images.DType, v.kernels.from(group*v.outputs, 0), b, v.results.from(image*v.outputs, top*width), v.outputs, height * width, v.kernels.down}
}

// Convolve computes a convolution.
func (Backend) Convolve(c *graph.Convolution) error {
	v := convolutionOf(c)
	return atBenches(c.Images.Shape[0]*v.bands*c.Groups, v.work, func(w *bench, task int) {
		p := v.patches(w, task%c.Groups, task/c.Groups)
		w.multiply(&p, byPatches, 0)
	})
}

// KernelGradient sums over the bands in a few parts, and then adds those.
func (Backend) KernelGradient(c *graph.Convolution) error {
	v, n := convolutionOf(c), c.Kernels.Len()
	bands, sums := c.Images.Shape[0]*v.bands, v.kernels
	each := ceil(bands, min(max(4<<20/n, 8), 64))
	parts := ceil(bands, each)
	sums.p = unsafe.Pointer(&scratch[byte](parts * n * sums.size)[0])
	err := atBenches(parts*c.Groups, v.work, func(w *bench, task int) {
		part := task / c.Groups
		for band := part * each; band < min((part+1)*each, bands); band++ {
			p := v.patches(w, task%c.Groups, band)
			w.multiply(&product{p.dtype, p.c, p.b.transposed(), sums.from(task*v.outputs, 0), p.m, p.k, p.n}, byPatches, min(band-part*each, 1))
		}
	})
	f := sumOf(c.Kernels.DType)
	f.copy(v.kernels.p, f.halve(sums.p, sums.p, parts, n), n)
	return err
}
