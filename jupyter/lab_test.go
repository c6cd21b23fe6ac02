//go:build linux

package jupyter

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/need"
)

const plotted = `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": "", "metadata": {},
"execution_count": 1, "outputs": [{"output_type": "display_data", "metadata": {}, "data": {"text/html": "<svg></svg>"}}]}]}`

// careless turns the token off, as many people do, and asks for another address (here still a loopback one).
const careless = `{"ServerApp": {"ip": "127.0.0.2", "token": "", "root_dir": "/"}, "IdentityProvider": {"token": ""}, "NotebookApp": {"token": ""}}`

func TestLab(t *testing.T) {
	cuda, err := toolkit.Find()
	need.Tool(t, err)
	cxx, err := toolkit.HostCompiler()
	need.Tool(t, err)
	dir, _ := newUser(t)
	t.Setenv("CUDA_HOME", cuda.Root) // so that nothing is downloaded
	t.Setenv("CXX", cxx)
	config := filepath.Join(dir, "JUPYTER_CONFIG_DIR")
	if err := os.MkdirAll(config, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, app := range []string{"server", "lab", "notebook"} {
		write(t, config, "jupyter_"+app+"_config.json", careless)
	}

	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	said, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		book := fstest.MapFS{"00-a tour.ipynb": {Data: []byte(plotted)}, "01-next.ipynb": {Data: []byte(plotted)}}
		done <- errors.Join(Lab{Book: book, Dir: filepath.Join(dir, "book"), Out: out}.Run(ctx), out.Close())
	}()
	address := firstAddress(t, said)
	token := address.Query().Get("token")
	if address.Hostname() != "127.0.0.1" || address.Path != "/lab/tree/00-a tour.ipynb" || len(token) < 20 {
		t.Fatalf("the address is %s", address)
	}
	get := func(path string) (int, string) {
		response, err := http.Get("http://" + address.Host + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		return response.StatusCode, string(body)
	}
	if status, _ := get("/api/contents"); status != http.StatusForbidden {
		t.Errorf("with no token the status is %d", status)
	}
	_, notebook := get("/api/contents/01-next.ipynb?token=" + token)
	wantAll(t, notebook, `"trusted": true`)
	_, kernels := get("/api/kernelspecs?token=" + token)
	wantAll(t, kernels, `"default": "`+GonbKernel+`"`)
	servers, _ := filepath.Glob(filepath.Join(dir, "JUPYTER_DATA_DIR", "runtime", "jpserver-*.json"))
	info, _ := os.ReadFile(strings.Join(servers, ""))
	wantAll(t, string(info), `"hostname": "127.0.0.1"`)

	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestLabWithNoGo(t *testing.T) {
	dir, jupyter := newUser(t)
	weft := filepath.Join(dir, "weft")
	install(t, weft, false)
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	cmd := child.Command(ctx, weft, "lab", "--no-browser", "--no-cuda", "--dir", filepath.Join(dir, "book"))
	// With this setting, no go command on the machine can say what it is.
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=none-such", "PATH="+filepath.Dir(jupyter))
	said, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { stop(); _ = cmd.Wait() }()
	address := firstAddress(t, said)
	response, err := http.Get("http://" + address.Host + "/api/kernelspecs?" + address.RawQuery)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var got struct {
		Default     string
		Kernelspecs map[string]struct{ Spec struct{ Argv []string } }
	}
	if err := json.NewDecoder(response.Body).Decode(&got); err != nil || got.Default != LiveKernel {
		t.Fatalf("%+v, %v", got, err)
	}
	for _, name := range []string{LiveKernel, GonbKernel} {
		if argv := got.Kernelspecs[name].Spec.Argv; len(argv) != 3 || argv[0] != weft || argv[1] != "kernel" {
			t.Errorf("%s is %q", name, argv)
		}
	}
}

func TestSeedAddsOnlyWhatIsMissing(t *testing.T) {
	own, shared := t.TempDir(), t.TempDir()
	err := errors.Join(os.CopyFS(own, fstest.MapFS{"0a/old": {Data: []byte("mine")}}),
		os.CopyFS(shared, fstest.MapFS{"0a/old": {Data: []byte("theirs")}, "ff/new": {Data: []byte("new")}}), seed(own, shared))
	old, _ := os.ReadFile(own + "/0a/old")
	if added, _ := os.ReadFile(own + "/ff/new"); err != nil || string(old) != "mine" || string(added) != "new" {
		t.Errorf("%q, %q, %v", old, added, err)
	}
}

// firstAddress waits for the server to print its address, and then discards what it says.
func firstAddress(t *testing.T, said io.Reader) *url.URL {
	var all strings.Builder
	for lines := bufio.NewScanner(said); lines.Scan(); {
		all.WriteString(lines.Text() + "\n")
		if address, err := url.Parse(regexp.MustCompile(`^\s*http://\S+$`).FindString(strings.TrimSpace(lines.Text()))); err == nil && address.Host != "" {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return address
		}
	}
	t.Fatalf("JupyterLab did not start:\n%s", &all)
	return nil
}
