package nn_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensor"
)

// matchPyTorch runs a case of testdata/attention.py with its parameters, and compares the result and every gradient.
func matchPyTorch(t *testing.T, name string, parameters map[string]*tensor.Tensor, forward func(x *tensor.Tensor) (y, loss *tensor.Tensor)) {
	t.Helper()
	all, err := tensor.LoadAll("testdata/attention.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	parameters["x"] = all[name+"/x"].RequireGrad()
	for key, p := range parameters {
		p.Set(all[name+"/"+key])
		p.ZeroGrad()
	}
	y, loss := forward(parameters["x"])
	near(t, name, y, 1e-5, all[name+"/y"].Float64s()...)
	total := y.Mul(all[name+"/g"]).Sum()
	if loss != nil {
		near(t, name+"'s loss", loss, 1e-5, all[name+"/loss"].Item())
		total = total.Add(loss)
	}
	total.Backward()
	for key, p := range parameters {
		grad := p.Grad()
		if grad == nil { // of an expert that no token chose
			grad = tensor.Like(p).Zeros(p.Shape()...)
		}
		near(t, name+"'s gradient of "+key, grad, 1e-5, all[name+"/d"+key].Float64s()...)
	}
}

// cached is a layer that can generate.
type cached interface {
	nn.Layer
	Extend(x *tensor.Tensor, cache *nn.Cache) *tensor.Tensor
}

// inPieces gives a layer so many positions at a time.
func inPieces(l cached, x *tensor.Tensor, cache *nn.Cache, lengths ...int) *tensor.Tensor {
	pieces := x.Split(-2, lengths...)
	for i, piece := range pieces {
		pieces[i] = l.Extend(piece, cache)
	}
	return tensor.Concat(-2, pieces...)
}

func TestAttentionMatchesPyTorch(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		k, v := tensor.Zeros(2, 2, 7, 2).RequireGrad(), tensor.Zeros(2, 2, 7, 3).RequireGrad()
		matchPyTorch(t, "op", map[string]*tensor.Tensor{"k": k, "v": v}, func(q *tensor.Tensor) (_, _ *tensor.Tensor) {
			return q.Attention(k, v, tensor.Attend{Causal: true, Scale: 0.3}), nil
		})
		for name, l := range map[string]cached{
			"plain":   nn.NewSelfAttention(8, 4, nn.Heads{}),
			"grouped": nn.NewSelfAttention(8, 4, nn.Heads{Causal: true, Groups: 2}),
			"latent":  nn.NewLatentAttention(8, 4, 3),
		} {
			matchPyTorch(t, name, nn.Named(l), func(x *tensor.Tensor) (_, _ *tensor.Tensor) { return l.Forward(x), nil })
			if name != "plain" && tensor.DefaultDevice() != tensor.Sim { // there, compiling would take long and show nothing new
				matchPyTorch(t, name, nn.Named(l), func(x *tensor.Tensor) (_, _ *tensor.Tensor) {
					return inPieces(l, x, new(nn.Cache), 2, 1, 2), nil
				})
			}
		}
	})
}

func TestGeneratingMatchesForward(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for l, numbers := range map[cached]int{
			nn.NewSelfAttention(32, 4, nn.Heads{Causal: true, Groups: 2}): 2 * 2 * 8,
			nn.NewLatentAttention(32, 4, 16):                              16,
			nn.NewLatentAttention(32, 2, 16):                              16,
		} {
			for d, tolerance := range map[tensor.DType]float64{tensor.Float32: 1e-5, tensor.BFloat16: 0.04} {
				x, cache := tensor.Randn(2, 9, 32).As(d).Inference(), new(nn.Cache)
				got := inPieces(l, x, cache, 5, 1, 1, 2)
				near(t, "generated", got, tolerance, l.Forward(x).Float64s()...)
				if held := cache.Held(); cache.Len() != 9 || held.Len() != 2*9*numbers || held.DType() != d || got.DType() != d {
					t.Errorf("%v in %v gave %v and caches %v of shape %v", l, d, got.DType(), held.DType(), held.Shape())
				}
			}
		}
	})
}

