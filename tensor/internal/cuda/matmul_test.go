package cuda

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/cudakern/inspect"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor/internal/graph"
)

var (
	float32s = []graph.DType{graph.Float32}
	halves   = []graph.DType{graph.Float16, graph.BFloat16}
)

// ladder is a variant of every rung, with the types that it is chosen for.
var ladder = map[variant][]graph.DType{
	portable(naive, 32, 32, 1024, 32, 0):     float32s,
	portable(coalesced, 32, 32, 1024, 32, 0): float32s,
	portable(shared, 32, 32, 1024, 32, 0):    float32s,
	anything:                                 {graph.Float64, graph.Int64},
	portable(pipelined, 64, 64, 128, 16, 0):  {graph.Float32, graph.BFloat16},
	forRagged[0].variant:                     float32s,
	portable(sliced, 32, 16, 256, 16, 0):     {graph.Float32, graph.BFloat16},
	forWmma[0].variant:                       halves,
	portable(mma, 64, 64, 128, 32, 4):        halves,
	portable(mma, 64, 64, 128, 16, 3):        {graph.Float32, graph.Float64},
	onHopper(128, 128, 1, true):              halves,
}

// ragged has every order of the operands, every ending, and each kind of edge. A key is the shares of K.
var ragged = map[int][]productCase{
	1: {
		{batch: 1, m: 136, n: 264, k: 88, bias: true, activation: graph.GELU},
		{batch: 2, m: 131, n: 37, k: 71, a: placing{transposed: true, offset: 1}, b: placing{transposed: true, gap: 1}, widen: true},
		{batch: 1, m: 3, n: 136, k: 8, b: placing{transposed: true}, activation: graph.BackReLU},
		{batch: 1, m: 140, n: 200, k: 24, b: placing{transposed: true}, activation: graph.BackGELU},
		{batch: 1, m: 200, n: 200, k: 136, a: placing{transposed: true}, widen: true, totals: true},
	},
	3: {
		{batch: 3, m: 24, n: 41, k: 200, a: placing{transposed: true, gap: 8}, b: placing{broadcast: true}, bias: true, activation: graph.ReLU},
		{batch: 1, m: 40, n: 72, k: 264, a: placing{transposed: true}, widen: true, totals: true},
	},
}

func (c productCase) run(t *testing.T, b *Backend, v variant) {
	t.Run(fmt.Sprintf("%s-%dx%d/%v", v.rung, v.tileM, v.tileN, c.element), func(t *testing.T) {
		t.Parallel()
		c.check(t, b, v)
	})
}

func TestEveryRungOnRaggedShapes(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		for v, elements := range ladder {
			for splits, cases := range ragged {
				for i, c := range cases {
					c.element, v.splits = elements[i%len(elements)], splits
					if (v.rung != wgmma || b.hopper()) && (c.element.IsFloat() || c.activation != graph.GELU) {
						c.run(t, b, v)
					}
				}
			}
		}
	})
}

// On a card, the shapes are large enough for a persistent block to take several tiles, and go round its ring.
func TestEveryCandidate(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		for element, list := range map[graph.DType][]candidate{
			graph.BFloat16: slices.Concat(forWgmma, forMma), graph.Float32: slices.Concat(forFloat, forTF32, forTF32Wgmma), graph.Float64: slices.Concat(forDouble, forDoubleMma),
		} {
			for _, each := range list {
				c := productCase{batch: 1, m: 264, n: 136, k: 40, element: element, bias: true, activation: graph.ReLU}
				if each.rung == wgmma {
					c.batch, c.m, c.n, c.k, c.a.broadcast = 300, 136, 72, 136, true
				}
				if each.rung != wgmma || b.hopper() {
					c.run(t, b, each.variant)
				}
			}
		}
	})
}

func TestEveryVectorKernel(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		for i, c := range []productCase{
			{batch: 2, m: 300, n: 1, k: 7, element: graph.Float32, bias: true, activation: graph.ReLU},
			{batch: 2, m: 1, n: 5, k: 2501, element: graph.BFloat16, a: placing{offset: 1}, bias: true},
			{batch: 1, m: 1, n: 9, k: 2501, element: graph.Int64, b: placing{transposed: true, gap: 1}},
		} {
			for _, each := range forVector(problem{m: c.m, n: c.n, k: c.k, a: order{alongK: true}, b: order{alongK: c.b.transposed}}) {
				each.splits = 1 + i
				c.run(t, b, each.variant)
			}
		}
	})
}

func TestTheChosenKernelOnRandomShapes(t *testing.T) {
	multiplyOnEach(t, func(t *testing.T, b *Backend) {
		random, most, count := rand.New(rand.NewPCG(1, 2)), 1200, 24
		if b.Device.Properties().Simulated {
			most, count = 150, 8
		}
		size := func() int {
			n := int(math.Pow(float64(most), math.Sqrt(random.Float64())))
			return []int{n, ceil(n, 8) * 8, ceil(n, 8) * 8, 1 + n%3}[random.IntN(4)]
		}
		place := func() placing {
			return placing{transposed: random.IntN(2) == 0, broadcast: random.IntN(3) == 0, offset: []int{0, 0, 8, 1}[random.IntN(4)], gap: random.IntN(2) * 8}
		}
		for i := range count {
			element := []graph.DType{graph.BFloat16, graph.Float32, graph.Float16, graph.Float64}[i%4]
			productCase{batch: 1 + random.IntN(2), m: size(), n: size(), k: size(), element: element, a: place(), b: place()}.run(t, b, variant{})
		}
	})
}

