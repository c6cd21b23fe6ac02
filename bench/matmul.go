package bench

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// products are bfloat16 matrix products. N and T say whether each operand lies in memory as it is or transposed.
var products = []workload{
	square(4096, "NN"), square(4096, "NT"), square(4096, "TN"), square(4096, "TT"),
	square(8192, "NN"), square(8192, "NT"), square(8192, "TN"), square(8192, "TT"),
	shaped(1, 4095, 4097, 4093), shaped(1, 1000, 1000, 1000), shaped(1, 8192, 768, 50257), shaped(1, 768, 8192, 3072),
	shaped(1, 16, 4096, 4096), shaped(1, 1, 8192, 8192), shaped(512, 128, 64, 128),
}

func square(n int, orders string) workload {
	return product(fmt.Sprintf("bf16-%d-%s", n, orders), orders, 1, n, n, n)
}

func shaped(batch, m, k, n int) workload {
	name := fmt.Sprintf("bf16-%dx%dx%d", m, k, n)
	if batch > 1 {
		name = fmt.Sprintf("bf16-%dx%dx%dx%d", batch, m, k, n)
	}
	return product(name, "NN", batch, m, k, n)
}

// product's size is a limit on each of the four others, so that a test can make it small.
func product(name, orders string, batch, m, k, n int) workload {
	return workload{
		name: name, gpu: max(batch, m, k, n),
		operations: func(size int) int { return 2 * min(batch, size) * min(m, size) * min(k, size) * min(n, size) },
		prepare: func(size int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
			batch, m, k, n := min(batch, size), min(m, size), min(k, size), min(n, size)
			operand := func(rows, columns int, order byte) *tensor.Tensor {
				if order == 'T' {
					return tensor.Randn(batch, columns, rows).As(tensor.BFloat16).Eval().T()
				}
				return tensor.Randn(batch, rows, columns).As(tensor.BFloat16).Eval()
			}
			a, b := operand(m, k, orders[0]), operand(k, n, orders[1])
			if batch == 1 {
				a, b = a.Index(0, 0), b.Index(0, 0)
			}
			return func() *tensor.Tensor { return a.MatMul(b) }, sampled(0x1p-8, func(i int) (sum float64) {
				column := b.Reshape(batch, k, n).Index(0, i/(m*n)).Index(1, i%n).Float64s()
				for j, v := range a.Reshape(batch, m, k).Index(0, i/(m*n)).Index(0, i/n%m).Float64s() {
					sum += v * column[j]
				}
				return sum
			})
		},
	}
}
