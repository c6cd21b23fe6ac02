package simd

import "unsafe"

// MostRows is how many rows a Pass takes.
const MostRows = 256

// Notes holds four numbers for each row. The first half of each array serves for Float32.
type Notes [4][MostRows]float64

// Pass goes along rows of so many bytes. z, a and b are matrices whose rows are step apart; u, v and w have an element
// for each column. It touches only those that its formula names, and z may be a.
type Pass func(z, a, b, u, v, w, notes unsafe.Pointer, step, rows, bytes int)

// Passes is the steps of softmax, the norms, attention and Linear. A row's notes are n0 to n3, and k is the first element of u.
type Passes struct {
	// Here n0 is the greatest element, and counts as 0 if it is infinite.
	Exp      Pass // z = exp(k·(a - n0)); n1 = Σz
	Scale    Pass // z = a/n1
	LogScale Pass // z = a - n0 - log n1
	Weights  Pass // a = exp(k·(a - n0))/n1; z = k·a·(z - n2)

	// Here x is (a - n0)·n1.
	Squares    Pass // n1 = Σ(a - n0)²
	Norm       Pass // z = x·u + v
	NormTotals Pass // n2 = Σb·u; n3 = Σb·u·x
	NormBack   Pass // z = (b·u - n2 - x·n3)·n1; v += b·x; w += b

	Bias, ReLU, GELU   Pass // z = f(z + v)
	GELUAndSlope       Pass // likewise, and b = f′(z + v)
	BackReLU, BackGELU Pass // z = z·f′, given in b the result of ReLU or the slope of GELU
}
