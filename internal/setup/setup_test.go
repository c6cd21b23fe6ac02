//go:build linux

package setup

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/envs"
)

// A machine has nothing on it but what a test puts there: shell scripts that stand for the real programs.
type machine struct {
	*testing.T
	dir, hostPath string
}

func bare(t *testing.T) machine {
	m := machine{t, filepath.Join(t.TempDir(), "a user's files"), os.Getenv("PATH")}
	for _, name := range []string{
		"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "CXX", "NVCC_CCBIN", "MAMBA_EXE", "CONDA_EXE",
		"WEFT_HOME", "JUPYTER_DATA_DIR", "XDG_DATA_HOME",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", m.dir)
	t.Setenv("PATH", m.path("bin"))
	saved := usualGo
	usualGo = nil
	t.Cleanup(func() { usualGo = saved })
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m machine) script(name, body string) {
	m.Helper()
	text := "#!/bin/sh\nPATH='" + m.hostPath + "'\n" + body + "\n"
	if err := errors.Join(writeFile(m.path(name), []byte(text)), os.Chmod(m.path(name), 0o755)); err != nil {
		m.Fatal(err)
	}
}

func (m machine) jupyter(dir, lab string) {
	m.script(dir+"/jupyter", `case $1 in lab) echo `+lab+`;; nbconvert) echo 7.1;; esac`)
}

func (m machine) cuda(root string) {
	for _, name := range toolkitPrograms {
		m.script(root+"/bin/"+name, `case "$*" in *new/g++*) echo unsupported GNU version >&2; exit 1;; esac; echo release 12.9,`)
	}
	for _, name := range []string{"lib/libnvrtc.so.12", "include/cuda_fp16.h", "include/crt/mma.h", "include/cuda/std/type_traits"} {
		m.script(root+"/"+name, "")
	}
}

// installer makes a program that logs its arguments, runs the script "during" if there is one, and copies the
// environment from the folder "channel". Like the real ones, it refuses a folder that exists.
func (m machine) installer(name string) {
	m.jupyter("channel/jupyter/bin", "4.4.0")
	m.cuda("channel/cuda")
	m.script("channel/cxx/bin/g++", "")
	m.script("channel/go/bin/go", "echo go1.99.0; echo /nowhere")
	m.script(name, `echo "$*" >>"$HOME/calls"
[ ! -e "$4" ] && mkdir -p "$4" && cp -R "$HOME/channel/$(basename "$4")/." "$4" || exit 1
[ ! -e "$HOME/during" ] || . "$HOME/during"`)
}

func (m machine) wantInstalls(want int) {
	m.Helper()
	calls, _ := os.ReadFile(m.path("calls"))
	if got := bytes.Count(calls, []byte("--override-channels --channel conda-forge")); got != want {
		m.Fatalf("%d installations, want %d:\n%s", got, want, calls)
	}
}

// run sets up a part, and checks whether that succeeds and what it says.
func (m machine) run(r Request, succeeds bool, says ...string) {
	m.Helper()
	var out strings.Builder
	if err := Run(m.Context(), &out, r); (err == nil) != succeeds {
		m.Fatalf("set-up gave %v:\n%s", err, &out)
	}
	for _, want := range says {
		if !strings.Contains(out.String(), want) {
			m.Errorf("set-up does not say %q:\n%s", want, &out)
		}
	}
}

// jupyterStep runs the last step alone, without the minutes that the kernel's steps take.
func (m machine) jupyterStep(ctx context.Context, own bool) (said string, err error) {
	var out strings.Builder
	err = locked(ctx, &out, func(s *session) error {
		s.Own = own
		s.step(ctx, "JupyterLab", s.jupyter)
		return s.outcome(ctx)
	})
	return out.String(), err
}

func (m machine) wantJupyter(path string) {
	m.Helper()
	said, err := m.jupyterStep(m.Context(), false)
	home, _ := Home()
	if got, _ := ChosenJupyter(home); err != nil || got != m.path(path) {
		m.Fatalf("chose %q, %v; want %q:\n%s", got, err, m.path(path), said)
	}
}

const ownJupyter = ".weft/envs/jupyter/bin/jupyter"

var cudaOnly = Request{Parts: []Part{CUDA}}

// needNoSystemCUDA skips on a machine whose own toolkit, in a system folder, would be found.
func needNoSystemCUDA(t *testing.T) {
	if found, err := toolkit.Find(); err == nil {
		t.Skipf("needs a machine with no system-wide toolkit; this one has %s", found.Root)
	}
}

func TestUsesWhatIsThere(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	m.cuda("cuda")
	m.script("bin/g++", "")
	t.Setenv("CUDA_HOME", m.path("cuda"))
	m.run(cudaOnly, true, "CUDA 12.9 in "+m.path("cuda"), m.path("bin/g++"))

	m.jupyter("venv/bin", "4.2.5")
	t.Setenv("VIRTUAL_ENV", m.path("venv"))
	m.wantJupyter("venv/bin/jupyter")
	t.Setenv("VIRTUAL_ENV", "")
	m.wantJupyter("venv/bin/jupyter")
	m.wantInstalls(0)
}

func TestFindsJupyterBehindPipxLink(t *testing.T) {
	m := bare(t)
	m.jupyter("pipx/bin", "4.2.5")
	m.script("pipx/bin/jupyter-lab", "")
	m.script("bin/jupyter", "exit 1")
	if err := os.Symlink(m.path("pipx/bin/jupyter-lab"), m.path("bin/jupyter-lab")); err != nil {
		t.Fatal(err)
	}
	m.wantJupyter("pipx/bin/jupyter")
}

func TestEachInstaller(t *testing.T) {
	for _, name := range []string{"bin/micromamba", "bin/mamba", "bin/conda", "miniconda3/bin/conda", "elsewhere/conda"} {
		t.Run(name, func(t *testing.T) {
			m := bare(t)
			m.installer(name)
			t.Setenv("CONDA_EXE", m.path("elsewhere/conda"))
			m.jupyter("bin", "3.6.7")
			m.wantJupyter(ownJupyter)
			m.wantJupyter(ownJupyter)
			m.wantInstalls(1)
		})
	}
}

func TestCompletesAPartialToolkit(t *testing.T) {
	m := bare(t)
	needNoSystemCUDA(t)
	m.installer("bin/mamba")
	m.script("wheels/lib/libnvrtc.so.13", "")
	m.script("new/g++", "")
	t.Setenv("CUDA_HOME", m.path("wheels"))
	t.Setenv("CXX", m.path("new/g++"))
	m.run(cudaOnly, true, "lacks cuda_fp16.h", "nvdisasm", "unsupported GNU version", "envs/cuda", "envs/cxx/bin/g++")
	m.run(cudaOnly, true)
	m.wantInstalls(2)
}

func TestNoInstallerSaysWhatToInstall(t *testing.T) {
	m := bare(t)
	needNoSystemCUDA(t)
	m.script("bin/go", "echo go1.19.8; echo /nowhere")
	m.run(Request{}, false, "micromamba", "CUDA_HOME", "is go1.19.8", "go.dev/dl", "pip install")
	m.cuda("cuda")
	t.Setenv("CUDA_HOME", m.path("cuda"))
	m.run(cudaOnly, false, "apt install g++")
}

func TestInstallsGo(t *testing.T) {
	m := bare(t)
	m.installer("bin/conda")
	m.script("bin/go", "echo go1.19.8; echo /nowhere")
	err := locked(t.Context(), new(strings.Builder), func(s *session) error {
		_, err := s.findGo(t.Context())
		return err
	})
	if g, _ := FindGo(t.Context()); err != nil || g.Path != m.path(".weft/envs/go/bin/go") {
		t.Errorf("found %v, %v", g, err)
	}
}

func TestInterruptedInstallDoesNotCount(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	m.script("during", `touch "$HOME/started"; exec sleep 60`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for !holds(m.path("started"), nil) && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := m.jupyterStep(ctx, false); !errors.Is(err, errInterrupted) || envs.Jupyter.Installed() != "" {
		t.Fatalf("got %v, and %q counts as installed", err, envs.Jupyter.Installed())
	}
	m.jupyter(filepath.Dir(ownJupyter), "4.0.0") // had weft been killed outright, this much would be left
	m.script("during", "")
	m.wantJupyter(ownJupyter)
	m.wantInstalls(2)
}

func TestFailedReinstallKeepsTheOld(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	m.wantJupyter(ownJupyter)
	m.script("during", "echo no space left on device; exit 1")
	if said, err := m.jupyterStep(t.Context(), true); err == nil || !strings.Contains(said, "no space left") {
		t.Fatalf("got %v:\n%s", err, said)
	}
	m.wantJupyter(ownJupyter)
	m.wantInstalls(2)
}

func TestFollowsANewRecipe(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	if err := envs.Jupyter.Make("an earlier weft's", func(string) error { m.jupyter(filepath.Dir(ownJupyter), "4.0.0"); return nil }); err != nil {
		t.Fatal(err)
	}
	m.script("during", "exit 1")
	m.wantJupyter(ownJupyter) // the old one
	m.script("during", "")
	m.wantJupyter(ownJupyter)
	m.wantJupyter(ownJupyter)
	m.wantInstalls(2)
}

func TestTwoAtOnceInstallOnce(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	m.script("during", "sleep 0.2")
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if said, err := m.jupyterStep(t.Context(), false); err != nil {
				t.Errorf("%v:\n%s", err, said)
			}
		})
	}
	all.Wait()
	m.wantInstalls(1)
}

