package cuda

import (
	"bytes"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"unsafe"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/sim"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

var (
	simulatorForProducts = sync.OnceValues(func() (*Backend, error) { return New(sim.New()) })
	cardForProducts      = sync.OnceValues(func() (*Backend, error) {
		device, err := driver.Open()
		if err != nil {
			return nil, err
		}
		return New(device)
	})
)

func multiplyOnEach(t *testing.T, body func(t *testing.T, b *Backend)) {
	t.Run("sim", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it compiles each kernel")
		}
		b, err := simulatorForProducts()
		need.Tool(t, err)
		body(t, b)
	})
	t.Run("cuda", func(t *testing.T) {
		b, err := cardForProducts()
		need.Card(t, err)
		body(t, b)
	})
}

// placing is how a test lays out an operand.
type placing struct {
	transposed, broadcast bool
	offset, gap           int // elements before the first, and after each row in memory
}

// productCase is one product, and how its operands lie.
type productCase struct {
	batch, m, n, k      int
	element             graph.DType
	a, b                placing
	widen, bias, totals bool
	activation          graph.Activation
}

// randomMatrices uploads a batch of matrices, with NaN in every gap, and returns their elements in row-major order.
func randomMatrices(t *testing.T, b *Backend, d graph.DType, batch, rows, columns int, how placing) (graph.Layout, []float64) {
	t.Helper()
	l := graph.Layout{Offset: how.offset, Strides: []int{rows * (columns + how.gap), columns + how.gap, 1}}
	if how.transposed {
		l.Strides = []int{columns * (rows + how.gap), 1, rows + how.gap}
	}
	if how.broadcast {
		l.Strides[0] = 0
	}
	at := func(i int) int {
		return l.Offset + i/(rows*columns)*l.Strides[0] + i/columns%rows*l.Strides[1] + i%columns*l.Strides[2]
	}
	values := make([]float64, batch*rows*columns)
	memory := make([]float64, at(len(values)-1)+1)
	for i := range memory {
		memory[i] = math.NaN()
	}
	random := rand.New(rand.NewPCG(uint64(rows), uint64(columns+how.offset)))
	for i := range values {
		memory[at(i)] = 4*random.Float64() - 2
	}
	stored := make([]byte, len(memory)*d.Size())
	cpu.Convert(unsafe.Pointer(&stored[0]), d, unsafe.Pointer(&memory[0]), graph.Float64, len(memory))
	l.Buffer = onDevice(t, b, stored)
	memory = asFloat64s(stored, d)
	for i := range values {
		values[i] = memory[at(i)]
	}
	return l, values
}

func onDevice(t *testing.T, b *Backend, data []byte) *graph.Buffer {
	t.Helper()
	buffer, err := b.Alloc(len(data))
	if err == nil {
		err = b.Write(buffer, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return buffer
}

func asFloat64s(data []byte, d graph.DType) []float64 {
	values := make([]float64, len(data)/d.Size())
	cpu.Convert(unsafe.Pointer(&values[0]), graph.Float64, unsafe.Pointer(&data[0]), d, len(values))
	return values
}

// check runs the case on a variant, or on MatMul's choice if that is the zero one, and compares it with sums in float64.
func (c productCase) check(t *testing.T, b *Backend, v variant) {
	t.Helper()
	p := &graph.Product{DType: c.element, Batch: c.batch, M: c.m, N: c.n, K: c.k}
	p.Result, p.Activation, p.TF32 = c.element, c.activation, (v.rung == mma || v.rung == wgmma) && c.element == graph.Float32
	if p.WantTotals = c.totals; c.widen {
		p.Result = c.element.Class()
	}
	var x, y, slopes []float64
	bias := make([]float64, c.n)
	p.A, x = randomMatrices(t, b, c.element, c.batch, c.m, c.k, c.a)
	p.B, y = randomMatrices(t, b, c.element, c.batch, c.k, c.n, c.b)
	if c.bias {
		p.Bias, bias = randomMatrices(t, b, c.element.Class(), 1, 1, c.n, placing{offset: 1})
	}
	poison := bytes.Repeat([]byte{0xff}, c.batch*c.m*c.n*p.Result.Size()) // NaN in every float type
	if p.C = onDevice(t, b, poison); c.activation == graph.GELU {
		p.Slope = onDevice(t, b, poison)
	} else if c.activation > graph.GELU {
		var l graph.Layout
		l, slopes = randomMatrices(t, b, p.Result, c.batch, c.m, c.n, placing{})
		p.Slope = l.Buffer
	}
	var err error
	if v.rung == "" {
		err = b.MatMul(p)
	} else {
		err = b.multiply(p, v.plan)
	}
	download := func(buffer *graph.Buffer) []float64 {
		var data []byte
		if err == nil {
			data, err = b.Read(buffer, 0, buffer.Bytes)
		}
		if err != nil {
			t.Fatalf("%+v on %+v: %v", c, v, err)
		}
		return asFloat64s(data, p.Result)
	}
	got := download(p.C)
	if c.activation == graph.GELU {
		slopes = download(p.Slope)
	}

	// A result may be off by its own rounding, and by a few of each term's.
	epsilon := map[graph.DType]float64{graph.Float16: 0x1p-11, graph.BFloat16: 0x1p-8, graph.Float32: 0x1p-24, graph.Float64: 0x1p-53}
	each := 16 * epsilon[c.element.Class()]
	if p.TF32 {
		each = 0x1p-10
	}
	if p.Totals != nil {
		for j, got := range download(p.Totals) {
			want := 0.0
			for k := range c.k {
				want += y[k*c.n+j]
			}
			if !(math.Abs(got-want) <= each*float64(c.k)) {
				t.Fatalf("%+v on %+v: total %d is %v, want %v", c, v, j, got, want)
			}
		}
	} else if c.totals && v.rung == sliced {
		t.Errorf("%+v on %+v: no totals", c, v)
	}
	for i := range got {
		row, column := x[i/c.n*c.k:][:c.k], y[i/(c.m*c.n)*c.k*c.n+i%c.n:]
		want, scale := bias[i%c.n], 2.0
		for k, factor := range row {
			want, scale = want+factor*column[k*c.n], scale+math.Abs(factor*column[k*c.n])
		}
		near := func(got, want float64) bool { return math.Abs(got-want) <= epsilon[p.Result]*math.Abs(want)+each*scale }
		switch below := math.Erfc(-want/math.Sqrt2) / 2; c.activation {
		case graph.ReLU:
			want = max(want, 0)
		case graph.GELU:
			if slope := below + want*math.Exp(-want*want/2)/math.Sqrt(2*math.Pi); !near(slopes[i], slope) {
				t.Fatalf("%+v on %+v: slope %d is %v, want %v", c, v, i, slopes[i], slope)
			}
			want *= below
		case graph.BackReLU:
			want *= float64(flag(slopes[i] > 0))
		case graph.BackGELU:
			want *= slopes[i]
		}
		if !near(got[i], want) {
			t.Fatalf("%+v on %+v: element %d (row %d, column %d) is %v, want %v", c, v, i, i/c.n%c.m, i%c.n, got[i], want)
		}
	}
}
