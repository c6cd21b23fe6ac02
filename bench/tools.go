package bench

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/tensor"
)

// Program is the weft command, whose start-up is timed if this is set.
var Program string

// tools are what surrounds the arithmetic: files, the compiler, the simulator and starting up.
var tools = []workload{
	{name: "load-npy", gpu: 1 << 18, cpu: 1 << 16, bytes: floats(fileColumns), prepareIn: load("x.npy", (*tensor.Tensor).Eval)},
	{name: "load-safetensors", gpu: 1 << 18, cpu: 1 << 16, bytes: floats(fileColumns), prepareIn: load("x.safetensors", (*tensor.Tensor).Eval)},
	{name: "load-csv", gpu: 1 << 12, cpu: 1 << 12, prepareIn: load("x.csv", (*tensor.Tensor).Eval)},
	{name: "load-csv-rounded", gpu: 1 << 12, cpu: 1 << 12, prepareIn: load("x.csv", sixDecimals)},
	{name: "compile", cpu: 1, gpu: 1, prepare: compile, needs: tensor.Sim.Open, alone: true},
	{name: "simulate", cpu: 128, gpu: 128, prepare: simulate, needs: tensor.Sim.Open, alone: true},
	{name: "start-up", cpu: 16, prepare: startUp, needs: func() error { _, err := os.Stat(Program); return err }},
}

const fileColumns = 100

func sixDecimals(x *tensor.Tensor) *tensor.Tensor {
	return x.As(tensor.Float64).Mul(1e6).Round().Div(1e6).Eval()
}

func load(name string, finish func(*tensor.Tensor) *tensor.Tensor) func(string, int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return func(dir string, rows int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
		x, path := finish(tensor.Randn(rows, fileColumns)), filepath.Join(dir, name)
		failed := x.Save(path)
		work := func() *tensor.Tensor {
			loaded, err := tensor.Load(path)
			if failed = errors.Join(failed, err); err != nil {
				return x
			}
			return loaded
		}
		return work, checked(&failed, sampled(1e-7, func(i int) float64 { return x.At(i/fileColumns, i%fileColumns) }))
	}
}

// checked returns a check that also reports the errors of the work.
func checked(failed *error, check func(*tensor.Tensor) error) func(*tensor.Tensor) error {
	return func(result *tensor.Tensor) error { return errors.Join(*failed, check(result)) }
}

//go:embed tiled.cu
var tiledSource string

// multiply launches tiled.cu on the simulator.
func multiply(module *cudakern.Module, a *tensor.Tensor) (*tensor.Tensor, error) {
	n, product := a.Dim(0), tensor.Like(a).Empty(a.Shape()...)
	tiles := (n + 15) / 16
	_, err := module.Kernel("tiled").Launch(cudakern.Grid(tiles, tiles), cudakern.Block(16, 16), a, a, product, n)
	return product, err
}

// compile times a kernel that no cache has seen, and its launch on one element.
func compile(int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return squared(1, func() (*cudakern.Module, error) { return cudakern.Compile(tiledSource + "// " + rand.Text()) })
}

func simulate(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	return squared(n, sync.OnceValues(func() (*cudakern.Module, error) { return cudakern.Compile(tiledSource) }))
}

func squared(n int, compiled func() (*cudakern.Module, error)) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	a := tensor.On(tensor.CPU).Rand(n, n).Eval()
	var failed error
	work := func() *tensor.Tensor {
		product := a
		module, err := compiled()
		if err == nil {
			product, err = multiply(module, a)
		}
		failed = errors.Join(failed, err)
		return product.To(tensor.DefaultDevice())
	}
	want := a.MatMul(a).Float64s()
	return work, checked(&failed, sampled(1e-5, func(i int) float64 { return want[i] }))
}

// startUp times a new process that adds up a tensor, from its start to its exit.
func startUp(n int) (func() *tensor.Tensor, func(*tensor.Tensor) error) {
	var failed error
	work := func() *tensor.Tensor {
		cmd := exec.Command(Program, "--device", tensor.DefaultDevice().String())
		cmd.Stdin = strings.NewReader(fmt.Sprintf("fmt.Println(tensor.Ones(%d).Sum().Item())\n", n))
		out, err := cmd.Output()
		sum, unread := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		failed = errors.Join(failed, err, unread)
		return tensor.Full(sum)
	}
	return work, checked(&failed, sampled(0, func(int) float64 { return float64(n) }))
}
