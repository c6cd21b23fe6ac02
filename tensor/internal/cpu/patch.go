package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// patches describes the inner loops of a type's products.
type patches struct {
	bytes, vector int        // in a row of the widest, and in the pieces that B is read in
	twin          simd.Patch // nil if there are vector loops
}

func patchesOf(d graph.DType) patches {
	if bytes := Vectors.PatchBytes(d); bytes > 0 {
		return patches{bytes, Vectors.Width, nil}
	}
	return patches{4 * d.Size(), 4 * d.Size(), plainPatches[d]}
}

var plainPatches = [graph.NumDTypes]simd.Patch{graph.Int64: patch[int64], graph.Float32: patch[float32], graph.Float64: patch[float64]}

// patch takes two rows of four columns at a time: eight sums and their operands fit in 16 registers.
func patch[T Number](c unsafe.Pointer, cStep int, a unsafe.Pointer, aDown, aStep int, b unsafe.Pointer, bStep, rows, bytes, depth, add int) {
	for row := 0; row < rows; row += 2 {
		var c00, c01, c02, c03, c10, c11, c12, c13 T
		upper, lower := unsafe.Add(a, row*aDown), unsafe.Add(a, min(row+1, rows-1)*aDown)
		for i, j, left := 0, 0, depth; left > 0; i, j, left = i+aStep, j+bStep, left-1 {
			a0, a1, b := *(*T)(unsafe.Add(upper, i)), *(*T)(unsafe.Add(lower, i)), unsafe.Add(b, j)
			c00, c10 = c00+a0**element[T](b, 0), c10+a1**element[T](b, 0)
			c01, c11 = c01+a0**element[T](b, 1), c11+a1**element[T](b, 1)
			c02, c12 = c02+a0**element[T](b, 2), c12+a1**element[T](b, 2)
			c03, c13 = c03+a0**element[T](b, 3), c13+a1**element[T](b, 3)
		}
		sums := [2][4]T{{c00, c01, c02, c03}, {c10, c11, c12, c13}}
		for i := range min(2, rows-row) {
			out := Slice[T](unsafe.Add(c, (row+i)*cStep), bytes/int(unsafe.Sizeof(c00)))
			for j := range out {
				if add == 1 {
					sums[i][j] += out[j]
				}
				out[j] = sums[i][j]
			}
		}
	}
}
