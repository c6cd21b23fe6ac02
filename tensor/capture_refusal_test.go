package tensor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

// unreplayable runs a step until it is refused, which must be within so many runs and for the reason given.
func unreplayable(t *testing.T, reason string, runs int, step func(i int, x *T) *T) {
	t.Helper()
	i := 0
	c := tensor.Capture(func(in ...*T) []*T { return []*T{step(i, in[0])} })
	err := tensor.Catch(func() {
		for ; i < runs; i++ {
			c.Run(tensor.Rand(6))
		}
	})
	if !errors.Is(err, tensor.ErrNotReplayable) || !strings.Contains(err.Error(), reason) {
		t.Errorf("after %d runs the error is %v, want one with %q", i, err, reason)
	}
}

func TestWhatAReplayCouldNotDoIsRefusedAtOnce(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		unreplayable(t, "reads a tensor's elements", 1, func(_ int, x *T) *T { return x.Mul(x.Sum().Item()) })
		unreplayable(t, "reads a tensor's elements", 1, func(_ int, x *T) *T { return x.MaskedSelect(x.Gt(0.5)) })
		unreplayable(t, "reads a tensor's elements", 1, func(_ int, x *T) *T { return x.Mul(len(fmt.Sprint(x))) }) // fmt swallows the panic
		unreplayable(t, "sets the random generator", 1, func(_ int, x *T) *T { tensor.Seed(1); return x })
		unreplayable(t, "Set on an argument", 1, func(_ int, x *T) *T { x.Set(x.Neg()); return x })
		unreplayable(t, "kernel or library of your own", 1, func(_ int, x *T) *T { _, _ = x.Lend(tensor.Sim, false); return x })
		near(t, "a read after a refusal", tensor.Ones(2).Sum(), 0, 2)
	})
}

func TestAStepThatChangesIsRefused(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		data, state := tensor.Rand(100).Eval(), tensor.Zeros(6)
		unreplayable(t, "a Go number", 5, func(i int, x *T) *T { return x.Mul(i) })
		unreplayable(t, "Go data", 5, func(i int, x *T) *T { return x.Add(tensor.New([]float32{float32(i)})) })
		unreplayable(t, "another part of one", 5, func(i int, x *T) *T { return x.Add(data.Slice(0, 4*i, 4*i+6)) })
		unreplayable(t, "assigning to a Go variable", 6, func(_ int, x *T) *T { state = state.Add(x).Eval(); return state })
		unreplayable(t, "another Generator", 5, func(_ int, x *T) *T { return x.Add(tensor.Like(x).From(tensor.NewGenerator(1)).Rand(6)) })
		unreplayable(t, "on both", 1, func(_ int, x *T) *T { tensor.On(tensor.CPU).Ones(1).Eval(); return x })
		for _, every := range []int{2, 3, 5, 6, 8, 10, 50, 100} {
			unreplayable(t, "other ops", max(every+1, 7), func(i int, x *T) *T {
				if i%every == 0 {
					return x.Neg()
				}
				return x.Mul(2)
			})
		}
		w := tensor.Rand(6).RequireGrad()
		unreplayable(t, "Detach the value", 2, func(_ int, x *T) *T { state.Set(x.Mul(w)); return x })
	})
}

func TestWhatAStepLeavesInAGoVariableExpires(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		var last *T
		step := tensor.Capture(func(in ...*T) []*T {
			last = in[0].Mul(2)
			return []*T{last}
		})
		var results []*T
		for i := range 16 {
			results = append(results, step.Run(tensor.Full(i))...)
			replayed := i == 3 || i > 4
			if err := tensor.Catch(func() { near(t, "last", last, 0, float64(2*i)) }); (err != nil) != replayed {
				t.Errorf("after run %d, reading it gave %v", i, err)
			}
		}
		near(t, "the results", tensor.Pack(results...), 0, tensor.Arange(16).Mul(2).Float64s()...)
	})
}

func TestABadIndexIsReportedAndNeverFollowed(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		table := tensor.Arange(5).Add(10).Eval()
		step := tensor.Capture(func(in ...*T) []*T { return []*T{table.Select(0, in[0]), in[1].InRange("Mine", 3)} })
		good := tensor.New([]int32{2, 0})
		for i := range 9 { // as written, traced and replayed
			out := step.Run(tensor.New([]int{-5, 4}), good)
			near(t, "the selection", out[0], 0, 10, 14)
			near(t, "the indices", out[1], 0, 2, 0)
			for want, in := range map[string][]*T{
				"Select index 1099511627776": {tensor.New([]int{1, 1 << 40}), good},
				"Select index -6":            {tensor.New([]int{-6, 0}), good},
				"Mine index -1":              {tensor.New([]int{0, 0}), tensor.New([]int32{-1, 0})},
			} {
				err := tensor.Catch(func() { step.Run(in...)[0].Int64s() })
				if op, index, _ := strings.Cut(want, " "); err == nil || !strings.Contains(err.Error(), op) || !strings.Contains(err.Error(), index) {
					t.Fatalf("round %d: the error is %v, want one with %q", i, err, want)
				}
			}
		}
		if tensor.DefaultDevice() != tensor.CPU && step.Replays() == 0 {
			t.Error("nothing was replayed")
		}
	})
}

func TestPackAndUnpack(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, d := range []tensor.DType{tensor.Uint8, tensor.BFloat16, tensor.Float32} {
			var parts, flat, into []*T
			for i := range 60 { // more than one launch takes, of every alignment, with a long one and an empty one
				parts = append(parts, tensor.RandInt(0, 100, 2, i%7+i/59*5000).As(d))
				if i%5 == 0 {
					parts[i] = parts[i].Eval().T()
				}
				flat, into = append(flat, parts[i].Flatten().To(tensor.CPU)), append(into, tensor.Like(parts[i]).Zeros(parts[i].Shape()...))
			}
			packed := tensor.Pack(parts...)
			near(t, "packed", packed, 0, tensor.Concat(0, flat...).Float64s()...)
			packed.Unpack(into...)
			near(t, "unpacked", into[55], 0, parts[55].Float64s()...)
			before := packed.Device().Launches()
			if tensor.Pack(into...); packed.Device().Launches() != before {
				t.Error("packing what was unpacked made a copy")
			}
			if tensor.Catch(func() { packed.Unpack(into[:59]...) }) == nil || tensor.Catch(func() { tensor.Pack(packed, tensor.Arange(2)) }) == nil {
				t.Error("a misfit was taken")
			}
		}
	})
}
