//go:build unix

package live_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/weft/weft/jupyter/live"
	"github.com/weft/weft/jupyter/live/client"
	"github.com/weft/weft/repl/bindings"
)

// TestMain makes the test binary the kernel when its first argument says so.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "kernel" {
		if err := live.Serve(os.Args[2], bindings.Packages()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// command returns one that runs a kernel on the CPU, in a folder of its own, with no Go to be found.
func command(t testing.TB, env ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "kernel")
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr
	cmd.Env = append(append(os.Environ(), "WEFT_DEVICE=cpu", "GOROOT="+cmd.Dir), env...)
	return cmd
}

type notebook struct {
	testing.TB
	*client.Client
}

// limited returns a context that ends long after a working kernel would have answered.
func limited(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func start(t testing.TB, env ...string) notebook {
	t.Helper()
	c, err := client.Start(limited(t), command(t, env...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("shutting down: %v", err)
		}
	})
	return notebook{t, c}
}

// expect checks that a cell's text matches a pattern. An error follows it after "! ", and must be expected.
func (n notebook) expect(cell, pattern string) client.Outputs {
	n.Helper()
	outputs, err := n.Execute(limited(n.TB), cell)
	got := outputs.Text()
	if failure, ok := errors.AsType[*client.CellError](err); ok {
		got += fmt.Sprint("! ", failure, " ", failure.Traceback[1:])
	} else if err != nil {
		n.Fatalf("%s\n%v", cell, err)
	}
	if !regexp.MustCompile("(?s)"+pattern).MatchString(got) || (err != nil) != regexp.MustCompile("! ").MatchString(pattern) {
		n.Errorf("%s\ngives %.2000q\n  not %s", cell, got, pattern)
	}
	return outputs
}

func (n notebook) request(kind string, content map[string]any, reply any) {
	n.Helper()
	if err := n.Request(limited(n.TB), kind+"_request", content, reply); err != nil {
		n.Fatal(err)
	}
}

// label returns the text of the badge that ends some outputs, if one does.
func label(outputs client.Outputs) string {
	if len(outputs) == 0 || outputs[len(outputs)-1].Metadata["weft.evidence"] == nil {
		return ""
	}
	return fmt.Sprint(outputs[len(outputs)-1].Data["text/plain"])
}
