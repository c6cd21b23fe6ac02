package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/weft/weft/bench"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
)

type benchCmd struct {
	Work    []string `arg:"" optional:"" help:"The workloads to run, by name or by a pattern such as 'sum*'; all by default."`
	PyTorch string   `name:"pytorch" placeholder:"PYTHON" help:"Also time PyTorch, with this Python interpreter."`
	JAX     string   `name:"jax" placeholder:"PYTHON" help:"Also time JAX, with this Python interpreter."`
	Shrink  int      `default:"1" help:"Divide every size by this, for a card with less than 8 GB."`
	Cache   string   `type:"path" placeholder:"DIR" help:"Keep the peers' compiled kernels here between runs; their first runs are then not timed."`

	Wide    bool     `help:"Time every op in place of the workloads, and rank them against PyTorch's. Names then choose ops."`
	Sizes   []string `help:"With --wide, the sizes to time: tiny, middling, large or huge; all by default."`
	Prompts bool     `help:"With --wide, time the ops in the REPL and the live kernel too."`
	CSV     string   `name:"csv" placeholder:"FILE" help:"With --wide, write every case here."`
}

func (b *benchCmd) Run(c *cli) error {
	if b.Shrink < 1 {
		return errors.New("--shrink must be at least 1")
	}
	if c.Device != "" {
		if err := shell.UseDevice(c.Device); err != nil {
			return err
		}
	}
	if b.Wide {
		return b.runWide(context.Background())
	}
	// With no cache, weft's or the driver's, each first run compiles its kernels.
	cache, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache) //nolint:errcheck // temporary
	if err := errors.Join(os.Setenv("WEFT_CACHE", cache), os.Setenv("CUDA_CACHE_PATH", cache)); err != nil {
		return err
	}
	if bench.Program, err = os.Executable(); err != nil {
		return err
	}
	results, err := bench.Run(b.Work, b.Shrink)
	if err != nil {
		return err
	}
	label := results[0].Timing.Label.String()
	for _, peer := range []bench.Library{{Name: bench.PyTorch, Python: b.PyTorch}, {Name: bench.JAX, Python: b.JAX}} {
		if peer.Cache = b.Cache; peer.Python != "" {
			version, err := peer.Add(context.Background(), results)
			if err != nil {
				return err
			}
			label += "; " + peer.Name + " " + version
		}
	}
	header, rows := bench.Table(results)
	err = show.WriteTable(os.Stdout, header, rows)
	fmt.Println(label)
	return err
}