func TestChoices(t *testing.T) {
	h100, a100, t4 := card{90, 132, true}, card{80, 108, false}, card{75, 40, false}
	for _, c := range []struct {
		on      card
		element graph.DType
		m, k, n int
		want    rung
		split   bool
	}{
		{h100, graph.BFloat16, 4096, 4096, 4096, wgmma, false},
		{h100, graph.BFloat16, 384, 16384, 1152, wgmma, true},
		{h100, graph.Float32, 4096, 4096, 4096, pipelined, false},
		{h100, graph.Float32, 256, 256, 256, sliced, false},
		{h100, graph.Float32, 1, 1 << 24, 1, vector, true},
		{h100, graph.Float32, 4096, 4096, 1, vector, false},
		{h100, graph.BFloat16, 1, 8192, 8192, wgmma, false},
		{h100, graph.Float64, 2048, 2048, 2048, mma, false},
		{h100, graph.Float16, 1 << 31, 8, 8, tiled, false},
		{a100, graph.BFloat16, 4096, 4096, 4096, mma, false},
		{card{120, 170, false}, graph.Float16, 4096, 4096, 4096, mma, false},
		{t4, graph.Float16, 4096, 4096, 4096, wmma, false},
		{t4, graph.BFloat16, 4096, 4096, 4096, pipelined, false},
		{t4, graph.Float64, 4096, 4096, 4096, tiled, false},
	} {
		q := problem{batch: 1, m: c.m, n: c.n, k: c.k, element: c.element, result: c.element, a: order{true, true, true, true, true}, b: order{false, true, true, true, true}}
		if got := c.on.choose(q); got.rung != c.want || got.splits > 1 != c.split {
			t.Errorf("%+v: chose %+v", c, got)
		}
	}
}

func compileRung(t *testing.T, r Recipe, target string) []byte {
	t.Helper()
	request, _ := r.Request()
	folders, err := toolkit.Includes()
	need.Tool(t, err)
	for _, folder := range folders {
		request.Options = append(request.Options, "-I"+folder)
	}
	request.Target = target
	compiled, err := nvrtc.Compile(request)
	if err != nil {
		t.Fatalf("%v for %s: %v", r, target, err)
	}
	return compiled.Image
}

func planFor(v variant, element graph.DType) *plan {
	return v.plan(problem{batch: 1, m: 512, n: 512, k: 512, element: element, result: element, a: order{true, true, true, true, true}, b: order{false, true, true, true, true}})
}

func TestPortableKernelsCompileForEveryCard(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles each kernel many times")
	}
	_, err := nvrtc.Version()
	need.Tool(t, err)
	for capability, sharedKiB := range map[int]int{70: 96, 75: 64, 80: 163, 86: 99, 89: 99, 90: 227, 100: 227, 120: 99} {
		target := fmt.Sprint("sm_", capability)
		t.Run(target, func(t *testing.T) {
			if err := nvrtc.Supports(target); err != nil {
				t.Skip(err) // CUDA 13 has dropped sm_70
			}
			t.Parallel()
			split := anything
			split.splits = 2
			compileRung(t, planFor(split, graph.BFloat16).finish, target)
			compileRung(t, Recipe{Name: "matmul_vector", Element: graph.BFloat16}, target)
			compileRung(t, Recipe{Name: "matmul_pad", Element: graph.Float16}, target)
			for v, elements := range ladder {
				if v.rung != wgmma && (v.rung != mma || capability >= 80) {
					compileRung(t, planFor(v, elements[0]).main, target)
				}
			}
			for _, element := range []graph.DType{graph.Float16, graph.BFloat16, graph.Float32, graph.Float64} {
				for _, each := range (card{capability: capability}).candidates(problem{element: element, tf32: true}) {
					if bytes := each.sharedBytes(problem{element: element}); bytes > sharedKiB<<10 {
						t.Errorf("%+v needs %d bytes of shared memory for %v", each, bytes, element)
					}
				}
			}
		})
	}
}

func TestMachineCodeUsesTheTensorCores(t *testing.T) {
	_, err := toolkit.Program("nvdisasm")
	need.Tool(t, err)
	if testing.Short() {
		t.Skip("it compiles and disassembles")
	}
	for _, c := range []struct {
		variant
		element        graph.DType
		target, opcode string
	}{
		{forWmma[0].variant, graph.Float16, "sm_75", "HMMA"},
		{forMma[0].variant, graph.BFloat16, "sm_80", "HMMA.BF16"},
		{forMma[1].variant, graph.Float16, "sm_120", "HMMA"},
		{forTF32[1].variant, graph.Float32, "sm_90", "HMMA.TF32"},
		{forDoubleMma[1].variant, graph.Float64, "sm_80", "DMMA"},
		{forWgmma[0].variant, graph.BFloat16, "sm_90a", "HGMMA.BF16"},
		{forWgmma[1].variant, graph.Float16, "sm_90a", "HGMMA"},
		{forTF32Wgmma[1].variant, graph.Float32, "sm_90a", "HGMMA.TF32"},
		{forFloat[0].variant, graph.Float32, "sm_90", "FFMA"},
	} {
		r := planFor(c.variant, c.element).main
		code := inspect.Code{Arch: c.target, Cubin: compileRung(t, r, c.target), PTX: string(compileRung(t, r, "compute"+c.target[2:]))}
		reports, err := code.Reports(inspect.Launch{})
		if err != nil {
			t.Fatal(err)
		}
		sass := reports[0].SASS
		if sass.Count(c.opcode) == 0 || c.opcode == "FFMA" && sass.Count("*MMA") > 0 || reports[0].Resources.Stack > 0 {
			t.Errorf("%+v: %v, and a stack of %d bytes", c, sass.Mix(), reports[0].Resources.Stack)
		}
	}
}
