//go:build unix

package live_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor"
)

// onGPUs runs a test for the simulator and for a card, with the word by which each one's results are labelled.
func onGPUs(t *testing.T, test func(t *testing.T, device, labelled string)) {
	t.Run("sim", func(t *testing.T) {
		need.Tool(t, tensor.Sim.Open())
		test(t, "WEFT_DEVICE=sim", "[simulated: ")
	})
	t.Run("cuda", func(t *testing.T) {
		need.Card(t, tensor.CUDA.Open())
		test(t, "WEFT_DEVICE=cuda", "[measured: NVIDIA")
	})
}

const scaleCell = `%%cuda
// int main() is not here
__global__ void scale(float* x, float k) {
    x[threadIdx.x] *= k;
    if (threadIdx.x == 0) printf("scaled by %g\n", k);
}`

func TestKernelCells(t *testing.T) {
	onGPUs(t, func(t *testing.T, device, labelled string) {
		n := start(t, device)
		n.expect("x := tensor.Arange(32).As(tensor.Float32).Add(1)\ntensor.Eval(x)", "^$")
		n.expect(scaleCell, "scale")
		n.expect("func triple() { scale.Launch(cudakern.Grid(1), cudakern.Block(32), x, 3) }\ntriple()\nshow.Value(`after`)", "^scaled by 3\nafter\n$")
		n.expect("runtime.GC()\ntensor.Zeros(32).Add(7).Sum().Item()", "^224\n$")
		n.expect(strings.Replace(scaleCell, "*=", "+=", 1), "scale")
		got := n.expect("triple()\nfmt.Println(x.Sum().Item(), x.Device())", "^scaled by 3\n1680 "+strings.TrimPrefix(device, "WEFT_DEVICE=")+"\n$")
		if !strings.Contains(label(got), labelled) {
			t.Errorf("a launch is labelled %q", label(got))
		}
		n.expect("%%cuda\n__global__ void broken() {\n  nope;\n}", `! error: .*\b3\b.*nope`)
		n.expect("%%cuda --report\n__global__ void k() {}", "! error: .*no main")
	})
}

func TestProgramCells(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs nvcc")
	}
	const program = `
#include <cstdio>
__global__ void hello() { printf("device %d\n", N); }
int main(int argc, char** argv) {
    hello<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("host %s\n", argv[1]);
    return argc - 2;
}`
	onGPUs(t, func(t *testing.T, device, labelled string) {
		n := start(t, device)
		if got := label(n.expect(`%%cuda --nvcc "-DN=7 -O1" -- "a word"`+program, "device 7\n.*host a word\n")); !strings.Contains(got, labelled) {
			t.Errorf("a program is labelled %q", got)
		}
		n.expect(`%%cuda --nvcc "-DN=7 -O1" a b`+program, "host a\n.*! error: the program ended with status 1")
		n.expect("%%cuda --nope"+program, "! error: .*usage")
	})
}

// The kernels start with one empty cache, and all compile the same code into it at once.
func TestKernelsShareADeviceAndTheCache(t *testing.T) {
	onGPUs(t, func(t *testing.T, device, _ string) {
		cache := "WEFT_CACHE=" + t.TempDir()
		work := func(n notebook, i int) {
			n.expect(scaleCell, "scale")
			n.expect(fmt.Sprintf("x := tensor.Ones(32).Mul(%d)", i), "^$")
			for range 5 {
				n.expect("_, err := scale.Launch(cudakern.Grid(1), cudakern.Block(32), x, 2)\nx = x.Abs()\nerr", "^scaled by 2\n<nil>\n$")
			}
			n.expect("x.Sum().Item()", fmt.Sprintf("^%d\n$", i*32*32))
		}
		var all sync.WaitGroup
		for i := range 4 {
			n := start(t, device, cache)
			all.Go(func() { work(n, i+1) })
		}
		all.Wait()
		work(start(t, device, cache), 5)
	})
}
