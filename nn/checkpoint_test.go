package nn_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// session is a run with every kind of state: a schedule, a loss scale that moves, dropout and shuffled batches.
type session struct {
	nn.Checkpoint
	next func() operands
	step func(batch ...*tensor.Tensor) operands
}

func newSession(seed int64, hidden, batch int) session {
	tensor.Seed(seed)
	symbols := tensor.Arange(22).Mod(5).Reshape(11, 2)
	net := nn.Sequential{nn.NewEmbedding(5, 4), nn.Cast(tensor.Float16), nn.Flatten(), nn.NewLinear(8, hidden), nn.GELU(),
		nn.NewDropout(0.2), nn.NewLayerNorm(hidden), nn.NewLinear(hidden, 5)}
	opt, scaler := nn.NewAdamW(net.Parameters(), 0.05), nn.NewLossScaler(1<<18)
	opt.Schedule, opt.ClipNorm, scaler.Interval = nn.Cosine(20, 0.1), 1, 3
	batches := nn.NewBatches(batch, seed, symbols, symbols.Index(1, 0))
	return session{nn.Checkpoint{Model: net, Optimiser: opt, Batches: batches, Scaler: scaler}, batches.Next, func(b ...*tensor.Tensor) operands {
		loss := nn.CrossEntropy(net.Forward(b[0]), b[1])
		scaler.Backward(loss)
		scaler.Step(opt)
		return operands{loss}
	}}
}

func (s session) train(steps int) (loss *tensor.Tensor) {
	for range steps {
		loss = s.step(s.next()...)[0]
	}
	return loss
}

// saved returns the bytes of a checkpoint, which are all of its state.
func saved(t *testing.T, c nn.Checkpoint) (path string, contents []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "run.safetensors")
	err := c.Save(path)
	if err == nil {
		contents, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, contents
}

func TestTrainingResumesExactly(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		unbroken := newSession(1, 8, 4)
		var paths []string
		stops := []int{0, 5, 6} // before any step, within an epoch, and at the end of one
		for step := range 10 {
			if slices.Contains(stops, step) {
				path, _ := saved(t, unbroken.Checkpoint)
				paths = append(paths, path)
			}
			unbroken.train(1)
		}
		_, want := saved(t, unbroken.Checkpoint)
		if skipped := unbroken.Scaler.(*nn.LossScaler).Skipped(); skipped == 0 || skipped > 6 {
			t.Errorf("%d steps overflowed; the test needs some that do and some that do not", skipped)
		}
		for i, path := range paths {
			resumed := newSession(2, 8, 4)
			if i != 1 {
				resumed.step = tensor.Capture(resumed.step).Run // a GPU replays it, from before the load or after
			}
			resumed.train(5 * i) // whatever it has learnt is replaced
			if err := resumed.Load(path); err != nil {
				t.Fatal(err)
			}
			resumed.train(10 - stops[i])
			if _, got := saved(t, resumed.Checkpoint); !slices.Equal(got, want) {
				t.Errorf("resumed after %d steps, the run ends differently", stops[i])
			}
		}
	})
}

func TestARunThatWasNeverSeededResumesToo(t *testing.T) {
	tensor.RandomState{}.Restore()
	run := nn.Checkpoint{Batches: nn.NewBatches(1, 1, tensor.Ones(1))}
	path, _ := saved(t, run)
	want := tensor.Rand(4)
	tensor.Seed(5)
	if err := run.Load(path); err != nil {
		t.Fatal(err)
	}
	alike(t, "the next draw", tensor.Rand(4), want, 0)
}

// Version 0.2.0 wrote this file, from newSession(1, 8, 4) after 7 steps on the CPU. It must never be written again.
func TestACheckpointOfVersion1Resumes(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		run := newSession(2, 8, 4)
		if err := run.Load("testdata/checkpoint-1.safetensors"); err != nil {
			t.Fatal(err)
		}
		ondevice.Near(t, "the loss four steps on", run.train(4), 1e-3, 0.6509155)
	})
}

