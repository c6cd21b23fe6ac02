package nn_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

type tangle struct {
	First, Tied *nn.Linear
	Frozen      *tensor.Tensor
	Heads       map[string]nn.Layer
	Own         secretive
	Teacher     *nn.Linear `nn:"-"`
	Numbers     []float64
	Rival       *nn.Adam
	hidden      []*child
}

func (m *tangle) Parameters() []*tensor.Tensor { return nn.ParametersOf(m) }

type child struct {
	gain  *tensor.Tensor
	owner *tangle
}

func (c *child) Parameters() []*tensor.Tensor { return nn.ParametersOf(c) }

type secretive func() *tensor.Tensor

func (s secretive) Parameters() []*tensor.Tensor { return operands{s()} }

func TestParametersAreNamedByTheirFields(t *testing.T) {
	secret := tensor.Ones(1).RequireGrad()
	m := &tangle{First: nn.NewLinear(2, 3), Frozen: tensor.Ones(1), Own: func() *tensor.Tensor { return secret }, Teacher: nn.NewLinear(1, 1)}
	m.Tied, m.Numbers, m.Rival = &nn.Linear{Weight: m.First.Weight}, []float64{1}, nn.NewAdam(m.Teacher.Parameters(), 1)
	m.Heads = map[string]nn.Layer{"b": nn.Sequential{nn.ReLU(), nn.NewRMSNorm(4)}, "a": nil}
	m.hidden = []*child{{gain: tensor.Ones(1).RequireGrad(), owner: m}, nil}
	want := []string{"First.Bias", "First.Weight", "Heads.b.1.Weight", "Own.#0", "hidden.0.gain"}
	if got := slices.Sorted(maps.Keys(nn.Named(m))); !slices.Equal(got, want) || nn.Count(m) != 15 || len(m.Parameters()) != 5 {
		t.Errorf("names %q, want %q; %d numbers in %d parameters", got, want, nn.Count(m), len(m.Parameters()))
	}
}

func TestOnlyTheFunctionDecidesWhatIsFused(t *testing.T) {
	impostor := nn.Activation{Name: "ReLU", F: (*tensor.Tensor).Neg}
	net := nn.Sequential{&nn.Linear{Weight: tensor.Eye(2)}, impostor}
	ondevice.Near(t, "result", net.Forward(tensor.New([]float32{1, -2})), 0, -1, 2)
	ops := func(y *tensor.Tensor) int { return len(y.Graph()) }
	l, x := nn.NewLinear(2, 2), tensor.Ones(3, 2)
	if fused, direct := ops(nn.Sequential{l, nn.ReLU()}.Forward(x)), ops(x.Linear(l.Weight, l.Bias, tensor.ReLU)); fused != direct {
		t.Errorf("a Sequential records %d steps, and the fused op %d", fused, direct)
	}
}

func TestDropout(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		drop, x := nn.NewDropout(0.25), tensor.Of(tensor.BFloat16).Full(3, 4000).RequireGrad()
		y := drop.Forward(x)
		y.Sum().Backward()
		ondevice.Near(t, "share dropped", y.Eq(0).Mean(), 0.02, 0.25)
		ondevice.Near(t, "kept", y.Max(), 0, 4)
		ondevice.Near(t, "masks that differ", x.Grad().Eq(0).Ne(y.Eq(0)).Sum(), 0, 0)
		if y.DType() != tensor.BFloat16 || drop.Forward(x).Ne(y).Sum().Item() == 0 {
			t.Errorf("the result is %v, or a second draw is the same", y.DType())
		}
		evaluated := nn.Sequential{nn.NewLayerNorm(4000), drop}.Forward(tensor.Randn(4000).Inference())
		ondevice.Near(t, "dropped while evaluating", evaluated.Eq(0).Sum(), 0, 0)
	})
}

