package setup

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
)

// Go is a go command new enough to compile weft.
type Go struct {
	Path    string
	Version string // such as go1.26.3

	settings []string // NAME=value, for where modules come from and go to
}

// Command returns a go command that runs in dir, with the settings that cells are compiled under.
func (g Go) Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := child.Command(ctx, g.Path, args...)
	cmd.Dir, cmd.Env = dir, gonb.Set(gonb.Environment(g.Path), g.settings...)
	return cmd
}

func (g Go) String() string { return g.Version + " at " + g.Path }

// oldestGo returns the version in weft's go.mod, such as 1.26.0.
func oldestGo() string {
	data, _ := weft.Source.ReadFile("go.mod") // embedded, and already parsed by the compiler that built this
	mod, _ := modfile.ParseLax("go.mod", data, nil)
	return mod.Go.Version
}

// FindGo returns the first go command that is new enough: on PATH, the last set-up's, weft's own, or where Go's
// installer puts it. It downloads nothing.
func FindGo(ctx context.Context) (Go, error) { return findGo(ctx, false) }

func findGo(ctx context.Context, forAllUsers bool) (Go, error) {
	names := []string{"go"}
	if home, err := Home(); err == nil {
		origin, _ := home.Origin() // there is none before the first set-up
		names = append(names, origin.Go)
	}
	if dir := envs.Go.Installed(); dir != "" {
		names = append(names, filepath.Join(dir, "bin", "go"))
	}
	why := errors.New("no go command was found")
	for _, name := range append(names, usualGo...) {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		g, err := describeGo(ctx, path)
		if err == nil && forAllUsers {
			err = reachable(g.Path)
		}
		if err == nil {
			return g, nil
		}
		why = err
	}
	return Go{}, why
}

var usualGo = []string{"/usr/local/go/bin/go"}

// describeGo asks a go command for its version and real place: it may be a link, or a version manager's stand-in.
func describeGo(ctx context.Context, path string) (Go, error) {
	cmd := Go{Path: path}.Command(ctx, os.TempDir(), "env", "GOVERSION", "GOROOT")
	out, err := child.Output(cmd)
	if err != nil {
		return Go{}, err
	}
	found, root, _ := strings.Cut(out, "\n")
	found, _, _ = strings.Cut(found, " ") // experiments follow the number
	if version.Compare(found, "go"+oldestGo()) < 0 {
		return Go{}, fmt.Errorf("%s is %s, and weft needs go%s or later", path, found, oldestGo())
	}
	if inRoot, err := exec.LookPath(filepath.Join(root, "bin", "go")); err == nil {
		path = inRoot
	}
	return Go{Path: path, Version: found}, nil
}

func goRecipe() recipe {
	return recipe{
		env:      envs.Go,
		packages: []string{"go-nocgo>=" + oldestGo()},
		byHand:   "Go " + oldestGo() + " or later, on PATH:\n    https://go.dev/dl/",
	}
}

func (s *session) findGo(ctx context.Context) (string, error) {
	return s.ensure(ctx, goRecipe(), func(ctx context.Context) (detail string, err error) {
		s.goTool, err = findGo(ctx, s.Shared)
		switch {
		case s.kit != nil:
			s.goTool.settings = s.kit.goSettings()
		case s.Shared:
			s.goTool.settings = []string{"GOMODCACHE=" + SharedModules(s.home), "GOCACHE=" + SharedBuilds(s.home)}
		}
		return s.goTool.String(), err
	})
}
