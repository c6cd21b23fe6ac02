package bench

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/bench/internal/optable"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// notOps are the methods that compute nothing, or only what a timed one does.
const notOps = `AllowTF32 Backward BackwardFrom Bools Bytes CheckNaN DType Device Dim Eval Format Grad Graph Inference Int64s IsContiguous
IsInference IsParameter InRange SelfAttention Unpack Kernel Len Lend Pointer Preview Rank RequireGrad RequiresGrad Save Set Shape SharesStorage Strides String To ZeroGrad`

func TestEveryOpIsInTheWideBenchmark(t *testing.T) {
	var all string
	for _, op := range optable.All() {
		if all += op.Go; compiledOps[op.Go] == nil {
			t.Errorf("%s is not compiled: run go generate", op.Name)
		}
	}
	for method := range reflect.TypeFor[*tensor.Tensor]().Methods() {
		if !strings.Contains(all, "."+method.Name+"(") && !slices.Contains(strings.Fields(notOps), method.Name) {
			t.Errorf("%s is not in ops.txt", method.Name)
		}
	}
}

func TestEveryOpAndGradientAgreesWithPyTorch(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Python")
	}
	wide := Wide{Sizes: []string{tiny}, PyTorch: &Library{Name: PyTorch, Python: need.Python(t, "torch")}}
	cases, _, err := wide.Run(t.Context())
	if err != nil || len(cases) < 3*len(optable.All()) {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	if _, rows := Summary(cases); len(rows) == 0 {
		t.Error("there is no summary")
	}
}

func TestADigestTellsWrongResultsApart(t *testing.T) {
	x := tensor.On(tensor.DefaultDevice()).From(tensor.NewGenerator(1)).Rand(30, 40).Eval()
	if !digestOf(x.As(tensor.BFloat16)).agrees(digestOf(x)) {
		t.Error("rounding counts as wrong")
	}
	for name, wrong := range map[string]*tensor.Tensor{"transposed": x.T(), "scaled": x.Mul(1.01), "NaN": x.Add(math.NaN()), "short": x.Slice(0, 0, 29)} {
		if digestOf(wrong).agrees(digestOf(x)) {
			t.Errorf("a %s result passes", name)
		}
	}
}

func TestTheSummaryIsAGeometricMean(t *testing.T) {
	small := Size{Name: tiny}
	_, rows := Summary([]*Case{{Size: small, Time: 1, Eager: 36}, {Size: small, Time: 4, Eager: 1}})
	if want := []string{"2", "3.00", "1"}; !slices.Equal(rows[0][1:], want) {
		t.Errorf("got %q, want %q", rows[0], want)
	}
}

// A rehearsal takes other paths than the backend's own, and must not see a change where there is none.
func TestEveryOpIsReplayedOrRefusedAtOnce(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		size := sizesOn(tensor.DefaultDevice())[0]
		in, replayed := size.draw(), 0
		for _, c := range (Wide{}).cases(size) {
			if c.Layout != contiguous || c.Op.Has('h') {
				continue
			}
			work, done := c.work(in), 0
			step := tensor.Capture(func(...*tensor.Tensor) []*tensor.Tensor { return []*tensor.Tensor{work()} })
			err := tensor.Catch(func() {
				var got *tensor.Tensor
				for ; done < 7; done++ {
					tensor.Seed(1)
					got = step.Run()[0]
				}
				// Empty's elements are whatever was in memory.
				if tensor.Seed(1); !slices.Equal(got.Bytes(), work().Bytes()) && c.Op.Name != "Empty" {
					t.Errorf("%v: a replay gives other bits", c)
				}
			})
			if replayed += min(step.Replays(), 1); err != nil && (done > 0 || !errors.Is(err, tensor.ErrNotReplayable)) {
				t.Errorf("%v, after %d runs: %v", c, done, err)
			}
		}
		if t.Log(replayed, "were replayed"); replayed < len(optable.All()) {
			t.Errorf("only %d cases were replayed", replayed)
		}
	})
}
