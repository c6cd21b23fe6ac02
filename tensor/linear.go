package tensor

// Activation is a function that Linear applies to each element of its result.
type Activation uint8

// The activations.
const (
	NoActivation Activation = iota
	ReLU
	GELU // x·NormCDF(x)
)

// Linear returns activation(t·weight + bias).
func (t *Tensor) Linear(weight, bias *Tensor, activation Activation) *Tensor {
	y := t.MatMul(weight.As(t.DType()))
	if bias != nil {
		y = y.Add(bias)
	}
	switch activation {
	case ReLU:
		y = y.ReLU()
	case GELU:
		y = y.GELU()
	}
	return y.As(t.DType())
}

// GELU returns t·NormCDF(t), a smooth ReLU.
func (t *Tensor) GELU() *Tensor {
	v := t.capture("GELU")
	d := floatType(v.DType)
	x := v.cast(d.Class()).tensor()
	return x.Mul(x.NormCDF()).As(DType(d))
}
