package nn

import (
	"fmt"

	"github.com/weft/weft/tensor"
)

// Embedding is a learnt vector for each symbol.
type Embedding struct {
	Weight *tensor.Tensor `nn:"saved"` // [symbols width]
}

// NewEmbedding returns a Float32 layer on the default device, with standard normal weights.
func NewEmbedding(symbols, width int) *Embedding {
	checkSizes("NewEmbedding", symbols, width)
	return &Embedding{Normal(1, symbols, width).RequireGrad()}
}

// Forward maps integers from 0 to symbols-1, of shape […], to [… width]. The gradient has the same bits in every run.
func (e *Embedding) Forward(symbols *tensor.Tensor) *tensor.Tensor {
	return e.Weight.Select(0, symbols.InRange("Embedding", e.Weight.Dim(0)))
}

// Parameters returns Weight.
func (e *Embedding) Parameters() []*tensor.Tensor { return ParametersOf(e) }

func (e *Embedding) String() string {
	return fmt.Sprintf("Embedding(%d, %d)", e.Weight.Dim(0), e.Weight.Dim(1))
}