func TestOverlappingPoolsShareTies(t *testing.T) {
	x := tensor.Ones(3, 5).RequireGrad()
	nn.MaxPool(3, 2).Forward(x).Sum().Backward()
	ondevice.Near(t, "gradient", x.Grad().Mul(9), 1e-6, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1)
	slope := func(in operands) *tensor.Tensor {
		return tensor.Grad(nn.MaxPool(2, 1).Forward(in[0].RequireGrad()).Pow(3).Sum(), in[0])[0]
	}
	if err := tensor.CheckGrad(slope, tensor.New([]float64{1, 5, 2, 7, 3, 4, 9, 0, 6}, 3, 3)); err != nil {
		t.Error(err)
	}
}

func TestInitialisers(t *testing.T) {
	tensor.Seed(1)
	for name, c := range map[string]struct {
		x        *tensor.Tensor
		variance float64
	}{
		"HeUniform":       {nn.HeUniform(200, 400), 2.0 / 200},
		"HeNormal":        {nn.HeNormal(400, 20, 3, 3), 2.0 / 180},
		"GlorotUniform":   {nn.GlorotUniform(400, 20, 3, 3), 2.0 / (180 + 3600)},
		"GlorotNormal":    {nn.GlorotNormal(200, 400), 2.0 / 600},
		"TruncatedNormal": {nn.TruncatedNormal(3, 80000), 9 * (1 - 4*math.Exp(-2)/math.Sqrt(2*math.Pi)/math.Erf(math.Sqrt2))},
	} {
		ondevice.Near(t, name, c.x.Pow(2).Mean().Div(c.variance), 0.01, 1)
	}
	q := nn.Orthogonal(9, 5)
	alike(t, "QᵀQ", q.T().MatMul(q), tensor.Eye(5), 1e-6)
}

func TestSampling(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		logits := tensor.New([]float32{0.1, 0.5, 0, 0.3, 0.1}).Log().Expand(3000, 5)
		for s, want := range map[nn.Sampling][]float64{
			{}:                          {0, 1, 0, 0, 0},
			{Temperature: 1}:            {0.1, 0.5, 0, 0.3, 0.1},
			{Temperature: 0.5, TopK: 2}: {0, 25.0 / 34, 0, 9.0 / 34, 0},
			{Temperature: 1, TopP: 0.7}: {0, 5.0 / 8, 0, 3.0 / 8, 0},
		} {
			got := s.Choose(logits).Unsqueeze(1).Eq(tensor.Arange(5)).Mean(0)
			ondevice.Near(t, "shares", got, 0.025, want...)
			alike(t, "symbols never chosen", got.Eq(0), tensor.New(want).Eq(0), 0)
		}
	})
}

// The scores are worked by hand from the matrix.
func TestConfusion(t *testing.T) {
	logits := func(predictions ...int) *tensor.Tensor { return tensor.Eye(4).Select(0, tensor.New(predictions)) }
	c := nn.NewConfusion(logits(0, 0, 1), tensor.New([]int{0, 1, 1}))
	c.Add(logits(1, 0, 0), tensor.New([]int32{1, 0, 2}))
	ondevice.Near(t, "matrix", c.Matrix(), 0, 2, 0, 0, 0, 1, 2, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0)
	want := `class  precision  recall     F1  examples
    0      0.500   1.000  0.667         2
    1      1.000   0.667  0.800         3
    2      0.000   0.000  0.000         1
 mean      0.500   0.556  0.489         6
accuracy 0.667`
	if c.String() != want {
		t.Errorf("got\n%v", c)
	}
	scores := tensor.New([][]float64{{3, 2, 1}, {3, 2, 1}, {1, 1, 1}, {math.NaN(), 0, 0}})
	if got := nn.TopKAccuracy(scores, tensor.New([]int{1, 2, 1, 1}), 2); got != 0.5 {
		t.Errorf("top-2 accuracy %v", got)
	}
}

