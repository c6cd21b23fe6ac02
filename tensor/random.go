package tensor

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/weft/weft/tensor/internal/graph"
	"github.com/weft/weft/tensor/internal/philox"
)

// Generator is a sequence of random tensors. Element i of its nth draw depends on the seed, n and i alone, so uniforms
// have the same bits on every device and however they are fused, and normals agree to a few units in the last place.
type Generator struct {
	mu          sync.Mutex
	seed, draws uint64
}

// NewGenerator returns a generator for Maker.From, independent of the one that Seed sets.
func NewGenerator(seed int64) *Generator { return &Generator{seed: uint64(seed)} }

// shared serves Rand and Randn. Until Seed is called it differs in every process.
var shared = NewGenerator(rand.Int64())

const reseeds = "sets the random generator; do that outside, between calls"

// Seed restarts the generator behind Rand, Randn and the initial weights of networks.
func Seed(seed int64) {
	Unrepeatable("Seed", reseeds)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.seed, shared.draws = uint64(seed), 0
}

func (g *Generator) next() (stream, seed uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.draws++
	return g.draws - 1, g.seed
}

// From chooses the generator.
func (m Maker) From(g *Generator) Maker {
	m.generator = g
	return m
}

// Rand returns a Float32 tensor of uniform numbers in [0, 1).
func Rand(shape ...int) *Tensor { return Maker{}.Rand(shape...) }

// Randn returns a Float32 tensor of standard normal numbers.
func Randn(shape ...int) *Tensor { return Maker{}.Randn(shape...) }

// Rand is the package's Rand with m's choices.
func (m Maker) Rand(shape ...int) *Tensor {
	t, d := m.draw("Rand", uniform32Op, uniform64Op, shape)
	if bits := map[DType]int{Float16: 11, BFloat16: 8}[d]; bits > 0 {
		scale := math.Ldexp(1, bits)
		t = t.Mul(scale).Floor().Div(scale) // rounding to nearest could give 1
	}
	return t.As(d)
}

// Randn is the package's Randn with m's choices.
func (m Maker) Randn(shape ...int) *Tensor {
	t, d := m.draw("Randn", normal32Op, normal64Op, shape)
	return t.As(d)
}

// draw returns a pending draw in float32 or float64, and the type that was asked for.
func (m Maker) draw(name string, single, double *graph.Op, shape []int) (*Tensor, DType) {
	b, d := m.choose(name, graph.Float32)
	op := single
	switch {
	case d == graph.Float64:
		op = double
	case !d.IsFloat():
		fail(name, "cannot draw %v: choose a float type, then convert with As", d)
	}
	shape = checkShape(name, shape)
	if m.generator == nil {
		m.generator = shared
	}
	stream, seed := m.generator.key(b)
	streams := fresh(stream)
	if m.step != nil {
		streams = value{Node: m.step}.tensor().Add(1).Mul(1 << 32).Add(streams) // each step has a stream of its own
	}
	return fresh(graph.Apply(op, d.Class(), shape, graph.Counting(b, shape), streams.value.Node, seed)), DType(d)
}

var (
	uniform32Op = distribution("uniform32", 4, philox.Uniform32)
	uniform64Op = distribution("uniform64", 2, philox.Uniform64)
	normal32Op  = distribution("normal32", 4, philox.Normal32)
	normal64Op  = distribution("normal64", 2, philox.Normal64)
)

// distribution returns the op of a position, a stream and a seed, given how one counter's words make several numbers.
func distribution[T any](name string, perCounter uint64, numbers func(philox.Words) [4]T) *graph.Op {
	loop := loop3(func(z []T, position, stream, seed []uint64) {
		var made [4]T
		for i, at := range position {
			if i == 0 || at/perCounter != position[i-1]/perCounter {
				made = numbers(philox.Generate(at/perCounter, stream[i], seed[i]))
			}
			z[i] = made[at%perCounter]
		}
	})
	return &graph.Op{Name: name, CUDA: name + "($a, $b, $c)", CPU: graph.Loops{graph.Int64: loop}, Costly: true, Random: true}
}
