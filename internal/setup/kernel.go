package setup

import (
	"context"
	_ "embed" // the pins
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gonb"
)

var (
	//go:embed tools.mod
	toolsMod []byte
	//go:embed tools.sum
	toolsSum []byte
)

var toolNames = []string{"gonb", "goimports", "gopls"}

func (s *session) kernelSteps(ctx context.Context) bool {
	return s.step(ctx, "Go", s.findGo) && s.step(ctx, "gonb", s.tools) && s.step(ctx, "gonb kernel", s.kernel)
}

// A product is programs in the kernel's folder that are built together, and the stamp of what they were built from.
type product struct {
	programs []string
	stamp    string
}

func (p product) stampFile(home gonb.Home) string {
	return home.Kernel(p.programs[0] + ".stamp")
}

// state changes if the programs should be rebuilt: they are out of date, or were removed or replaced.
func (p product) state(home gonb.Home) []byte {
	state := p.stamp
	for _, name := range p.programs {
		state += "\n" + name + " " + gonb.Fingerprint(home.Bin(name))
	}
	return []byte(state)
}

func (p product) current(home gonb.Home) bool { return holds(p.stampFile(home), p.state(home)) }

// build has compile put the programs into an empty folder, and then moves them into place, unless they are current.
func (s *session) build(p product, compile func(dir string) error) error {
	if p.current(s.home) {
		return nil
	}
	dir := s.home.Kernel("staging")
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.MkdirAll(s.home.Bin(""), 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := compile(dir); err != nil {
		return err
	}
	for _, name := range p.programs {
		if err := os.Rename(filepath.Join(dir, name), s.home.Bin(name)); err != nil {
			return err
		}
	}
	return writeFile(p.stampFile(s.home), p.state(s.home))
}

// toolsProduct depends on the release of Go, since gopls understands only the language that it was compiled with.
func toolsProduct(g Go) (product, error) {
	pins, err := digest(weft.Source, "internal/setup/tools.mod", "internal/setup/tools.sum")
	return product{toolNames, pins + " " + version.Lang(g.Version)}, err
}

func launcherProduct() (product, error) {
	source, err := digest(weft.Source, "internal/gonb", "internal/version")
	return product{[]string{gonb.Kernel, "go"}, source}, err
}

func (s *session) tools(ctx context.Context) (string, error) {
	p, err := toolsProduct(s.goTool)
	if err != nil {
		return "", err
	}
	return pins(), s.build(p, func(dir string) error {
		if s.kit != nil {
			return s.kit.takePrograms(dir, toolNames...)
		}
		if err := errors.Join(writeFile(filepath.Join(dir, "go.mod"), toolsMod), writeFile(filepath.Join(dir, "go.sum"), toolsSum)); err != nil {
			return err
		}
		g := s.goTool
		g.settings = nil // users of a shared installation copy its build cache, and have no use for gopls's part of it
		cmd := g.Command(ctx, dir, "build", "-v", "-ldflags=-s -w", "-o", ".", "tool")
		return s.run(ctx, "building gonb, goimports and gopls (a few minutes, once)", cmd)
	})
}

// pins names the versions of the tools.
func pins() string {
	mod, _ := modfile.Parse("tools.mod", toolsMod, nil) // a test builds from it
	var named []string
	for _, r := range mod.Require {
		if name := path.Base(r.Mod.Path); slices.Contains(toolNames, name) {
			named = append(named, name+" "+r.Mod.Version)
		}
	}
	return strings.Join(named, ", ") + " and its goimports"
}

func (s *session) kernel(ctx context.Context) (string, error) {
	if err := writeSnapshot(ctx, s.home.Snapshot(), weft.Source); err != nil {
		return "", err
	}
	p, err := launcherProduct()
	if err != nil {
		return "", err
	}
	err = s.build(p, func(dir string) error {
		cmd := s.goTool.Command(ctx, s.home.Snapshot(), "build", "-v", "-o", filepath.Join(dir, gonb.Kernel), "./internal/gonb/launcher")
		return errors.Join(s.run(ctx, "building the kernel's launcher", cmd), os.Symlink(gonb.Kernel, filepath.Join(dir, "go")))
	})
	if err != nil {
		return "", err
	}
	origin := s.origin()
	origin.Go = s.goTool.Path
	data, err := json.MarshalIndent(origin, "", "\t")
	if err == nil {
		err = errors.Join(writeFile(s.home.OriginFile(), data), s.register(gonb.Kernel, gonbSpec(s.home)))
	}
	return describeKernel(s.home, origin), err
}

// origin is what the kernel is to follow. Users could not renew a shared installation, so that follows nothing.
func (s *session) origin() gonb.Origin {
	if s.Shared {
		return gonb.Origin{}
	}
	return thisOrigin()
}

func describeKernel(home gonb.Home, origin gonb.Origin) string {
	return fmt.Sprintf("%s, which imports weft from %s", gonb.Kernel, home.Library(origin))
}

// CheckKernel reports whether the kernel is whole and belongs to this weft, and describes it. It runs no cell.
func CheckKernel(ctx context.Context) (string, error) {
	home, err := Home()
	if err != nil {
		return "", err
	}
	origin, err := home.Origin()
	if err != nil {
		return "", errors.New("the " + gonb.Kernel + " kernel is not set up")
	}
	g, err := FindGo(ctx)
	if err != nil {
		return "", err
	}
	tools, err1 := toolsProduct(g)
	launcher, err2 := launcherProduct()
	if err := errors.Join(err1, err2); err != nil {
		return "", err
	}
	library := home.Library(origin)
	switch {
	case !tools.current(home) || !launcher.current(home):
		return "", errors.New("the kernel's programs are missing, or are not this weft's")
	case !registered(home):
		return "", errors.New("the kernel is not registered with Jupyter")
	case library != thisOrigin().Checkout && !holdsLibrary(library, weft.Source):
		return "", fmt.Errorf("the kernel imports another weft than this one, from %s", library)
	}
	return describeKernel(home, origin), nil
}
