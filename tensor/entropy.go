package tensor

import (
	"slices"

	"github.com/weft/weft/autograd"
	"github.com/weft/weft/tensor/internal/graph"
)

// CrossEntropy returns the sum over rows of share · -Log(Softmax(t)[label]). t is [… classes], of raw scores, labels is
// […], of integers from 0 to classes-1, and shares is […] too, or nil for the mean. A row whose share is 0 adds nothing,
// whatever its scores. smoothing, from 0 to 1, moves that much of each target from the label to all classes evenly. The
// loss of 16-bit scores is Float32.
//
// Package nn has the usual forms of it.
func (t *Tensor) CrossEntropy(labels, shares *Tensor, smoothing float64) *Tensor {
	const op = "CrossEntropy"
	x, y := t.capture(op), labels.capture(op)
	last := len(x.Shape) - 1
	sameDevice(op, x.Node, y.Node)
	switch {
	case last < 0 || !slices.Equal(x.Shape[:last], y.Shape):
		fail(op, "logits %v and labels %v: the labels' shape must be that of the logits without its last axis", x.Shape, y.Shape)
	case y.DType.IsFloat():
		fail(op, "the labels are %v; they must be integers: convert them with As(tensor.Int64)", y.DType)
	case !(smoothing >= 0 && smoothing <= 1):
		fail(op, "smoothing %v is not from 0 to 1", smoothing)
	}
	x = x.cast(floatType(x.DType))
	x.mode |= y.mode
	e := entropy{labels: y.cast(graph.Int64), smoothing: smoothing}
	if shares != nil {
		if e.shares = shares.capture(op).cast(x.DType.Class()); !slices.Equal(e.shares.Shape, y.Shape) {
			fail(op, "labels %v and shares %v: their shapes must be equal", y.Shape, e.shares.Shape)
		}
		sameDevice(op, x.Node, e.shares.Node)
	}
	if !graph.HasEntropy(x.Node) || e.shares.history != nil {
		e.labels = e.labels.tensor().InRange(op, x.Shape[last]).value
		return e.composed(x.widen().tensor())
	}
	if deviceOf(x.Backend) != CUDA { // a card is not waited for: its kernel reports a bad label
		e.labels.tensor().InRange(op, x.Shape[last])
	}
	return e.fused(x)
}

type entropy struct {
	labels, shares value
	smoothing      float64
}

func (e entropy) isLabel(classes int) *Tensor {
	return fresh(graph.Counting(e.labels.Backend, []int{classes})).Eq(e.labels.tensor().Unsqueeze(-1))
}

// weigh multiplies each row of x by its share.
func (e entropy) weigh(x *Tensor) *Tensor {
	if e.shares.Node == nil {
		return x.Div(e.labels.Len())
	}
	shares := e.shares.tensor().Unsqueeze(-1)
	return Where(shares.Ne(0).Or(x.IsFinite()), x, 0).Mul(shares)
}

// composed is the definition.
func (e entropy) composed(x *Tensor) *Tensor {
	classes := x.Dim(-1)
	if e.shares.Node != nil {
		x = Where(e.shares.tensor().Unsqueeze(-1).Ne(0).Or(x.IsFinite()), x, 0) // or a NaN would reach the gradient
	}
	logs := x.LogSoftmax(-1)
	terms := Where(e.isLabel(classes), logs, 0) // selecting, unlike multiplying by 0 and 1, is not spoilt by -Inf
	if e.smoothing > 0 {
		terms = terms.Mul(1 - e.smoothing).Add(logs.Mul(e.smoothing / float64(classes)))
	}
	if e.shares.Node == nil {
		return terms.Sum(-1).Mean().Neg()
	}
	return terms.Sum(-1).Mul(e.shares.tensor()).Sum().Neg()
}

// gradient is that of the loss in x, in ops that can be differentiated again.
func (e entropy) gradient(x *Tensor) *Tensor {
	classes := x.Dim(-1)
	target := e.isLabel(classes).As(x.DType()).Mul(1 - e.smoothing).Add(e.smoothing / float64(classes))
	return e.weigh(x.Softmax(-1).Sub(target))
}

// fused computes the gradient along with the loss, since the loss is nearly always what Backward is called on. If it is
// scaled first, the kernel runs again: scaling a stored gradient would cost as much, and in Float16 come too late.
func (e entropy) fused(x value) *Tensor {
	const op = "CrossEntropy"
	job := graph.Entropy{Smoothing: e.smoothing, Logits: x.Node, Labels: e.labels.Node, Shares: e.shares.Node}
	partials, ready, err := job.Run(true, x.history != nil && x.mode&inference == 0 && x.DType != graph.Float16)
	check(op, err)
	total := value{Node: graph.Reduce(&addOp.Op, partials, []int{1})}.reshape(nil)
	return record(op, total.Node, []value{x}, keepOperands, func(s autograd.Step[*Tensor]) []*Tensor {
		g, logits := s.Grad.capture(op), s.In[0].capture(op)
		switch {
		case s.Recording:
			return []*Tensor{e.gradient(logits.widen().tensor()).Mul(s.Grad).As(DType(logits.DType))}
		case ready != nil && graph.IsOne(g.Node):
			return []*Tensor{value{Node: ready}.tensor()}
		}
		scaled := job
		scaled.Scale = g.Node
		_, grad, err := scaled.Run(false, true)
		check(op, err)
		return []*Tensor{value{Node: grad}.tensor()}
	}).tensor()
}
