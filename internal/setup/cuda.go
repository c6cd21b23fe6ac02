package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
)

// CUDA 12.9 is the last that targets sm_70, and its code runs on every driver since 525.
var cudaRecipe = recipe{
	env:       envs.CUDA,
	onRequest: true,
	packages: []string{
		"cuda-version=12.9", "cuda-nvrtc", "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cccl", "cuda-nvdisasm", "cuda-cuobjdump",
		"cuda-profiler-api", "libcurand-dev", // for headers that tutorials include
	},
	byHand: "the CUDA toolkit, 12 or 13 (no GPU or driver is needed), and set CUDA_HOME to its folder:\n" +
		"    https://developer.nvidia.com/cuda-downloads",
}

// GCC 12 is the newest that every nvcc of CUDA 12 and 13 accepts.
var cxxRecipe = recipe{
	env:      envs.CXX,
	packages: []string{"gxx=12"},
	mend:     escapeSpecs,
	byHand: "a g++ that your nvcc supports, and set CXX if it has another name:\n" +
		"    sudo apt install g++    (Fedora: sudo dnf install gcc-c++)",
}

// escapeSpecs mends GCC's settings, into which the installer writes its folder as it is. A space there ends an argument.
func escapeSpecs(dir string) error {
	files, err := fs.Glob(os.DirFS(dir), "lib/gcc/*/*/specs")
	for _, name := range files {
		path := filepath.Join(dir, name)
		specs, failed := os.ReadFile(path)
		if failed == nil {
			failed = writeFile(path, bytes.ReplaceAll(specs, []byte(dir), []byte(strings.ReplaceAll(dir, " ", `\ `))))
		}
		err = errors.Join(err, failed)
	}
	return err
}

var toolkitPrograms = []string{"nvcc", "ptxas", "nvdisasm", "cuobjdump"}

func (s *session) toolkit(ctx context.Context) (string, error) {
	return s.ensure(ctx, cudaRecipe, func(ctx context.Context) (string, error) {
		c, err := toolkitCheck()
		if s.Shared && envs.CUDA.Installed() == "" { // the administrator's may be found through settings that users lack
			err = errors.New("a shared installation has its own toolkit")
		}
		if err != nil {
			return "", err
		}
		return c.remembered(ctx)
	})
}

func (s *session) hostCompiler(ctx context.Context) (string, error) {
	find := func(ctx context.Context) (string, error) {
		c, err := hostCompilerCheck()
		if err != nil {
			return "", err
		}
		return c.remembered(ctx)
	}
	if runtime.GOOS == "windows" { // nvcc works only with Microsoft's compiler, which conda-forge cannot ship
		detail, err := find(ctx)
		if err != nil {
			err = fmt.Errorf("%w\nInstall Visual Studio's C++ build tools and run weft from their command prompt", err)
		}
		return detail, err
	}
	if chosen := os.Getenv("NVCC_CCBIN"); chosen != "" { // it would outrank anything installed here
		detail, err := find(ctx)
		if err != nil {
			err = fmt.Errorf("%w\nUnset NVCC_CCBIN (it is %s) and run `weft setup` again", err, chosen)
		}
		return detail, err
	}
	return s.ensure(ctx, cxxRecipe, find)
}

// CheckToolkit tries the CUDA toolkit's programs and describes it.
func CheckToolkit(ctx context.Context) (string, error) {
	c, err := toolkitCheck()
	if err != nil {
		return "", err
	}
	return c.fresh(ctx)
}

// CheckHostCompiler has nvcc compile a program with the C++ compiler, and describes that compiler.
func CheckHostCompiler(ctx context.Context) (string, error) {
	c, err := hostCompilerCheck()
	if err != nil {
		return "", err
	}
	return c.fresh(ctx)
}

var release = regexp.MustCompile(`release (\d+\.\d+)`)

func toolkitCheck() (check, error) {
	t, err := toolkit.Find()
	if err != nil {
		return check{}, cause(err)
	}
	lacks, programs := t.Lacks, []string(nil)
	for _, name := range toolkitPrograms {
		if path, err := toolkit.Program(name); err != nil {
			lacks = append(lacks, name)
		} else {
			programs = append(programs, path)
		}
	}
	if len(lacks) > 0 {
		return check{}, fmt.Errorf("the toolkit in %s lacks %s", t.Root, strings.Join(lacks, ", "))
	}
	return check{append(programs, t.NVRTC), func(ctx context.Context) (string, error) {
		var nvcc string
		for i, path := range programs {
			out, err := child.Output(child.Command(ctx, path, "--version"))
			if err != nil {
				return "", err
			}
			if m := release.FindStringSubmatch(out); i == 0 && m != nil {
				nvcc = m[1]
			}
		}
		return fmt.Sprintf("CUDA %s in %s", nvcc, t.Root), nil
	}}, nil
}

// A mismatch between nvcc and the C++ compiler or C library shows in the standard headers.
const hostProbe = "#include <cmath>\n#include <cstdio>\n__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n"

func hostCompilerCheck() (check, error) {
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		return check{}, cause(err)
	}
	cxx, err := toolkit.HostCompiler()
	if err != nil {
		return check{}, cause(err)
	}
	return check{[]string{nvcc, cxx}, func(ctx context.Context) (string, error) {
		dir, err := os.MkdirTemp("", "weft-nvcc-")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := os.WriteFile(filepath.Join(dir, "probe.cu"), []byte(hostProbe), 0o644); err != nil {
			return "", err
		}
		cmd := child.Command(ctx, nvcc, "-ccbin", cxx, "-arch=compute_80", "-o", "probe", "probe.cu")
		cmd.Dir = dir
		if _, err := child.Output(cmd); err != nil {
			return "", fmt.Errorf("nvcc cannot build a program with %s: %w", cxx, err)
		}
		return cxx + ", which nvcc accepts", nil
	}}, nil
}

// cause drops the advice from one of package toolkit's errors, which is to run set-up.
func cause(err error) error {
	if missing, ok := errors.AsType[*toolkit.MissingError](err); ok {
		return errors.New(missing.What)
	}
	return err
}
