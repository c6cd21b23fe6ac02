//go:build unix

package live_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/jupyter/live/client"
)

// TestAgainstJupyter runs jupyter_kernel_test, and trials of the connections with Jupyter's own client and libzmq.
func TestAgainstJupyter(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Python")
	}
	python := need.Python(t, "jupyter_kernel_test")
	kernel := command(t)
	spec := filepath.Join(kernel.Dir, "kernels", "weft-live")
	text := fmt.Sprintf(`{"argv": [%q, "kernel", "{connection_file}"], "display_name": "live", "language": "go", "interrupt_mode": "message"}`, kernel.Path)
	if err := errors.Join(os.MkdirAll(spec, 0o700), os.WriteFile(filepath.Join(spec, "kernel.json"), []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(limited(t), python, "-B", "-m", "unittest", "-v", "test_kernel", "test_connections")
	cmd.Dir, cmd.Env = "testdata", append(kernel.Env, "JUPYTER_PATH="+kernel.Dir)
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Error(err)
	}
}

func TestASecondClient(t *testing.T) {
	first := start(t)
	first.expect("x := 21", "")
	second, err := client.Connect(limited(t), first.File)
	if err != nil {
		t.Fatal(err)
	}
	notebook{t, second}.expect("x *= 2; x", "^42\n$")
	if err := second.Close(); err != nil {
		t.Fatal(err)
	}
	first.expect("x", "^42\n$")
}

func TestShutdownRunsDeferredCalls(t *testing.T) {
	n, path := start(t), filepath.Join(t.TempDir(), "left")
	n.expect(fmt.Sprintf("defer os.WriteFile(%q, nil, 0o600)", path), "note: the deferred call")
	if err := n.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
	if _, err := n.Execute(limited(t), "1"); !errors.Is(err, client.ErrGone) {
		t.Errorf("a cell after the end gave %v", err)
	}
}