func TestDoctorsFailureMakesSetUpLookAgain(t *testing.T) {
	m := bare(t)
	m.installer("bin/micromamba")
	m.script("bin/jupyter", `[ ! -e "$HOME/broken" ] && echo 4.1.0`)
	m.wantJupyter("bin/jupyter")
	m.script("broken", "")
	if _, err := CheckJupyter(t.Context()); err == nil {
		t.Fatal("a broken Jupyter passed")
	}
	m.wantJupyter(ownJupyter)
}

func TestUnwritableHome(t *testing.T) {
	m := bare(t)
	m.script("file", "")
	t.Setenv("WEFT_HOME", m.path("file/weft"))
	if err := Run(t.Context(), new(strings.Builder), cudaOnly); err == nil || !strings.Contains(err.Error(), "WEFT_HOME") {
		t.Errorf("got %v", err)
	}
}

func TestFailureShowsTheEndOfTheOutput(t *testing.T) {
	p := progress{out: new(strings.Builder), logPath: filepath.Join(t.TempDir(), "log")}
	defer p.closeLog()
	err := p.run(t.Context(), "counting", exec.Command("sh", "-c", "seq 5000; exit 3"))
	log, _ := os.ReadFile(p.logPath)
	if err == nil || !strings.Contains(err.Error(), "4999\n5000") || strings.Contains(err.Error(), "\n4000\n") || !bytes.Contains(log, []byte("\n1\n2\n")) {
		t.Errorf("got %v", err)
	}
}