// A cache's length changes with every token, which a replay could not follow.
func TestACacheIsNotFrozenIntoAReplay(t *testing.T) {
	ondevice.GPUs(t, func(t *testing.T) {
		l, x := nn.NewSelfAttention(8, 2, nn.Heads{Causal: true}), tensor.Randn(1, 8, 8).Inference()
		var cache nn.Cache
		var tokens []*tensor.Tensor
		step := tensor.Capture(func(in ...*tensor.Tensor) []*tensor.Tensor {
			return []*tensor.Tensor{l.Extend(in[0].Inference(), &cache)}
		})
		for i := range 8 {
			tokens = append(tokens, step.Run(x.Slice(1, i, i+1))...)
		}
		near(t, "generated", tensor.Concat(1, tokens...), 1e-5, l.Forward(x).Float64s()...)

		total := tensor.Capture(func(...*tensor.Tensor) []*tensor.Tensor { return []*tensor.Tensor{cache.Held().Sum()} })
		for range 5 {
			total.Run()
		}
		want := cache.Append(cache.Held()).Sum()
		near(t, "grown between replays", total.Run()[0], 1e-5, want.Item())
	})
}

func TestCacheSeldomCopies(t *testing.T) {
	var cache nn.Cache
	held, copies := cache.Append(tensor.Zeros(2, 1, 3)), 0
	for i := 1; i < 1000; i++ {
		next := cache.Append(tensor.Full(float32(i), 2, 1, 3))
		if !next.SharesStorage(held) {
			copies++
		}
		held = next
	}
	if copies > 17 {
		t.Errorf("1000 tokens took %d copies", copies)
	}
	fork := cache.Prefix(998)
	near(t, "the fork", fork.Append(tensor.Full(float32(-1), 2, 1, 3)).Index(0, 1).Index(1, 2).Slice(0, 997, 999), 0, 997, -1)
	near(t, "the original", cache.Held().Index(0, 1).Index(1, 2), 0, tensor.Arange(1000).Float64s()...)
}

func TestAttentionLayersRefuseMisuse(t *testing.T) {
	l := nn.NewSelfAttention(8, 2, nn.Heads{})
	for want, misuse := range map[string]func(){
		"must divide the width": func() { nn.NewSelfAttention(8, 3, nn.Heads{}) },
		"share 3 groups":        func() { nn.NewSelfAttention(8, 4, nn.Heads{Groups: 3}) },
		"latent has size 0":     func() { nn.NewLatentAttention(8, 2, 0) },
		"[… length width]":      func() { l.Forward(tensor.Zeros(8)) },
		"new(nn.Cache)":         func() { l.Extend(tensor.Zeros(1, 8), nil) },
		"that holds 0":          func() { new(nn.Cache).Prefix(1) },
		"cannot choose 2 of 1":  func() { nn.NewExperts(8, 2, l) },
		"it must be [… 8]":      func() { nn.NewExperts(8, 1, l).Forward(tensor.Zeros(2, 4)) },
		"another batch": func() {
			cache := new(nn.Cache)
			l.Extend(tensor.Zeros(2, 1, 8), cache)
			l.Extend(tensor.Zeros(3, 1, 8), cache)
		},
	} {
		if err := tensor.Catch(misuse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCopiesOfACacheGoTheirOwnWays(t *testing.T) {
	var first nn.Cache
	first.Append(tensor.Full(1, 1, 1, 1))
	second := first
	first.Append(tensor.Full(2, 1, 1, 1))
	second.Append(tensor.Full(3, 1, 1, 1))
	if a, b := first.Held().Int64s(), second.Held().Int64s(); !slices.Equal(a, []int64{1, 2}) || !slices.Equal(b, []int64{1, 3}) {
		t.Errorf("the caches hold %v and %v, want [1 2] and [1 3]", a, b)
	}
}
