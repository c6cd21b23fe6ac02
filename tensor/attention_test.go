package tensor_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// Package nn compares attention with PyTorch's.

// textbookAttention is the formula, with all the scores at once, for [batch heads length size].
func textbookAttention(q, k, v *tensor.Tensor, causal bool) *tensor.Tensor {
	own := tensor.Like(q).Of(tensor.Int64).Arange(q.Dim(1)).FloorDiv(q.Dim(1) / k.Dim(1))
	scores := q.MatMul(k.Select(1, own).T()).Div(math.Sqrt(float64(q.Dim(3))))
	if causal {
		later := tensor.Like(q).Ones(q.Dim(2), k.Dim(2)).Triu(k.Dim(2) - q.Dim(2) + 1)
		scores = scores.MaskedFill(later.Gt(0), math.Inf(-1))
	}
	return scores.Softmax(-1).MatMul(v.Select(1, own))
}

type attentionCase struct {
	batch, heads, groups, queries, keys, size int
	causal                                    bool
	dtype                                     tensor.DType
}

// draw returns queries, keys, values and the result's gradient. The queries are large enough to make the weights uneven.
func (c attentionCase) draw() []*tensor.Tensor {
	draw := func(heads, length int, scale float64) *tensor.Tensor {
		return tensor.On(tensor.CPU).Randn(c.batch, heads, length, c.size).Mul(scale).As(c.dtype).To(tensor.DefaultDevice())
	}
	return []*tensor.Tensor{draw(c.heads, c.queries, 2), draw(c.groups, c.keys, 1), draw(c.groups, c.keys, 1), draw(c.heads, c.queries, 1)}
}

// differentiated returns f of all the tensors but the last, and their gradients given the last.
func differentiated(f func(in []*tensor.Tensor) *tensor.Tensor, drawn []*tensor.Tensor) []*tensor.Tensor {
	var in []*tensor.Tensor
	for _, x := range drawn[:len(drawn)-1] {
		in = append(in, x.Detach().RequireGrad())
	}
	y := f(in)
	return append([]*tensor.Tensor{y}, tensor.VJP(y, drawn[len(in)], in...)...)
}

func (c attentionCase) attend(in []*tensor.Tensor) *tensor.Tensor {
	return in[0].Attention(in[1], in[2], tensor.Attend{Causal: c.causal})
}

// compare checks a result, and the gradients that are given after it, against the formula in Float64. It bounds the error of
// each row, so that one wrong row among thousands fails.
func (c attentionCase) compare(t *testing.T, drawn, got []*tensor.Tensor) {
	t.Helper()
	exact := func(x *tensor.Tensor) *tensor.Tensor { return x.Detach().To(tensor.CPU).As(tensor.Float64) }
	want := differentiated(func(in []*tensor.Tensor) *tensor.Tensor { return textbookAttention(in[0], in[1], in[2], c.causal) },
		[]*tensor.Tensor{exact(drawn[0]), exact(drawn[1]), exact(drawn[2]), exact(drawn[3])})
	tolerance := map[tensor.DType]float64{tensor.Float64: 1e-13, tensor.Float32: 1e-5, tensor.Float16: 4e-3, tensor.BFloat16: 3e-2}[c.dtype]
	for i, x := range got {
		if x == nil {
			continue
		}
		if x.DType() != c.dtype || !slices.Equal(x.Shape(), want[i].Shape()) {
			t.Fatalf("%+v: result %d is %v %v", c, i, x.DType(), x.Shape())
		}
		sizes := want[i].Norm(-1)
		if worst := exact(x).Sub(want[i]).Norm(-1).Div(sizes.Add(sizes.Mean()).Add(0.01)).Max().Item(); !(worst <= tolerance) {
			t.Errorf("%+v: a row of %s is out by %.2g", c, []string{"the result", "dQ", "dK", "dV"}[i], worst)
		}
	}
}

