package nn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// fromPyTorch returns the tensors that testdata/layers.py wrote under a prefix.
func fromPyTorch(t *testing.T, prefix string) map[string]*tensor.Tensor {
	all, err := tensor.LoadAll("testdata/layers.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]*tensor.Tensor{}
	for full, x := range all {
		if name, ok := strings.CutPrefix(full, prefix+"/"); ok {
			found[name] = x
		}
	}
	if len(found) == 0 {
		t.Fatalf("there is no case %q", prefix)
	}
	return found
}

func alike(t *testing.T, what string, got, want *tensor.Tensor, tolerance float64) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("%s: shape %v, want %v", what, got.Shape(), want.Shape())
	}
	ondevice.Near(t, what, got, tolerance, want.Float64s()...)
}

type operands = []*tensor.Tensor

func layerCases() map[string]func(operands) *tensor.Tensor {
	two := func(f func(a, b *tensor.Tensor) *tensor.Tensor) func(operands) *tensor.Tensor {
		return func(in operands) *tensor.Tensor { return f(in[0], in[1]) }
	}
	cases := map[string]func(operands) *tensor.Tensor{
		"LayerNorm": func(in operands) *tensor.Tensor {
			l := nn.NewLayerNorm(5)
			l.Weight, l.Bias = in[1], in[2]
			return l.Forward(in[0])
		},
		"RMSNorm": func(in operands) *tensor.Tensor {
			l := nn.NewRMSNorm(5)
			l.Weight = in[1]
			return l.Forward(in[0])
		},
		"Embedding": func(in operands) *tensor.Tensor { return (&nn.Embedding{Weight: in[1]}).Forward(in[0]) },
		"Conv2D": func(in operands) *tensor.Tensor {
			l := nn.NewConv2D(4, 6, 3, tensor.Conv{Stride: []int{2}, Padding: []int{1}, Groups: 2})
			l.Weight.Set(in[1].As(tensor.Float32)) // the shapes must agree
			l.Weight, l.Bias = in[1], in[2]
			return l.Forward(in[0])
		},
		"CrossEntropy":        two(nn.CrossEntropy),
		"smoothed and padded": two(nn.CrossEntropyLoss{Smoothing: 0.1, Ignore: []int{-100}}.Of),
		"weighted":            two(nn.CrossEntropyLoss{Weights: tensor.New([]float64{1, 2, 0.5, 3, 0}), Ignore: []int{-100}}.Of),
		"MSE":                 two(nn.MSE),
		"MAE":                 two(nn.MAE),
		"Huber":               func(in operands) *tensor.Tensor { return nn.Huber(in[0], in[1], 2) },
		"BinaryCrossEntropy":  two(nn.BinaryCrossEntropy),
		"KLDivergence":        two(nn.KLDivergence),
	}
	for _, a := range []nn.Activation{nn.ReLU(), nn.GELU(), nn.SiLU(), nn.ELU(), nn.LeakyReLU(0.1), nn.Softplus(), nn.Softmax()} {
		cases[a.Name] = func(in operands) *tensor.Tensor {
			return nn.Sequential{&nn.Linear{Weight: in[1], Bias: in[2]}, a}.Forward(in[0])
		}
	}
	for _, a := range []nn.Activation{
		nn.MaxPool(2, 2), nn.MaxPool(3, 2), nn.MeanPool(2, 2), nn.MeanPool(3, 2),
		nn.MaxPool(4, 1), nn.MaxPool(2, 3), nn.MeanPool(4, 1), nn.MeanPool(2, 3), nn.GlobalMeanPool(), nn.Flatten(),
	} {
		cases[a.Name] = func(in operands) *tensor.Tensor { return a.Forward(in[0]) }
	}
	return cases
}

func TestLayersAndLossesMatchPyTorch(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for name, f := range layerCases() {
			want := fromPyTorch(t, name)
			var in operands
			for x := want["in0"]; x != nil; x = want[fmt.Sprint("in", len(in))] {
				if in = append(in, x); x.DType().IsFloat() {
					x.RequireGrad()
				}
			}
			out := f(in)
			out.BackwardFrom(want["weights"])
			alike(t, name, out, want["out"], 1e-8) // PyTorch's softplus is a straight line beyond 20
			for i, x := range in {
				if x.IsParameter() {
					alike(t, fmt.Sprint(name, "'s gradient ", i), x.Grad(), want[fmt.Sprint("grad", i)], 1e-8)
				}
			}
		}
	})
}

// referenceTransformer returns PyTorch's model, and the symbols and logits that go with it.
func referenceTransformer(t *testing.T) (model *nn.Transformer, symbols, logits *tensor.Tensor) {
	model = nn.NewTransformer(nn.TransformerConfig{Symbols: 7, Length: 6, Width: 8, Heads: 2, Layers: 2})
	values := fromPyTorch(t, "model")
	for name, x := range values {
		values[name] = x.As(tensor.Float32)
	}
	if err := nn.SetParameters(model, values); err != nil {
		t.Fatal(err)
	}
	rest := fromPyTorch(t, "Transformer")
	return model, rest["symbols"], rest["logits"]
}

func TestTransformerMatchesPyTorch(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for d, tolerance := range map[tensor.DType]float64{tensor.Float32: 1e-5, tensor.BFloat16: 5e-2} {
			model, symbols, want := referenceTransformer(t)
			model.DType = d
			logits := model.Forward(symbols.Slice(1, 0, -1))
			loss := nn.CrossEntropy(logits, symbols.Slice(1, 1, 6))
			loss.Backward()
			alike(t, "logits", logits, want, tolerance)
			named := nn.Named(model)
			for name, grad := range fromPyTorch(t, "model gradient") {
				alike(t, name, named[name].Grad(), grad, tolerance)
			}
			if logits.DType() != d || loss.DType() != tensor.Float32 || model.Head.Weight.Grad().DType() != tensor.Float32 {
				t.Errorf("in %v, the logits are %v, the loss %v and a gradient %v", d, logits.DType(), loss.DType(), model.Head.Weight.Grad().DType())
			}
		}
	})
}

func TestGenerateAgreesWithForward(t *testing.T) {
	ondevice.On(t, tensor.CPU, agreesWithForward)
	ondevice.On(t, tensor.CUDA, agreesWithForward)
}

func agreesWithForward(t *testing.T) {
	model, symbols, want := referenceTransformer(t)
	caches := make([]nn.Cache, 2)
	first, second := model.Extend(symbols.Slice(1, 0, 3).Inference(), caches), model.Extend(symbols.Slice(1, 3, 5).Inference(), caches)
	alike(t, "logits from the caches", tensor.Concat(1, first, second), want, 1e-5)

	text := tensor.Concat(1, symbols.Slice(1, 0, 2), model.Generate(symbols.Slice(1, 0, 2), 12, nn.Sampling{}))
	for start, end := 0, 2; end < 14; end++ {
		if end-start > 6 {
			start = end - 3
		}
		alike(t, fmt.Sprint("symbol ", end), text.Index(1, end), model.Forward(text.Slice(1, start, end)).Index(1, -1).ArgMax(1), 0)
	}
	alike(t, "a prompt longer than the model", model.Generate(text.Index(0, 0), 1, nn.Sampling{}),
		model.Generate(text.Index(0, 0).Slice(0, 8, 14), 1, nn.Sampling{}), 0)
}
