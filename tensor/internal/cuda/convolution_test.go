package cuda

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor/internal/graph"
)

// convolutionCase is the shapes of a convolution's images, kernels and results, in that order.
type convolutionCase struct {
	groups int
	slides [2]graph.Slide
	shapes [3][]int
}

// terms calls f with the indices of each product in the definition.
func (c convolutionCase) terms(f func(at [3]int)) {
	x, w, y := c.shapes[0], c.shapes[1], c.shapes[2]
	length := graph.Count(w[1:])
	for i := range graph.Count(y) {
		image, output := i/graph.Count(y[1:]), i/(y[2]*y[3])%y[1]
		for k := range length {
			pixel := func(axis, place, tap int) int {
				return place*c.slides[axis].Stride + tap*c.slides[axis].Dilation - c.slides[axis].Before
			}
			channel, row, column := output/(w[0]/c.groups)*w[1]+k/(w[2]*w[3]), pixel(0, i/y[3]%y[2], k/w[3]%w[2]), pixel(1, i%y[3], k%w[3])
			if min(row, column) >= 0 && row < x[2] && column < x[3] {
				f([3]int{((image*x[1]+channel)*x[2]+row)*x[3] + column, output*length + k, i})
			}
		}
	}
}

func (c convolutionCase) sizes(unknown int) convolutionSizes {
	w := c.shapes[1]
	byTap := &graph.Convolution{Groups: c.groups, Slides: c.slides, Kernels: &graph.Node{Shape: []int{w[2], w[3], w[0], w[1]}}}
	return []convolutionSizes{spreadSizes(byTap, c.shapes[0]), sizesOf(forKernels, byTap, w, c.shapes[2]), sizesOf(forResults, byTap, w, c.shapes[2])}[unknown]
}

// check solves for one of the three on a tile, and compares the total of the shares with the definition.
func (c convolutionCase) check(t *testing.T, b *Backend, unknown int, tile gathering, shares int) {
	var nodes [3]*graph.Node
	var values [3][]float64
	for i, shape := range c.shapes {
		var l graph.Layout
		l, values[i] = randomMatrices(t, b, graph.Float32, 1, 1, graph.Count(shape), placing{offset: 1})
		l.Strides = graph.RowMajor(shape)
		nodes[i] = graph.Stored(b, graph.Float32, shape, l)
	}
	want := make([]float64, len(values[unknown]))
	c.terms(func(at [3]int) {
		i, j := (unknown+1)%3, (unknown+2)%3
		want[at[unknown]] += values[i][at[i]] * values[j][at[j]]
	})

	q := c.sizes(unknown)
	b.convolutions.known = map[convolutionSizes]*convolutionPlan{q: b.card().planTile(q, tile, shares).withRecipe(q)}
	defer clear(b.convolutions.known)
	nodes[unknown] = nil
	out, err := graph.Convolution{Groups: c.groups, Slides: c.slides, Images: nodes[0], Kernels: nodes[1], Results: nodes[2]}.Solve(c.shapes[unknown])
	if err != nil {
		t.Fatal(err)
	}
	l, _ := out.Layout()
	data, err := b.Read(l.Buffer, 0, l.Buffer.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, len(want))
	for i, share := range asFloat64s(data, graph.Float32) {
		got[i%len(got)] += share
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) < 1e-4) {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// raggedConvolution has two groups, a stride and a dilation, and places that overhang every edge.
func raggedConvolution(channels, outputs int, taps [2]int) convolutionCase {
	return convolutionCase{2, [2]graph.Slide{{Stride: 1, Dilation: 1, Before: 2}, {Stride: 2, Dilation: 3, Before: 1}},
		[3][]int{{3, 2 * channels, 6, 15}, {2 * outputs, channels, taps[0], taps[1]}, {3, 2 * outputs, 7, 7}}}
}

func TestEveryTileOfAConvolution(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		run := func(c convolutionCase, unknown int, tile gathering) {
			for _, shares := range []int{1, 2} {
				t.Run(fmt.Sprint(c.sizes(unknown).kernel, tile, shares), func(t *testing.T) { c.check(t, b, unknown, tile, shares) })
			}
		}
		for i, taps := range [][2]int{{3, 3}, {1, 1}, {2, 2}, {13, 1}} {
			run(raggedConvolution(overPlaces[i].tileM+1, 19, taps), 0, overPlaces[i])
			run(raggedConvolution(11, overTaps[i].tileM+1, taps), 1, overTaps[i])
			run(raggedConvolution(19, overPlaces[i].tileM+1, taps), 2, overPlaces[i])
		}
		for _, c := range []convolutionCase{raggedConvolution(1, 1, [2]int{7, 7}), raggedConvolution(5, 3, [2]int{2, 3})} {
			run(c, 1, c.sizes(1).tiles()[0])
			run(c, 2, c.sizes(2).tiles()[0])
		}
	})
}

func TestConvolutionsCompileForEveryCard(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles each kernel many times")
	}
	need.Tool(t, nvrtc.Supports("sm_80"))
	for _, target := range []string{"sm_70", "sm_120"} {
		for _, name := range []string{forResults, forKernels, forImages, "convolve_few", "convolve_few_back"} {
			if nvrtc.Supports(target) == nil {
				compileRung(t, Recipe{Name: name, Element: graph.Float32}, target)
			}
		}
	}
}