func TestBatchesVisitEachExampleOnceAnEpoch(t *testing.T) {
	var onCPU [][]int64
	ondevice.Each(t, func(t *testing.T) {
		numbers := tensor.Arange(10)
		b := nn.NewBatches(4, 7, numbers, numbers.Unsqueeze(0).Expand(3, 10).T())
		var epochs [][]int64
		for range 2 {
			var order []int64
			for batch := range b.RestOfEpoch {
				alike(t, "the second tensor's examples", batch[1].Index(1, 2), batch[0], 0)
				order = append(order, batch[0].Int64s()...)
				tensor.Rand(1) // other draws must not matter
			}
			ondevice.Near(t, "an epoch", tensor.New(order).Sort(0), 0, numbers.Float64s()...)
			epochs = append(epochs, order)
		}
		if onCPU == nil {
			onCPU = epochs
		}
		if slices.Equal(epochs[0], epochs[1]) || !slices.Equal(epochs[1], onCPU[1]) || b.Taken() != 6 || b.Epoch() != 2 {
			t.Errorf("epochs %v, and on the CPU %v; %d taken", epochs, onCPU, b.Taken())
		}
		whole := nn.NewBatches(4, 7, numbers)
		whole.DropLast = true
		if whole.Next(); whole.Next()[0].Len()+whole.Next()[0].Len() != 8 || whole.PerEpoch() != 2 {
			t.Error("DropLast left a short batch")
		}

		x, y := nn.NewWindows(200, 3, 1, numbers).Next()
		alike(t, "targets", y, x.Index(1, 0).Unsqueeze(1).Add(tensor.Arange(3)).Add(1), 0)
		ondevice.Near(t, "reach", tensor.Stack(0, x.Min(), y.Max()), 0, 0, 9)
	})
}

func TestABadLabelIsReportedByTheNextRead(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for want, f := range map[string]func() *tensor.Tensor{
			"index 3 is outside":  func() *tensor.Tensor { return nn.CrossEntropy(tensor.Zeros(2, 3), tensor.New([]int{1, 3})) },
			"index -1 is outside": func() *tensor.Tensor { return nn.NewEmbedding(3, 2).Forward(tensor.New([]int{-1})) },
		} {
			if err := tensor.Catch(func() { f().Float64s() }); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestBatchesCannotBeFrozenIntoAStep(t *testing.T) {
	batches := nn.NewBatches(1, 1, tensor.Arange(3))
	step := tensor.Capture(func(...*tensor.Tensor) operands { return batches.Next() })
	if err := tensor.Catch(func() { step.Run() }); !errors.Is(err, tensor.ErrNotReplayable) {
		t.Errorf("got %v", err)
	}
}

func TestLayersRefuseMisuse(t *testing.T) {
	model := nn.NewTransformer(nn.TransformerConfig{Symbols: 3, Length: 2, Width: 4, Heads: 1, Layers: 1})
	x := tensor.Zeros(2, 3)
	for want, misuse := range map[string]func(){
		"at least 0 and below 1":       func() { nn.NewDropout(1) },
		"as long as its last axis":     func() { nn.NewLayerNorm(2).Forward(x) },
		"3 groups must divide":         func() { nn.NewConv2D(4, 6, 3, tensor.Conv{Groups: 3}) },
		"a square of 3 does not fit":   func() { nn.MaxPool(3, 3).Forward(x) },
		"one weight for each class":    func() { nn.CrossEntropyLoss{Weights: tensor.Ones(2)}.Of(x, tensor.Arange(2)) },
		"smoothing 2":                  func() { nn.CrossEntropyLoss{Smoothing: 2}.Of(x, tensor.Arange(2)) },
		"the model's Length of 2":      func() { model.Forward(tensor.Arange(3)) },
		"at least one integer":         func() { model.Generate(tensor.Arange(0), 1, nn.Sampling{}) },
		"TopK and TopP would do":       func() { nn.Sampling{TopK: 2}.Choose(x) },
		"must each be at least 1":      func() { nn.NewTransformer(nn.TransformerConfig{}) },
		"number the same examples":     func() { nn.NewBatches(1, 1, x, tensor.Zeros(3)) },
		"too short":                    func() { nn.NewWindows(1, 2, 1, x) },
		"hold a NaN":                   func() { nn.NewConfusion(x.Div(0), tensor.Arange(2)) },
		"give a Linear's [inputs outp": func() { nn.HeNormal(3) },
	} {
		if err := tensor.Catch(misuse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ondevice.Near(t, "the loss when every row is ignored", nn.CrossEntropyLoss{Ignore: []int{0, 1}}.Of(x, tensor.Arange(2)), 0, 0)
}
