package nn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

// checkClasses is checkLabels, and then their values. A metric waits for the device anyway.
func checkClasses(op string, logits, labels *tensor.Tensor) int {
	classes := checkLabels(op, logits, labels)
	if wide := labels.As(tensor.Int64); wide.Lt(0).Or(wide.Ge(classes)).Sum().Item() > 0 {
		fail(op, "labels run from %v to %v, but logits %v have classes 0 to %d", labels.Min().Item(), labels.Max().Item(), logits.Shape(), classes-1)
	}
	return classes
}

// Accuracy returns the fraction of labels whose logit is the greatest. A row with a NaN counts as wrong.
func Accuracy(logits, labels *tensor.Tensor) float64 {
	checkClasses("Accuracy", logits, labels)
	right := logits.ArgMax(-1).Eq(labels).And(logits.IsNaN().Any(-1).Not())
	return right.Sum().Item() / float64(labels.Len())
}

// TopKAccuracy is Accuracy for being among the k greatest. Of equal logits the earlier ranks higher.
func TopKAccuracy(logits, labels *tensor.Tensor, k int) float64 {
	classes := checkClasses("TopKAccuracy", logits, labels)
	checkSizes("TopKAccuracy", k)
	logits, label := logits.Detach(), labels.As(tensor.Int64).Unsqueeze(-1)
	own := logits.Gather(-1, label)
	ahead := logits.Gt(own).Or(logits.Eq(own).And(tensor.On(labels.Device()).Arange(classes).Lt(label)))
	return ahead.Sum(-1).Lt(k).And(logits.IsNaN().Any(-1).Not()).Sum().Item() / float64(labels.Len())
}

// Confusion counts how often each class is taken for each other. The zero Confusion is empty.
type Confusion struct {
	pairs               map[[2]int]int // by label and prediction; a matrix would not do for a language's symbols
	labelled, predicted []int
}

// NewConfusion returns the counts of one batch.
func NewConfusion(logits, labels *tensor.Tensor) *Confusion {
	c := new(Confusion)
	c.Add(logits, labels)
	return c
}

// Add counts another batch, whose predictions are the classes with the greatest logits.
func (c *Confusion) Add(logits, labels *tensor.Tensor) {
	const op = "Confusion"
	classes := checkClasses(op, logits, labels)
	if logits.IsNaN().Any().Item() != 0 {
		fail(op, "the logits hold a NaN, which predicts no class")
	}
	if c.pairs == nil {
		c.pairs, c.labelled, c.predicted = map[[2]int]int{}, make([]int, classes), make([]int, classes)
	}
	if classes != c.Classes() {
		fail(op, "logits %v after a batch of %d classes", logits.Shape(), c.Classes())
	}
	predictions := logits.ArgMax(-1).Int64s()
	for i, label := range labels.Int64s() {
		c.pairs[[2]int{int(label), int(predictions[i])}]++
		c.labelled[label]++
		c.predicted[predictions[i]]++
	}
}

// Classes returns how many classes there are.
func (c *Confusion) Classes() int { return len(c.labelled) }

// Count returns how many examples with a label got a prediction.
func (c *Confusion) Count(label, prediction int) int {
	if min(label, prediction) < 0 || max(label, prediction) >= c.Classes() {
		fail("Confusion", "classes %d and %d: there are %d", label, prediction, c.Classes())
	}
	return c.pairs[[2]int{label, prediction}]
}

// Matrix returns the counts as an Int64 tensor on the CPU, with a row for each label and a column for each prediction.
func (c *Confusion) Matrix() *tensor.Tensor {
	n := c.Classes()
	counts := make([]int64, n*n)
	for pair, count := range c.pairs {
		counts[pair[0]*n+pair[1]] = int64(count)
	}
	return tensor.On(tensor.CPU).New(counts, n, n)
}

// Scores is how well a class is recognised. A fraction of nothing is 0.
type Scores struct {
	Precision float64 // the fraction of its predictions that are right
	Recall    float64 // the fraction of its examples that are found
	F1        float64 // their harmonic mean
	Examples  int
}

func fraction(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Class returns one class's scores.
func (c *Confusion) Class(class int) Scores {
	right := c.Count(class, class)
	predicted, labelled := c.predicted[class], c.labelled[class]
	return Scores{fraction(right, predicted), fraction(right, labelled), fraction(2*right, predicted+labelled), labelled}
}

// met returns the classes that occur as a label or a prediction.
func (c *Confusion) met() (classes []int) {
	for class := range c.labelled {
		if c.labelled[class]+c.predicted[class] > 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

// Macro returns the mean scores of the classes that occur, each counting equally.
func (c *Confusion) Macro() (mean Scores) {
	classes := c.met()
	for _, class := range classes {
		s := c.Class(class)
		mean = Scores{mean.Precision + s.Precision, mean.Recall + s.Recall, mean.F1 + s.F1, mean.Examples + s.Examples}
	}
	n := float64(max(len(classes), 1))
	return Scores{mean.Precision / n, mean.Recall / n, mean.F1 / n, mean.Examples}
}

// Accuracy returns the fraction of all predictions that are right.
func (c *Confusion) Accuracy() float64 {
	right, all := 0, 0
	for class, examples := range c.labelled {
		right, all = right+c.Count(class, class), all+examples
	}
	return fraction(right, all)
}

// String returns a table of the scores.
func (c *Confusion) String() string {
	row := func(name any, s Scores) string {
		return fmt.Sprintf("%5v %10.3f %7.3f %6.3f %9d", name, s.Precision, s.Recall, s.F1, s.Examples)
	}
	rows := []string{"class  precision  recall     F1  examples"}
	for _, class := range c.met() {
		rows = append(rows, row(class, c.Class(class)))
	}
	return strings.Join(slices.Concat(rows, []string{row("mean", c.Macro()), fmt.Sprintf("accuracy %.3f", c.Accuracy())}), "\n")
}