func (c attentionCase) check(t *testing.T) {
	t.Helper()
	drawn := c.draw()
	c.compare(t, drawn, differentiated(c.attend, drawn))
}

func TestAttentionMatchesTheFormula(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		tensor.Seed(1)
		attentionCase{2, 4, 2, 5, 9, 3, true, tensor.Float64}.check(t)
		attentionCase{1, 2, 2, 9, 5, 16, false, tensor.Float32}.check(t)
		attentionCase{1, 2, 1, 7, 7, 12, true, tensor.BFloat16}.check(t) // no kernel takes this size
		if tensor.DefaultDevice() != tensor.Sim {                        // several blocks of queries
			attentionCase{2, 4, 2, 700, 900, 4, true, tensor.Float64}.check(t)
			attentionCase{1, 8, 8, 900, 700, 4, false, tensor.Float32}.check(t)
		}
	})
}

func TestAttentionDifferentiatesAgain(t *testing.T) {
	tensor.Seed(1)
	draw := tensor.On(tensor.CPU).Of(tensor.Float64).Randn
	// squaredGradient returns the size of f's gradient, as a function that can be differentiated.
	squaredGradient := func(f func([]*tensor.Tensor) *tensor.Tensor) func([]*tensor.Tensor) *tensor.Tensor {
		return func(given []*tensor.Tensor) *tensor.Tensor {
			in := slices.Clone(given)
			for i, x := range in {
				if !x.RequiresGrad() {
					in[i] = x.Detach().RequireGrad()
				}
			}
			total := tensor.Like(in[0]).Zeros()
			for _, g := range tensor.Grad(f(in).Sin().Sum(), in...) {
				total = total.Add(g.Mul(g).Sum())
			}
			return total
		}
	}
	causal := tensor.Attend{Causal: true}
	shared := func(in []*tensor.Tensor) *tensor.Tensor { return in[0].Attention(in[0], in[0], causal) }
	for name, err := range map[string]error{
		"apart":  tensor.CheckGrad(squaredGradient(attentionCase{causal: true}.attend), draw(2, 3, 2), draw(1, 4, 2), draw(1, 4, 3)),
		"shared": tensor.CheckGrad(squaredGradient(shared), draw(3, 2)),
		"third":  tensor.CheckGrad(squaredGradient(squaredGradient(shared)), draw(3, 2)),
		"packed": tensor.CheckGrad(squaredGradient(func(in []*tensor.Tensor) *tensor.Tensor { return in[0].SelfAttention(2, causal) }), draw(3, 4, 2)),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	x := draw(3, 2).RequireGrad()
	penalty := squaredGradient(shared)([]*tensor.Tensor{x})
	want := tensor.Grad(penalty, x)[0].Float64s()
	penalty.Backward()
	ondevice.Near(t, "Backward through a gradient", x.Grad(), 1e-12, want...)
}

func TestAttentionKeepsNoScores(t *testing.T) {
	const length = 3000 // the scores would take 36 MB
	cpu := tensor.On(tensor.CPU)
	x := cpu.Randn(length, 4).RequireGrad()
	before := tensor.CPU.Memory().Live
	y := x.Attention(x, x, tensor.Attend{})
	grad := tensor.Grad(y.Sum(), x)[0].Eval()
	if held := tensor.CPU.Memory().Live - before; held > 4<<20 {
		t.Errorf("the result and its gradient hold %d bytes", held)
	}
	runtime.KeepAlive([]*tensor.Tensor{y, grad})
}

func TestAttentionOfNothing(t *testing.T) {
	for _, shape := range [][]int{{0, 2, 3, 4}, {2, 2, 0, 4}, {2, 2, 3, 0}} {
		x := tensor.Zeros(shape...).RequireGrad()
		y := x.Attention(x, x, tensor.Attend{Causal: true})
		if y.Sum().Backward(); !slices.Equal(y.Shape(), shape) || !slices.Equal(x.Grad().Shape(), shape) {
			t.Errorf("shape %v gave %v, and a gradient of %v", shape, y.Shape(), x.Grad().Shape())
		}
	}
}

func TestAttentionRefusesMisuse(t *testing.T) {
	z, plain := tensor.Zeros, tensor.Attend{}
	for want, misuse := range map[string]func(){
		"as many axes":       func() { z(4).Attention(z(2, 4), z(2, 4), plain) },
		"differ in size":     func() { z(2, 3).Attention(z(2, 4), z(2, 4), plain) },
		"only in their last": func() { z(2, 4).Attention(z(2, 4), z(3, 4), plain) },
		"in their batch":     func() { z(2, 1, 2, 4).Attention(z(3, 1, 2, 4), z(3, 1, 2, 4), plain) },
		"cannot share 2":     func() { z(3, 2, 4).Attention(z(2, 2, 4), z(2, 2, 4), plain) },
		"no keys":            func() { z(2, 4).Attention(z(0, 4), z(0, 4), plain) },
		"would see none":     func() { z(3, 4).Attention(z(2, 4), z(2, 4), tensor.Attend{Causal: true}) },
		"scale is NaN":       func() { z(2, 4).Attention(z(2, 4), z(2, 4), tensor.Attend{Scale: math.NaN()}) },
		"for 2 heads":        func() { z(3, 5, 4).SelfAttention(2, plain) },
	} {
		if err := tensor.Catch(misuse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAppendChangesNoEarlierValue(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		column := func(a, b float32) *tensor.Tensor { return tensor.New([]float32{a, b}, 2, 1) }
		start := column(1, 2).Append(1, column(3, 4))
		first, second := start.Append(1, column(5, 6)), start.Append(1, column(7, 8))
		if !first.SharesStorage(start) || second.SharesStorage(start) {
			t.Error("the first Append should take the room, and the second copy")
		}
		ondevice.Near(t, "of a part", first.Slice(0, 0, 1).Append(1, tensor.Ones(1, 1)), 0, 1, 3, 5, 1)
		ondevice.Near(t, "along the other axis", first.Append(0, tensor.Ones(1, 3)), 0, 1, 3, 5, 2, 4, 6, 1, 1, 1)
		ondevice.Near(t, "past the room", first.Append(1, first), 0, 1, 3, 5, 1, 3, 5, 2, 4, 6, 2, 4, 6)
		ondevice.Near(t, "start", start, 0, 1, 3, 2, 4)
		ondevice.Near(t, "first", first, 0, 1, 3, 5, 2, 4, 6)
		ondevice.Near(t, "second", second, 0, 1, 3, 7, 2, 4, 8)
	})
}

func ExampleTensor_Attention() {
	query := tensor.New([][]float64{{1, 0}})
	keys := tensor.New([][]float64{{1, 0}, {0, 1}, {2, 0}, {-1, 0}})
	values := tensor.New([][]float64{{10, 0}, {0, 10}, {5, 5}, {-10, 0}})
	fmt.Printf("%.4f\n", query.Attention(keys, values, tensor.Attend{}).Float64s())
	// Output: [4.7046 4.0037]
}

func ExampleTensor_SelfAttention() {
	projection := tensor.Randn(2, 10, 3*64) // batch, length, and queries, keys and values of width 64
	y := projection.Reshape(2, 10, 3*4, 16).SelfAttention(4, tensor.Attend{Causal: true})
	fmt.Println(y.Shape(), y.IsContiguous())
	// Output: [2 10 4 16] true
}

func ExampleTensor_Append() {
	two := tensor.New([]int{1}).Append(0, tensor.New([]int{2}))
	three := two.Append(0, tensor.New([]int{3}))
	fmt.Println(two.Int64s(), three.Int64s(), three.SharesStorage(two))
	// Output: [1 2] [1 2 3] true
}
