package bench

import (
	"errors"
	"fmt"

	"github.com/weft/weft/tensor"
)

// attention is causal, and in bfloat16 unless its name says otherwise; the size is the length. Operations are counted as is usual: two products
// forward and five backward, each halved by the mask.
var attention = []workload{
	{name: "attention", gpu: 4096, operations: largeHeads.products(2), prepare: largeHeads.forward},
	{name: "attention-gradients", gpu: 4096, operations: largeHeads.products(7), prepare: largeHeads.gradients},
	{name: "attention-small-gradients", gpu: 256, operations: smallHeads.products(7), prepare: smallHeads.gradients},
	{name: "attention-float32", gpu: 1024, operations: floatHeads.products(2), prepare: floatHeads.forward},
	{name: "attention-float32-gradients", gpu: 1024, operations: floatHeads.products(7), prepare: floatHeads.gradients},
	{name: "attention-decode", gpu: 8192, bytes: cachedHeads.cacheBytes, prepare: cachedHeads.decode},
}

type heads struct {
	batch, count, groups, size int
	dtype                      tensor.DType
}

var (
	largeHeads  = heads{4, 16, 16, 128, tensor.BFloat16}
	smallHeads  = heads{64, 6, 6, 64, tensor.BFloat16}
	cachedHeads = heads{8, 32, 8, 128, tensor.BFloat16}
	floatHeads  = heads{8, 12, 12, 64, tensor.Float32}
)

func (h heads) products(count int) func(int) int {
	return func(n int) int { return count * h.batch * h.count * n * n * h.size }
}

func (h heads) cacheBytes(n int) int { return 2 * 2 * h.batch * h.groups * n * h.size }

// draw returns queries, keys, values and a gradient for the result.
func (h heads) draw(queries, keys int) []*tensor.Tensor {
	draw := func(count, length int) *tensor.Tensor {
		return tensor.Randn(h.batch, count, length, h.size).As(h.dtype).Eval()
	}
	return []*tensor.Tensor{draw(h.count, queries), draw(h.groups, keys), draw(h.groups, keys), draw(h.count, queries)}
}

func attend(x []*tensor.Tensor) *tensor.Tensor {
	return x[0].Attention(x[1], x[2], tensor.Attend{Causal: true})
}

func (h heads) forward(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return attending(h.draw(n, n))
}

func (h heads) decode(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return attending(h.draw(1, n))
}

func attending(x []*tensor.Tensor) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return func() *tensor.Tensor { return attend(x) }, func(y *tensor.Tensor) error {
		return lastHeadNear("the result", y, attend([]*tensor.Tensor{lastHead(x[0]), lastHead(x[1]), lastHead(x[2])}))
	}
}

func (h heads) gradients(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	step := func(x []*tensor.Tensor) *tensor.Tensor {
		for _, in := range x[:3] {
			in.RequireGrad().ZeroGrad()
		}
		attend(x).BackwardFrom(x[3])
		return x[0].Grad()
	}
	x := h.draw(n, n)
	return func() *tensor.Tensor { return step(x) }, func(dq *tensor.Tensor) error {
		exact := []*tensor.Tensor{lastHead(x[0]), lastHead(x[1]), lastHead(x[2]), lastHead(x[3])}
		step(exact)
		return errors.Join(lastHeadNear("dQ", dq, exact[0].Grad()),
			lastHeadNear("dK", x[1].Grad(), exact[1].Grad()), lastHeadNear("dV", x[2].Grad(), exact[2].Grad()))
	}
}

// lastHead is in Float64, for which attention is composed of other ops.
func lastHead(x *tensor.Tensor) *tensor.Tensor {
	return x.Detach().Index(0, -1).Index(0, -1).As(tensor.Float64)
}

func lastHeadNear(what string, got, want *tensor.Tensor) error {
	limit := 0.005
	if got.DType() == tensor.Float32 {
		limit = 2e-6
	}
	if off := lastHead(got).Sub(want).Norm().Div(want.Norm()).Item(); !(off <= limit) {
		return fmt.Errorf("%s is out by %.2g of its size", what, off)
	}
	return nil
}
