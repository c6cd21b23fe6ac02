package tensor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// model is a tensor as a plain function of its index, with no strides and no fusion. Its elements are small whole
// numbers, so that every order of addition gives the same bits.
type model struct {
	shape []int
	at    func(index []int) float64
}

func (m model) values() []float64 {
	values, index := []float64{}, make([]int, len(m.shape))
	var fill func(axis int)
	fill = func(axis int) {
		if axis == len(index) {
			values = append(values, m.at(index))
			return
		}
		for index[axis] = 0; index[axis] < m.shape[axis]; index[axis]++ {
			fill(axis + 1)
		}
	}
	fill(0)
	return values
}

func table(values []float64, shape []int) model {
	return model{shape, func(index []int) float64 {
		position := 0
		for axis, i := range index {
			position = position*shape[axis] + i
		}
		return values[position]
	}}
}

// broadcastAt reads m from a larger shape.
func (m model) broadcastAt(index []int) float64 {
	own := slices.Clone(index[len(index)-len(m.shape):])
	for axis, size := range m.shape {
		own[axis] %= size
	}
	return m.at(own)
}

func with(s []int, i, v int) []int { return slices.Replace(slices.Clone(s), i, i+1, v) }

// expressions makes random tensors of a wanted shape, with their models.
type expressions struct {
	*rand.Rand
	dtype tensor.DType
}

func (e expressions) size() int { return []int{1, 2, 3, 4, 5, 8, 37}[e.IntN(7)] }

func (e expressions) shape() []int {
	shape := make([]int, e.IntN(4))
	for i := range shape {
		shape[i] = e.size()
	}
	return shape
}

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func (e expressions) of(shape []int, depth int) (*T, model) {
	x, m := e.unstored(shape, depth)
	if e.IntN(6) == 0 {
		x.Eval()
	}
	return x, table(m.values(), shape)
}

func (e expressions) leaf(shape []int) (*T, model) {
	values := make([]float64, count(shape))
	counting := e.IntN(4) == 0 && len(values) < 40
	for i := range values {
		if values[i] = float64(e.IntN(7) - 3); counting {
			values[i] = float64(i)
		}
	}
	if counting {
		return tensor.Of(e.dtype).Arange(len(values)).Reshape(shape...), table(values, shape)
	}
	return tensor.Of(e.dtype).New(values).Reshape(shape...), table(values, shape)
}

func (e expressions) unstored(shape []int, depth int) (*T, model) {
	if depth == 0 || count(shape) > 20000 {
		return e.leaf(shape)
	}
	axis := e.IntN(max(1, len(shape)))
	switch choice := e.IntN(8); {
	case choice == 0 && len(shape) > 1:
		other := e.IntN(len(shape))
		swap := func(s []int) []int { return with(with(s, axis, s[other]), other, s[axis]) }
		x, m := e.of(swap(shape), depth-1)
		return x.Transpose(axis, other), model{shape, func(i []int) float64 { return m.at(swap(i)) }}
	case choice == 1 && len(shape) > 0:
		start := e.IntN(5)
		x, m := e.of(with(shape, axis, shape[axis]+start+e.IntN(4)), depth-1)
		return x.Slice(axis, start, start+shape[axis]), model{shape, func(i []int) float64 { return m.at(with(i, axis, i[axis]+start)) }}
	case choice == 2:
		old := slices.Clone(shape)
		if e.Shuffle(len(old), func(i, j int) { old[i], old[j] = old[j], old[i] }); len(old) > 1 && e.IntN(2) == 0 {
			old = append(old[2:], old[0]*old[1])
		}
		x, m := e.of(old, depth-1)
		return x.Reshape(shape...), table(m.values(), shape)
	case choice == 3:
		return e.reduction(shape, depth)
	case choice == 4 && len(shape) > 0 && shape[axis] > 1:
		cut := e.IntN(shape[axis]-1) + 1
		x, a := e.of(with(shape, axis, cut), depth-1)
		y, b := e.of(with(shape, axis, shape[axis]-cut), depth-1)
		return tensor.Concat(axis, x, y), model{shape, func(i []int) float64 {
			if i[axis] < cut {
				return a.at(i)
			}
			return b.at(with(i, axis, i[axis]-cut))
		}}
	}
	small := slices.Clone(shape[e.IntN(len(shape)+1)*e.IntN(2):])
	if len(small) > 0 && e.IntN(2) == 0 {
		small[e.IntN(len(small))] = 1
	}
	x, a := e.of(shape, depth-1)
	y, b := e.of(small, depth-1)
	if e.IntN(2) == 0 {
		return y.Sub(x).Add(x.Abs()), model{shape, func(i []int) float64 { return b.broadcastAt(i) - a.at(i) + max(a.at(i), -a.at(i)) }}
	}
	return tensor.Where(x.Lt(y), x.Mul(2), y), model{shape, func(i []int) float64 {
		if a.at(i) < b.broadcastAt(i) {
			return 2 * a.at(i)
		}
		return b.broadcastAt(i)
	}}
}

