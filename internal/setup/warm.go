package setup

import (
	"context"
	"errors"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/version"
)

// commonImports are what cells often use besides weft.
var commonImports = []string{"flag", "fmt", "log", "maps", "math/rand/v2", "os/exec", "slices", "sort", "testing", "time"}

// warm downloads and compiles what cells import, so that the first cell is quick and none needs the network.
func (s *session) warm(ctx context.Context) (string, error) {
	dir := s.home.Kernel("warm")
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), gonb.Link(dir, s.home.Library(s.origin()))); err != nil {
		return "", err
	}
	packages, err := publicPackages(s.home.Snapshot())
	if err != nil {
		return "", err
	}
	packages = append(packages, commonImports...)
	offline := func(args ...string) (string, error) {
		cmd := s.goTool.Command(ctx, dir, args...)
		cmd.Env = gonb.Set(cmd.Env, "GOPROXY=off")
		return child.Output(cmd)
	}
	// goimports and gopls read the go.mod of every module in the graph, even those that nothing imports.
	if _, err := offline("mod", "graph"); err != nil {
		if err := s.run(ctx, "fetching weft's dependencies", s.goTool.Command(ctx, dir, "mod", "graph")); err != nil {
			return "", err
		}
	}
	if stale, err := offline(append([]string{"list", "-f", "{{if .Stale}}{{.ImportPath}}{{end}}"}, packages...)...); err != nil || stale != "" {
		if err := s.run(ctx, "compiling weft for notebooks", s.goTool.Command(ctx, dir, append([]string{"build", "-v"}, packages...)...)); err != nil {
			return "", err
		}
	}
	return "weft is compiled, and imports with no network", nil
}

// publicPackages returns the import paths in the snapshot that a cell can use with no build tag.
func publicPackages(snapshot string) ([]string, error) {
	files, err := libraryFiles(weft.Source)
	if err != nil {
		return nil, err
	}
	var dirs, packages []string
	for _, name := range files {
		dirs = append(dirs, path.Dir(name))
	}
	slices.Sort(dirs)
	cells := build.Default
	cells.CgoEnabled = false
	for _, dir := range slices.Compact(dirs) {
		if slices.Contains(strings.Split(dir, "/"), "internal") {
			continue
		}
		if p, err := cells.ImportDir(filepath.Join(snapshot, dir), 0); err == nil && !p.IsCommand() {
			packages = append(packages, path.Join(version.Module, dir))
		}
	}
	return packages, nil
}
