package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/home"
)

// Part is something that can be set up alone.
type Part string

// The parts.
const (
	CUDA    Part = "cuda"    // NVRTC, headers, nvcc with a C++ compiler, and the disassemblers
	Kernel  Part = "kernel"  // Go and both kernels, for any notebook front end
	Live    Part = "live"    // the live kernel, and JupyterLab with nbconvert; no Go
	Jupyter Part = "jupyter" // Live, and Kernel where the system can have it
)

// Unavailable returns why the part cannot exist on this operating system, or nil.
func (p Part) Unavailable() error {
	switch {
	case p == CUDA && runtime.GOOS == "darwin":
		return errors.New("NVIDIA makes no CUDA toolkit for macOS; tensors work on the CPU")
	case p == Kernel && runtime.GOOS == "windows":
		return errors.New("gonb does not run on Windows; notebooks use the live kernel")
	}
	return nil
}

// Request says what to set up.
type Request struct {
	Parts []Part // none means all that this system can have
	Own   bool   // install weft's own CUDA toolkit and JupyterLab afresh, even if the machine has some that work
	From  string // a folder that Prepare filled, to install from in place of the network

	// Shared sets up for all the machine's users, with JupyterHub, and with Go's caches inside weft's folder.
	Shared bool
	// OnlyGonb leaves the live kernel out of the part Kernel, for a caller that has just set it up.
	OnlyGonb bool
}

// Run sets the machine up and shows its progress on out. The error names the steps that failed; each one's cause and
// fix has been shown.
func Run(ctx context.Context, out io.Writer, r Request) error {
	return locked(ctx, out, func(s *session) error {
		if err := s.accept(r); err != nil {
			return err
		}
		parts := r.Parts
		wanted := func(p Part) bool {
			if len(parts) > 0 && !slices.Contains(parts, p) && (p == CUDA || !slices.Contains(parts, Jupyter)) {
				return false
			}
			if err := p.Unavailable(); err != nil {
				s.line("skipped", string(p), err.Error())
				if slices.Contains(parts, p) {
					s.failed = append(s.failed, string(p))
				}
				return false
			}
			return true
		}
		if wanted(CUDA) && s.step(ctx, "CUDA toolkit", s.toolkit) {
			s.step(ctx, "C++ compiler", s.hostCompiler)
		}
		if wanted(Live) || slices.Contains(parts, Kernel) && !r.OnlyGonb {
			s.step(ctx, "live kernel", s.liveKernel)
		}
		if wanted(Kernel) && s.kernelSteps(ctx) {
			s.step(ctx, "build cache", s.warm)
		}
		if r.Shared {
			s.step(ctx, "JupyterHub", s.hub)
		} else if wanted(Live) {
			s.step(ctx, "JupyterLab", s.jupyter)
		}
		return s.outcome(ctx)
	})
}

// accept takes a request, or refuses it before anything is installed.
func (s *session) accept(r Request) (err error) {
	s.Request = r
	switch {
	case r.From != "":
		s.kit, err = openKit(r.From)
	case r.Shared:
		err = reachable(OwnCopy(s.home))
	}
	return err
}

// Refresh brings the kernel up to date with this binary. Jupyter is waiting for it, so it compiles no library code.
func Refresh(ctx context.Context, out io.Writer) error {
	return locked(ctx, out, func(s *session) error {
		s.kernelSteps(ctx)
		return s.outcome(ctx)
	})
}

// session is one run of set-up, which holds the lock.
type session struct {
	progress
	Request
	home   gonb.Home
	goTool Go   // set by the Go step
	kit    *kit // nil unless installing from one
	failed []string
}

// Home returns weft's own folder.
func Home() (gonb.Home, error) {
	dir, err := home.Dir()
	return gonb.Home(dir), err
}

func locked(ctx context.Context, out io.Writer, work func(*session) error) error {
	dir, err := Home()
	if err != nil {
		return err
	}
	s := &session{home: dir, progress: progress{out: out, logPath: filepath.Join(string(dir), "setup.log")}}
	unlock, err := lock(ctx, filepath.Join(string(dir), "setup.lock"), func() {
		fmt.Fprintln(out, "Waiting for another `weft setup` to finish…")
	})
	if err != nil {
		return err
	}
	defer unlock()
	defer s.closeLog()
	return work(s)
}

// lock takes a file lock, which the system releases however the process ends. It calls waiting if it has to wait.
func lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	l, held := flock.New(path), false
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		held, err = l.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("weft's folder cannot be written: %w; set WEFT_HOME to one that can", err)
	}
	if !held {
		waiting()
		if _, err := l.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return nil, errInterrupted
		}
	}
	return func() { _ = l.Unlock() }, nil
}

var errInterrupted = errors.New("interrupted; run it again to carry on from here")

// step runs one step and shows how it ended. The step returns what it found or made.
func (s *session) step(ctx context.Context, name string, run func(context.Context) (string, error)) bool {
	if ctx.Err() != nil {
		return false
	}
	s.name = name
	detail, err := run(ctx)
	switch {
	case ctx.Err() != nil:
		return false
	case err != nil:
		s.line("FAILED", name, err.Error())
		s.failed = append(s.failed, name)
		return false
	}
	s.line("ok", name, detail)
	return true
}

func (s *session) outcome(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case len(s.failed) > 0:
		return fmt.Errorf("not set up: %s", strings.Join(s.failed, ", "))
	}
	return nil
}
