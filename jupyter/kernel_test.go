//go:build linux

package jupyter

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/setup"
	"github.com/weft/weft/internal/version"
)

// newUser gives the test a weft folder and Jupyter folders of its own, and returns this machine's jupyter.
func newUser(t *testing.T) (dir, jupyter string) {
	if testing.Short() {
		t.Skip("links gonb and starts Jupyter")
	}
	home, err := setup.Home()
	if err == nil {
		jupyter, err = setup.ChosenJupyter(home)
	}
	need.Tool(t, err)
	dir = filepath.Join(t.TempDir(), "a user, with $pace")
	for _, name := range []string{"WEFT_HOME", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"} {
		t.Setenv(name, filepath.Join(dir, name))
	}
	t.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Dir(jupyter))
	return dir, jupyter
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// install builds weft at path. With extra, it is a later weft, whose library has gained a package.
func install(t *testing.T, path string, extra bool) {
	args := []string{"build", "-ldflags=-w", "-o", path}
	if extra {
		dir := t.TempDir()
		write(t, dir, "extra.go", "package extra\n\nconst News = \"a newer weft\"\n")
		write(t, dir, "overlay", fmt.Sprintf(`{"Replace": {%q: %q}}`, weft.BuiltIn()+"/gpu/extra/extra.go", dir+"/extra.go"))
		args = append(args, "-overlay", dir+"/overlay")
	}
	succeed(t, exec.Command("go", append(args, version.Module+"/cmd/weft")...))
}

// execute runs cells as a user's own Jupyter would, with nothing of weft's in its environment, and returns the outputs.
// Go's proxy is a server that has nothing, and that must not be asked.
func execute(t *testing.T, jupyter string, cells ...string) string {
	t.Helper()
	var asked atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path)
		http.NotFound(w, r)
	}))
	defer proxy.Close()
	cmd := exec.Command(jupyter)
	if err := runCells(cmd, GonbKernel, cells); err != nil {
		t.Fatal(err)
	}
	cmd.Env = append(os.Environ(), "GOPROXY="+proxy.URL, "WEFT_HOME=", "GOFLAGS=-mod=vendor", "GOWORK=/nowhere/go.work", "GOOS=plan9")
	out := succeed(t, cmd)
	if path := asked.Load(); path != nil {
		t.Errorf("the kernel asked the network for %s", path)
	}
	return out
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func TestInstalledKernel(t *testing.T) {
	dir, jupyter := newUser(t)
	binary := filepath.Join(dir, "bin", "weft")
	install(t, binary, false)
	succeed(t, exec.Command(binary, "setup", "kernel"))
	if again := succeed(t, exec.Command(binary, "setup", "kernel")); strings.Contains(again, "…") {
		t.Errorf("a second set-up did some work:\n%s", again)
	}
	wantAll(t, execute(t, jupyter,
		"import \""+version.Module+"/evidence\"\n%%\nfmt.Println(evidence.OnSimulator(\"sm_80\"))",
		"%%\nfmt.Println(\"sum\", tensor.Arange(5).Sum().Item())", // no import
		"%reset go.mod",
		"%%\nfmt.Println(\"shape\", tensor.Zeros(2, 3).Shape())",
		"!*grep replace go.mod",
	), "simulated: sm_80", "sum 10", "shape [2 3]", filepath.Join(dir, "WEFT_HOME", "library"))

	const news = "import \"" + version.Module + "/gpu/extra\"\n%%\nfmt.Println(extra.News)"
	t.Log("an upgrade is followed with no set-up")
	install(t, binary, true)
	wantAll(t, execute(t, jupyter, news), "a newer weft")

	t.Log("an upgrade that cannot be followed is said")
	if err := os.Remove(binary); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(binary, []byte("#!/bin/sh\necho the disk is full; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	wantAll(t, execute(t, jupyter, news), "the disk is full", "weft setup kernel")

	t.Log("the kernel outlives the binary")
	if err := os.Remove(binary); err != nil {
		t.Fatal(err)
	}
	wantAll(t, execute(t, jupyter, news), "a newer weft")
}

func TestWorkspaceImportsWeftOffline(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	w, err := NewWorkspace(t.Context(), filepath.Join(t.TempDir(), "new"))
	if err != nil {
		t.Fatal(err)
	}
	write(t, w.Dir, "main.go", "package main\nimport \""+version.Module+"/evidence\"\nfunc main() { print(evidence.Simulated) }\n")
	wantAll(t, succeed(t, w.Go(t.Context(), "run", ".")), "simulated")
}

func TestCommandBeforeSetUp(t *testing.T) {
	t.Setenv("WEFT_HOME", t.TempDir())
	_, err := Command(t.Context(), "lab")
	wantAll(t, fmt.Sprint(err), "weft setup jupyter")
}

// BenchmarkCell gives the time of one more cell in a running kernel: compiling, linking and running it.
func BenchmarkCell(b *testing.B) {
	const more = 20
	took := func(n int) time.Duration {
		cells := []string{"import \"" + version.Module + "/tensor\""}
		for i := range n { // no two are alike, or Go's build cache would answer
			cells = append(cells, fmt.Sprintf("%%%%\nfmt.Println(tensor.Ones(3).Sum(), %d, %d)", time.Now().UnixNano(), i))
		}
		cmd, err := Cells(b.Context(), GonbKernel, cells...)
		need.Tool(b, err)
		start := time.Now()
		if out, err := cmd.Output(); err != nil || strings.Count(string(out), "tensor(3") != n {
			b.Fatalf("%v\n%s", err, out)
		}
		return time.Since(start)
	}
	took(1)
	var total time.Duration
	for b.Loop() {
		total += took(1+more) - took(1)
	}
	b.ReportMetric(float64(total)/float64(b.N*more), "ns/op")
}
