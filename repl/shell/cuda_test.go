package shell_test

import (
	"os"
	"testing"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor"
)

const scale = `__global__ void scale(float* x, float k) { // }
	if (k != '}') {
		x[threadIdx.x] *= k; /* } */
	}
}`

func TestCUDA(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	t.Chdir(t.TempDir())
	s := start(t)
	s.expect("x := tensor.Ones(2)\nfunc run() error { _, err := scale.Launch(cudakern.Grid(1), cudakern.Block(2), x, 3); return err }", "")
	s.expect(":cuda "+scale+"\nrun()\nx.Float64s()", `[^\n]*scale\(float ?\*[^\n]*\n\[3 3\]`)
	s.expect(":cuda\n#define OP +=\n__device__ void f() {}\n__global__ void scale(float* x, float k) { x[threadIdx.x] OP k; }\n:end\nrun()\nx.Float64s()", `.*\[6 6\]`)
	s.expect(":cuda template <int N>\n__global__ void fill(float* x) { *x = N; }", "no plain kernel.*")
	s.expect(`kernels.Kernel("fill<7>").Launch(cudakern.Grid(1), cudakern.Block(1), x)`, `.*fill<7>.*simulated: sm_\d+[^<]*`)
	s.expect(":cuda __global__ void copy() {}\ncopy([]int{}, []int{})", `.*is kernels.Kernel\("copy"\).*`)
	s.expect(":cuda\n\n__global__ void broken() {\n  nope;\n}\n:end", `! .*kernel.cu:3.*nope.*`)
	s.expect(":cuda absent.cu", "! .*absent.cu.*")
	s.expect("scale.Launch(cudakern.Grid(1), cudakern.Block(2), x)", `.*did not run.*scale.*`)

	if err := os.WriteFile("my kernels.cu", []byte(scale), 0o644); err != nil {
		t.Fatal(err)
	}
	s.expect(":cuda my kernels.cu\n:save saved.go", ".*saved.go")
	start(t).expect(":load saved.go\nx.Float64s()", `.*\[7 6\]`)
	s.expect(":inspect scale sm_90", ".*sm_90.*FMUL.*")
	s.expect(":inspect x", `! the command takes a \*cudakern.Kernel.*`)
}

func TestCUDALeavesAnImportedKernelsAlone(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	s := start(t)
	s.expect(`import "github.com/weft/weft/gpu/kernels"`, "")
	for range 2 {
		s.expect(":cuda __global__ void sort() {}", `.*is kernels2.Kernel\("sort"\).*`)
	}
	s.expect(`kernels2.Kernels()`, `\[sort\]`)
	s.expect(`kernels.File("matmul_coalesced.cu") != ""`, "true")
}

func TestFindingsAreShownOnce(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	s := start(t)
	s.expect(":cuda "+scale+"\nlaunch := func() (*cudakern.Report, error) { return scale.Launch(cudakern.Grid(1), cudakern.Block(3), tensor.Ones(2), 3) }", ".*")
	s.expect("r, err := launch()\nerrors.As(err, new(sim.Finding))", "true")
	s.expect("strings.Contains(show.Text(r), r.Findings[0].Error()[:20])", "true")
	if got, want := s.displayed("launch()"), s.displayed("r"); got != want {
		t.Errorf("a launch shows\n%s\nand its report alone\n%s", got, want)
	}
}