func TestABadCheckpointChangesNothing(t *testing.T) {
	dir, other := t.TempDir(), newSession(1, 8, 4)
	other.train(5)
	good, whole := saved(t, other.Checkpoint)
	edited := func(name, version string, edit func(map[string]*tensor.Tensor)) string {
		tensors, err := tensor.LoadAll(good)
		if err != nil {
			t.Fatal(err)
		}
		edit(tensors)
		path := filepath.Join(dir, name+".safetensors")
		if err := tensor.SaveAll(path, tensors, tensor.Metadata(map[string]string{"weft.checkpoint": version})); err != nil {
			t.Fatal(err)
		}
		return path
	}
	type tensors = map[string]*tensor.Tensor
	cut := filepath.Join(dir, "cut.safetensors")
	if err := os.WriteFile(cut, whole[:len(whole)-1], 0o600); err != nil {
		t.Fatal(err)
	}
	wider, _ := saved(t, newSession(1, 9, 4).Checkpoint)
	larger, _ := saved(t, newSession(1, 8, 3).Checkpoint)
	run := newSession(3, 8, 4)
	run.train(4)
	_, before := saved(t, run.Checkpoint)
	for want, path := range map[string]string{
		"cut.safetensors":                    cut,
		"float32 [9], and is float32 [8]":    wider,
		"size was 3, and is 4":               larger,
		"not a checkpoint":                   edited("plain", "", func(tensors) {}),
		"version 2":                          edited("newer", "2", func(tensors) {}),
		`"3.Bias" is missing`:                edited("short", "1", func(m tensors) { delete(m, "model/3.Bias") }),
		`"9.Bias" is given, and has no plac`: edited("long", "1", func(m tensors) { m["model/9.Bias"] = m["model/3.Bias"] }),
		"a scale of 0":                       edited("scale", "1", func(m tensors) { m["scaler/scale"] = tensor.Zeros() }),
		"it has no optimiser": edited("bare", "1", func(m tensors) {
			maps.DeleteFunc(m, func(name string, _ *tensor.Tensor) bool { return strings.HasPrefix(name, "optimiser/") })
		}),
	} {
		if err := run.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, after := saved(t, run.Checkpoint); !slices.Equal(after, before) {
			t.Fatalf("%s: the run changed", want)
		}
	}
	if err := run.Load(filepath.Join(dir, "none.safetensors")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := run.Save(filepath.Join(dir, "run.pt")); err == nil {
		t.Error("a checkpoint was saved under a misleading name")
	}
}

func TestLossScaler(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		// The gradient, 2^-30, is below the least Float16.
		w := tensor.Zeros(2).RequireGrad()
		loss := func() *tensor.Tensor { return w.As(tensor.Float16).As(tensor.Float32).Sum().Mul(0x1p-30) }
		near(t, "the gradient without a scale", tensor.Grad(loss(), w)[0], 0, 0, 0)
		opt, scaler := nn.NewSGD(operands{w}, 1<<30), nn.NewLossScaler(1<<46)
		scaler.Interval = 2
		var scales []float64
		for range 5 {
			scaler.Backward(loss())
			scaler.Step(opt)
			scales = append(scales, scaler.Scale()/(1<<45))
		}
		near(t, "scales", tensor.New(scales), 0, 1, 1, 2, 1, 1)
		near(t, "weights after three good steps", w, 0, -3, -3)
		if scaler.Skipped() != 2 {
			t.Errorf("%d steps were skipped", scaler.Skipped())
		}
	})
}

// tuned learns only its head, and has each kind of weight that is not learnt.
type tuned struct {
	Body, Head *nn.Linear
	Shifts     operands `nn:"saved"`
}

func (m *tuned) Parameters() operands { return m.Head.Parameters() }

func TestACheckpointKeepsFrozenWeights(t *testing.T) {
	build := func() (*tuned, operands) {
		m := &tuned{nn.NewLinear(2, 3), nn.NewLinear(3, 2), operands{tensor.Randn(2)}}
		m.Head.Weight = m.Head.Weight.Detach()
		return m, operands{m.Body.Weight, m.Head.Weight, m.Shifts[0]}
	}
	before, want := build()
	after, got := build()
	path, _ := saved(t, nn.Checkpoint{Model: before})
	if err := (nn.Checkpoint{Model: after}).Load(path); err != nil {
		t.Fatal(err)
	}
	for i, w := range want {
		if !slices.Equal(got[i].Bytes(), w.Bytes()) {
			t.Errorf("weight %d came back as %v, want %v", i, got[i], w)
		}
	}
	if n := len(nn.Named(after)); n != 1 {
		t.Errorf("the model learns %d tensors, want only the head's bias", n)
	}
}
