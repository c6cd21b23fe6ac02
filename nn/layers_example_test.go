package nn_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/dataset"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

type Residual struct {
	Norm *nn.RMSNorm
	Body nn.Sequential
}

func (r *Residual) Forward(x *tensor.Tensor) *tensor.Tensor {
	return x.Add(r.Body.Forward(r.Norm.Forward(x)))
}
func (r *Residual) Parameters() []*tensor.Tensor { return nn.ParametersOf(r) }

func ExampleNamed() {
	layer := &Residual{nn.NewRMSNorm(4), nn.MLP(4, 8, 4)}
	fmt.Println(slices.Sorted(maps.Keys(nn.Named(layer))), nn.Count(layer))
	// Output: [Body.0.Bias Body.0.Weight Body.2.Bias Body.2.Weight Norm.Weight] 80
}

func ExampleNewConv2D() {
	net := nn.Sequential{nn.NewConv2D(1, 4, 3, tensor.Conv{Same: true}), nn.ReLU(), nn.MaxPool(2, 2), nn.Flatten()}
	fmt.Println(net, net.Forward(tensor.Rand(5, 1, 8, 8)).Shape())
	// Output: Conv2D(1, 4, 3×3) → ReLU → MaxPool(2, 2) → Flatten [5 64]
}

func ExampleDropout() {
	fmt.Println(nn.NewDropout(0.5).Forward(tensor.Ones(4).Inference()).Float32s())
	// Output: [1 1 1 1]
}

func ExampleCast() {
	net := nn.Sequential{nn.Cast(tensor.BFloat16), nn.NewLinear(3, 2)}
	logits := net.Forward(tensor.Rand(5, 3))
	loss := nn.CrossEntropy(logits, tensor.RandInt(0, 2, 5))
	loss.Backward()
	fmt.Println(logits.DType(), loss.DType(), net.Parameters()[0].Grad().DType())
	// Output: bfloat16 float32 float32
}

func ExampleCrossEntropyLoss() {
	padded := nn.CrossEntropyLoss{Ignore: []int{-100}}
	fmt.Printf("%.4f\n", padded.Of(tensor.New([][]float32{{0, 0}, {9, -9}}), tensor.New([]int{1, -100})).Item())
	// Output: 0.6931
}

func ExampleConfusion() {
	scores := nn.NewConfusion(tensor.New([][]float32{{2, 1}, {2, 1}, {0, 3}}), tensor.New([]int{0, 1, 1}))
	fmt.Printf("%v %.2f\n", scores.Matrix().Int64s(), scores.Class(1).F1)
	// Output: [1 0 1 1] 0.67
}

func ExampleCheckpoint() {
	dir, _ := os.MkdirTemp("", "run")
	defer func() { _ = os.RemoveAll(dir) }()
	trainUntil := func(epochs int) error {
		train, _ := dataset.SplitDigits()
		net, batches := nn.MLP(64, 10), nn.NewBatches(500, 1, train.Images, train.Labels)
		opt := nn.NewAdam(net.Parameters(), 0.01)
		run, path := nn.Checkpoint{Model: net, Optimiser: opt, Batches: batches}, filepath.Join(dir, "run.safetensors")
		if err := run.Load(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		fmt.Println("starting at batch", batches.Taken())
		for batches.Epoch() < epochs {
			for batch := range batches.RestOfEpoch {
				nn.CrossEntropy(net.Forward(batch[0]), batch[1]).Backward()
				opt.Step()
			}
			if err := run.Save(path); err != nil {
				return err
			}
		}
		return nil
	}
	if err := errors.Join(trainUntil(2), trainUntil(3)); err != nil {
		log.Print(err)
	}
	// Output:
	// starting at batch 0
	// starting at batch 6
}

func ExampleTransformer() {
	tensor.Seed(1)
	const text = "the quick brown fox. the quick brown fox. the quick brown fox. "
	alphabet := dataset.NewAlphabet(text)
	model := nn.NewTransformer(nn.TransformerConfig{Symbols: len(alphabet), Length: 8, Width: 32, Heads: 2, Layers: 1})
	windows, opt := nn.NewWindows(16, 8, 1, alphabet.Encode(text)), nn.NewAdam(model.Parameters(), 0.01)
	for range 100 {
		x, y := windows.Next()
		nn.CrossEntropy(model.Forward(x), y).Backward()
		opt.Step()
	}
	fmt.Println(alphabet.Decode(model.Generate(alphabet.Encode("qu"), 24, nn.Sampling{})))
	// Output: ick brown fox. the quick
}
