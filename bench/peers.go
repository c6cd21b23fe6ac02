package bench

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

//go:embed *.py
var scripts embed.FS

// The libraries that have twins of the workloads.
const (
	PyTorch = "PyTorch"
	JAX     = "JAX"
)

// Library is a peer, and how to run it.
type Library struct {
	Name   string // PyTorch or JAX
	Python string // an interpreter that has it
	Cache  string // where its compiler keeps kernels; by default an empty folder
}

// Add measures the library on the workloads of the results, where it has twins of them.
func (l Library) Add(ctx context.Context, results []Result) (version string, err error) {
	var args []string
	for _, r := range results {
		at := len(args)
		if r.Name == blackScholesName {
			at = 0 // first, as in weft
		}
		args = slices.Insert(args, at, fmt.Sprintf("%s=%d", r.Name, r.Size))
	}
	var reply struct {
		Version string
		Times   map[string][]Peer
	}
	err = l.run(ctx, "peer_"+strings.ToLower(l.Name)+".py", args, &reply)
	for i := range results {
		for _, p := range reply.Times[results[i].Name] {
			if l.Cache != "" {
				p.First = 0
			}
			results[i].Peers = append(results[i].Peers, p)
		}
	}
	return reply.Version, err
}

// run runs one of the scripts on the default device, and decodes what it prints.
func (l Library) run(ctx context.Context, script string, args []string, reply any) error {
	// torch.compile reads the source of what it compiles, so the scripts must be files.
	dir, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	if err := os.CopyFS(dir, scripts); err != nil {
		return err
	}
	cache, err := filepath.Abs(cmp.Or(l.Cache, dir))
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, l.Python, append([]string{filepath.Join(dir, script), tensor.DefaultDevice().String()}, args...)...)
	cmd.Stderr = &complaints
	// weft still holds some of the card, of which JAX would otherwise claim three quarters at once.
	cmd.Env = append(os.Environ(), "TORCHINDUCTOR_CACHE_DIR="+cache, "TRITON_CACHE_DIR="+cache, "XLA_PYTHON_CLIENT_MEM_FRACTION=0.4")
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, reply)
	}
	if err != nil {
		return fmt.Errorf("running %s with %s: %w\n%s", script, l.Python, err, complaints.Bytes())
	}
	return nil
}
