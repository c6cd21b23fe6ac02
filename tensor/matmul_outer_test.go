package tensor_test

import (
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func TestAnOuterProductIsOneFusedKernel(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		column, row := tensor.New([]float32{-1, 2}, 2, 1), tensor.New([]float32{0, 3, 5}, 1, 3)
		if kernels := used(func() { column.MatMul(row) }); len(kernels) != 1 || !strings.Contains(kernels[0].Recipe, "Fused") {
			t.Errorf("it took %v", kernels)
		}
		near(t, "product", column.MatMul(row), 0, 0, -3, -5, 0, 6, 10)
		if math.Signbit(column.MatMul(row).Float64s()[0]) {
			t.Error("-1 × 0 summed to -0")
		}
	})
}
