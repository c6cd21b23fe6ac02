package dataset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/tensor"
)

// Alphabet numbers characters: symbol i stands for element i.
type Alphabet []rune

// NewAlphabet returns the characters of a text, in order of their code points.
func NewAlphabet(text string) Alphabet {
	seen := map[rune]bool{}
	for _, r := range text {
		seen[r] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// Encode returns a text's symbols as an Int64 vector on the default device. A character that the alphabet lacks panics
// with a *tensor.Error.
func (a Alphabet) Encode(text string) *tensor.Tensor {
	numbers := make(map[rune]int64, len(a))
	for i, r := range a {
		numbers[r] = int64(i)
	}
	symbols := make([]int64, 0, len(text))
	for at, r := range text {
		n, ok := numbers[r]
		if !ok {
			panic(&tensor.Error{Op: "Encode", Err: fmt.Errorf("%q, at byte %d, is not in the alphabet", r, at)})
		}
		symbols = append(symbols, n)
	}
	return tensor.New(symbols)
}

// Decode returns the text of some symbols, in row-major order.
func (a Alphabet) Decode(symbols *tensor.Tensor) string {
	text := make([]rune, symbols.Len())
	for i, n := range symbols.Int64s() {
		if n < 0 || n >= int64(len(a)) {
			panic(&tensor.Error{Op: "Decode", Err: fmt.Errorf("symbol %d is not in an alphabet of %d", n, len(a))})
		}
		text[i] = a[n]
	}
	return string(text)
}