// reduction folds one or two axes put anywhere in the shape.
func (e expressions) reduction(shape []int, depth int) (*T, model) {
	axes := e.Perm(len(shape) + 2)[:2]
	if slices.Sort(axes); e.IntN(2) == 0 {
		axes = axes[:1]
	}
	widen := func(s, along []int) []int {
		for k, axis := range axes {
			s = slices.Insert(slices.Clone(s), axis, along[k])
		}
		return s
	}
	sizes := []int{e.size(), e.size()}[:len(axes)]
	x, m := e.of(widen(shape, sizes), depth-1)
	folded := func(i []int) []float64 {
		return model{sizes, func(j []int) float64 { return m.at(widen(i, j)) }}.values()
	}
	if e.IntN(2) == 0 {
		return x.Max(axes...), model{shape, func(i []int) float64 { return slices.Max(folded(i)) }}
	}
	return x.Sum(axes...).As(e.dtype), model{shape, func(i []int) (sum float64) {
		for _, v := range folded(i) {
			sum += v
		}
		return sum
	}}
}

func TestRandomExpressionsMatchANaiveModel(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		seeds := map[tensor.Device]int{tensor.CPU: 600, tensor.Sim: 50, tensor.CUDA: 80}[tensor.DefaultDevice()]
		for seed := range seeds {
			e := expressions{rand.New(rand.NewPCG(uint64(seed), 1)), []tensor.DType{tensor.Float32, tensor.Float64, tensor.Int32}[seed%3]}
			shape := e.shape()
			x, a := e.of(shape, 4)
			y, b := e.of(shape, 2)
			tensor.Eval(x, y)
			near(t, fmt.Sprint("seed ", seed), x, 0, a.values()...)
			near(t, fmt.Sprint("seed ", seed, ", second result"), y, 0, b.values()...)
		}
	})
}

// These shapes cross every boundary at which a reduction is split or a matrix is tiled.
func TestLargeAndRaggedShapes(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		e := expressions{rand.New(rand.NewPCG(1, 1)), tensor.Float32}
		for _, shape := range [][]int{{1, 70001}, {70001, 2}, {3, 20011}, {4099, 33}, {130, 1030}, {1100, 128}} {
			x, m := e.leaf(shape)
			rows, columns := make([]float64, shape[0]), make([]float64, shape[1])
			for i, v := range m.values() {
				rows[i/shape[1]] += v
				columns[i%shape[1]] += v
			}
			near(t, fmt.Sprint("rows of ", shape), x.Sum(1), 0, rows...)
			near(t, fmt.Sprint("columns of ", shape), x.Sum(0), 0, columns...)
			near(t, fmt.Sprint("transposed rows of ", shape), x.T().Sum(0), 0, rows...)
		}
		for i, s := range [][3]int{{1, 1, 1}, {65, 17, 129}, {3, 300, 5}, {130, 2, 63}} {
			x, a := e.leaf([]int{s[0], s[1]})
			y, b := e.leaf([]int{s[1], s[2]})
			if i%2 == 1 {
				x, y = x.T().Contiguous().T(), y.T().Contiguous().T()
			}
			near(t, fmt.Sprint("MatMul ", s), x.MatMul(y), 0, model{[]int{s[0], s[2]}, func(i []int) (sum float64) {
				for k := range s[1] {
					sum += a.at([]int{i[0], k}) * b.at([]int{k, i[1]})
				}
				return sum
			}}.values()...)
		}
	})
}

func TestFusionChangesNoBits(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, d := range []tensor.DType{tensor.Float32, tensor.BFloat16} {
			x, y := tensor.Of(d).Randn(1001).Eval(), tensor.Of(d).Randn(1001).Eval()
			fused := x.Mul(y).Add(x).Tanh().Mul(y).Sub(0.3)
			near(t, d.String(), fused, 0, x.Mul(y).Eval().Add(x).Eval().Tanh().Eval().Mul(y).Eval().Sub(0.3).Float64s()...)
		}
	})
}

func TestLargeProductsInEveryLayout(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		e := expressions{rand.New(rand.NewPCG(2, 1)), tensor.Float32}
		layouts := []func(*T) *T{
			func(x *T) *T { return x },
			func(x *T) *T { return x.T().Contiguous().T() },
			func(x *T) *T { return x.Flip(1).Contiguous().Flip(1) },
			func(x *T) *T { return x.Pad(2, 1, 3).Slice(2, 1, -3) }, // misaligned
		}
		for i, s := range [][4]int{{20, 132, 20, 136}, {20, 129, 13, 131}, {70, 65, 3, 128}} {
			x, _ := e.leaf([]int{s[0], s[1], s[2]})
			y, _ := e.leaf([]int{s[0], s[2], s[3]})
			want := x.To(tensor.CPU).MatMul(y.To(tensor.CPU)).Float64s()
			for j, layout := range layouts {
				a, b := layout(x).Eval(), layouts[(i+j)%len(layouts)](y).Eval()
				near(t, fmt.Sprint(s, j), a.MatMul(b), 0, want...)
			}
		}
	})
}
