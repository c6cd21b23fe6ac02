package nn

import (
	"slices"

	"github.com/weft/weft/tensor"
)

// Every loss is a mean, and that of 16-bit operands is computed and returned in Float32.

// CrossEntropy returns the mean of -log(Softmax(logits)[label]). logits is [… classes], of raw scores, and labels is
// […], of integers from 0 to classes-1. CrossEntropyLoss has the variations.
func CrossEntropy(logits, labels *tensor.Tensor) *tensor.Tensor {
	return logits.CrossEntropy(labels, nil, 0)
}

// CrossEntropyLoss is CrossEntropy with settings.
type CrossEntropyLoss struct {
	Smoothing float64        // from 0 to 1: how much of each target is spread evenly over all classes
	Ignore    []int          // labels, such as padding or -100, whose rows are left out of the mean
	Weights   *tensor.Tensor // [classes]: how much a row with each label counts in the mean
}

// Of returns the loss. If no row counts, it is 0.
func (c CrossEntropyLoss) Of(logits, labels *tensor.Tensor) *tensor.Tensor {
	if len(c.Ignore) == 0 && c.Weights == nil {
		return logits.CrossEntropy(labels, nil, c.Smoothing)
	}
	classes := checkLabels("CrossEntropy", logits, labels)
	labels = labels.As(tensor.Int64)
	counts := tensor.Like(labels).Of(tensor.Bool).Ones(labels.Shape()...)
	for _, label := range c.Ignore {
		counts = counts.And(labels.Ne(label))
	}
	labels = tensor.Where(counts, labels, 0)
	shares := counts.As(widened(logits).DType())
	if c.Weights != nil {
		if !slices.Equal(c.Weights.Shape(), []int{classes}) {
			fail("CrossEntropy", "logits %v and Weights %v: give one weight for each class", logits.Shape(), c.Weights.Shape())
		}
		shares = shares.Mul(c.Weights.Select(0, labels.InRange("CrossEntropy", classes)))
	}
	total := shares.Sum()
	return logits.CrossEntropy(labels, shares.Div(tensor.Where(total.Eq(0), 1, total)), c.Smoothing)
}

// checkLabels returns the number of classes.
func checkLabels(op string, logits, labels *tensor.Tensor) int {
	shape := logits.Shape()
	switch {
	case len(shape) == 0 || !slices.Equal(shape[:len(shape)-1], labels.Shape()):
		fail(op, "logits %v and labels %v: the labels' shape must be that of the logits without its last axis", shape, labels.Shape())
	case labels.DType().IsFloat():
		fail(op, "the labels are %v; they must be integers: convert them with As(tensor.Int64)", labels.DType())
	case labels.Device() != logits.Device():
		fail(op, "the logits are on %v and the labels on %v; move one with To", logits.Device(), labels.Device())
	}
	return shape[len(shape)-1]
}

// pair returns a loss's operands as floats of at least 32 bits. The shapes must be equal: broadcasting [n 1] against
// [n] is the classic way to minimise the wrong thing.
func pair(op string, prediction, target *tensor.Tensor) (p, t *tensor.Tensor) {
	if !slices.Equal(prediction.Shape(), target.Shape()) {
		fail(op, "shapes %v and %v differ; Reshape one", prediction.Shape(), target.Shape())
	}
	return widened(prediction), widened(target)
}

// MSE returns the mean squared difference. The shapes must be equal, here and in the losses below.
func MSE(prediction, target *tensor.Tensor) *tensor.Tensor {
	p, t := pair("MSE", prediction, target)
	return p.Sub(t).Pow(2).Mean()
}

// MAE returns the mean absolute difference.
func MAE(prediction, target *tensor.Tensor) *tensor.Tensor {
	p, t := pair("MAE", prediction, target)
	return p.Sub(t).Abs().Mean()
}

// Huber returns the mean of half the squared difference, continued as a straight line beyond delta so that outliers
// pull no harder than that.
func Huber(prediction, target *tensor.Tensor, delta float64) *tensor.Tensor {
	if !(delta > 0) {
		fail("Huber", "delta is %v; it must be above 0", delta)
	}
	p, t := pair("Huber", prediction, target)
	miss := p.Sub(t)
	return tensor.Where(miss.Abs().Le(delta), miss.Mul(miss).Mul(0.5), miss.Abs().Sub(delta/2).Mul(delta)).Mean()
}

// BinaryCrossEntropy returns the mean cross-entropy of Sigmoid(logits) against targets from 0 to 1, which may be bools.
// It takes raw scores, and is accurate however large they are.
func BinaryCrossEntropy(logits, targets *tensor.Tensor) *tensor.Tensor {
	x, t := pair("BinaryCrossEntropy", logits, targets)
	return x.Neg().Softplus().Mul(t).Add(x.Softplus().Mul(t.Neg().Add(1))).Mean()
}

// KLDivergence returns the mean over rows of Σ p·log(p/q), where p is a row of probabilities along the last axis and q
// is Softmax(logits). It is the loss for soft targets, such as another network's.
func KLDivergence(logits, probabilities *tensor.Tensor) *tensor.Tensor {
	x, p := pair("KLDivergence", logits, probabilities)
	possible := p.Ne(0) // 0·log 0 counts as 0
	return p.Mul(tensor.Where(possible, p, 1).Log().Sub(tensor.Where(possible, x.LogSoftmax(-1), 0))).Sum(-1).Mean()
}
